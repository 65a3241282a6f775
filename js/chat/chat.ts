/** Everything under the stage: how the question was read, the last reply, and the chat line. */
import { button, fill, h, iconButton } from "../shell/dom";
import { GONE, type Kernel } from "../shell/kernel";
import css from "./chat.css";
import { Composer } from "./composer";
import { carryDraft } from "./drafts";
import { Panels } from "./panels";
import { ReadingLine } from "./reading";
import readingCss from "./reading.css";
import { offerButton, replyOf } from "./reply";
import type { About, Actions, Line, TurnArguments } from "./types";

const UNDO = "M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7";
const REDO = "M10.5 3l3 3-3 3M13.5 6h-7a3.5 3.5 0 0 0 0 7H9";
const QUEUED = { status: "queued", reply: "", withdrawn: "", by: "call", typed: false } as const;

export class Chat implements Actions {
  readonly element: HTMLElement;
  private hider = h("style");
  private reading = h("div", { className: "nv-reading" });
  private readingLine = new ReadingLine(this);
  private alternatives = h("div", {
    className: "nv-offers nv-alternatives",
    role: "group",
    ariaLabel: "Other readings",
  });
  private caption = h("p", { className: "nv-caption" });
  private notes = h("ul", { className: "nv-notes" });
  private offers = h("div", { className: "nv-offers nv-kept" });
  private reply = h("div", { className: "nv-reply", role: "status" });
  private suggestions = h("div", { className: "nv-offers" });
  private undo = iconButton("Undo", UNDO, () => this.take({ move: "undo" }));
  private redo = iconButton("Redo", REDO, () => this.take({ move: "redo" }));
  private stop = button("Stop", () => this.kernel.stop(), "nv-stop");
  private composer = new Composer(this);
  private panels = new Panels(this);
  private about: About = {};
  private lines: Line[] = [];
  /** Sent, but not yet seen by the kernel, which may be busy with a cell. */
  private queued: Line[] = [];
  private wasUnanswered = false;

  constructor(
    private kernel: Kernel,
    readonly viewpoint: Actions["viewpoint"],
    signal: AbortSignal,
  ) {
    kernel.onGone = () => this.giveUp();
    carryDraft(this.composer.input, kernel, signal);
    this.reading.append(this.caption, this.readingLine.element, this.alternatives, this.notes);
    this.element = h(
      "div",
      { className: "nv-chat" },
      h("style", {}, readingCss, css),
      this.hider,
      h("div", { className: "nv-above" }, this.reading, this.offers, this.reply),
      h("div", { className: "nv-line" }, this.composer.element, this.stop, this.undo, this.redo),
      h("div", { className: "nv-foot" }, this.suggestions, this.panels.tabs),
      this.panels.element,
    );
  }

  request<T>(name: string, args?: object): Promise<T> {
    return this.kernel.request(name, args);
  }

  take(turn: TurnArguments): void {
    const id = this.kernel.tell("turn", turn);
    const message = "message" in turn ? turn.message : "";
    this.queued.push({ ...QUEUED, id, message, choices: [], steps: [], requests: 0 });
    this.showReply();
  }

  show(about: About, lines: Line[]): void {
    const changed = JSON.stringify(about) !== JSON.stringify(this.about);
    [this.about, this.lines] = [about, lines];
    this.queued = this.queued.filter(({ id }) => !lines.some((line) => line.id === id));
    this.undo.disabled = !about.canUndo;
    this.redo.disabled = !about.canRedo;
    if (changed) this.showAbout();
    this.showReply();
    this.panels.show(about, lines);
  }

  private showAbout(): void {
    const { caption, notes = [], alternatives = [], suggestions = [], picture } = this.about;
    const hiding = picture ? `${picture} { display: none !important }` : "";
    if (this.hider.textContent !== hiding) this.hider.textContent = hiding;
    fill(this.caption, caption);
    fill(this.notes, ...notes.map((note) => h("li", {}, note)));
    [this.caption.hidden, this.notes.hidden] = [!caption, !notes.length];
    this.readingLine.show(this.about);
    this.refill(this.alternatives, ...alternatives.map((offer) => offerButton(offer, this)));
    const offers = this.about.offers ?? [];
    this.refill(this.offers, ...offers.map((offer) => offerButton(offer, this)));
    this.refill(this.suggestions, ...suggestions.map((offer) => offerButton(offer, this)));
  }

  private get waiting(): Line[] {
    return [...this.lines.filter((line) => line.status === "running"), ...this.queued];
  }

  /** No answer will come to what is waiting, so the last of it goes back to the chat line. */
  private giveUp(): void {
    this.wasUnanswered ||= this.waiting.length > 0;
    this.composer.restore(this.waiting.findLast((line) => line.id && line.message)?.message ?? "");
    this.lines = this.lines.filter((line) => line.status !== "running");
    this.queued = [];
    this.showReply();
  }

  private showReply(): void {
    const { waiting, kernel } = this;
    this.stop.hidden = kernel.isGone || !(waiting.length || kernel.holdsCell);
    this.stop.disabled = !kernel.canStop;
    this.stop.title = kernel.canStop ? "" : "Interrupt the kernel to stop this cell";
    if (kernel.isGone) {
      const className = `nv-turn ${this.wasUnanswered ? "nv-failure" : "nv-state"}`;
      this.refill(this.reply, h("div", { className }, GONE));
      return;
    }
    const shown = waiting.length ? waiting : this.lines.slice(-1);
    this.refill(this.reply, ...shown.map((line) => replyOf(line, this.about, this)));
  }

  /** A button that was just pressed may go, and the keyboard must not lose its place. */
  private refill(element: HTMLElement, ...children: HTMLElement[]): void {
    if (element.matches(":focus-within")) this.composer.focus();
    fill(element, ...children);
  }
}
