/** The chat line. It completes columns, values and phrases, and recalls what was typed before. */
import { belongsToInputMethod, fill, h, iconButton } from "../shell/dom";
import type { Actions } from "./types";

const SEND = "M8 13V3M3.5 7.5 8 3l4.5 4.5";
/** The kernel is asked once the typing pauses for this long. */
const PAUSE_MS = 50;

interface Completion {
  text: string;
  kind: string;
  detail: string;
  /** What it replaces, before the caret. */
  typed: string;
}

export class Composer {
  readonly element: HTMLElement;
  private list = h("ul", {
    id: `nv-${Math.random().toString(36).slice(2)}`,
    className: "nv-completions",
    role: "listbox",
    ariaLabel: "Completions",
  });
  readonly input = h("input", {
    type: "text",
    className: "nv-input",
    placeholder: "Say what to change, or ask “what can I say?”",
    ariaLabel: "Say what to change",
    role: "combobox",
    ariaAutoComplete: "list",
    autocomplete: "off",
    spellcheck: false,
    oninput: (event) => ((event as InputEvent).isComposing ? this.dismiss() : this.complete()),
    onblur: () => this.dismiss(),
    onpointerdown: () => this.dismiss(),
    onkeydown: (event) => this.press(event),
  });
  /** Counts what was typed and dismissed, so that a late answer is dropped. */
  private asked = 0;
  /** The text before the caret that the offered completions are for. */
  private completed = "";
  private offered: Completion[] = [];
  private active = -1;
  private sent: string[] = [];
  private recalled = 0;

  constructor(private actions: Actions) {
    const send = iconButton("Send", SEND, () => this.send());
    this.input.setAttribute("aria-controls", this.list.id);
    this.input.addEventListener("compositionend", () => this.complete());
    this.element = h("div", { className: "nv-composer" }, this.input, send, this.list);
    this.offer([]);
  }

  focus(): void {
    this.input.focus({ preventScroll: true });
  }

  /** Put back a message that got no answer, unless another is being typed. */
  restore(message: string): void {
    this.input.value ||= message;
  }

  private send(): void {
    const message = this.input.value.trim();
    if (!message) return;
    this.recalled = this.sent.push(message);
    this.input.value = "";
    this.dismiss();
    this.actions.take({ message });
  }

  private press(event: KeyboardEvent): void {
    if (belongsToInputMethod(event)) return;
    if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) this.dismiss();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = this.offered.length;
    if (event.key === "Enter" && this.active < 0) this.send();
    else if (count && (event.key === "Enter" || (event.key === "Tab" && !event.shiftKey))) {
      this.accept(this.offered[Math.max(this.active, 0)]);
    } else if (event.key === "Escape") this.dismiss();
    else if (step && count) this.offer(this.offered, (Math.max(this.active, -step) + step) % count);
    else if (step) {
      this.dismiss();
      this.recalled = Math.min(Math.max(this.recalled + step, 0), this.sent.length);
      this.input.value = this.sent[this.recalled] ?? "";
    } else return;
    event.preventDefault();
  }

  private get beforeCaret(): string {
    return this.input.value.slice(0, this.input.selectionStart ?? undefined);
  }

  private async complete(): Promise<void> {
    const [asked, text] = [++this.asked, this.beforeCaret];
    this.offer(this.stillFitting(text));
    this.completed = text;
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (asked !== this.asked || !text.trim()) return;
    const found = await this.actions.request<Completion[]>("complete", { text }).catch(() => []);
    if (asked !== this.asked || !this.input.matches(":focus")) return;
    const active = this.offered[this.active]?.text;
    this.offer(
      found,
      found.findIndex((each) => each.text === active),
    );
  }

  /** These stay until the kernel answers, so that the list does not blink at each key. */
  private stillFitting(text: string): Completion[] {
    if (!text.startsWith(this.completed)) return [];
    const added = text.slice(this.completed.length);
    return this.offered
      .map((each) => ({ ...each, typed: each.typed + added }))
      .filter((each) => each.text.toLowerCase().startsWith(each.typed.toLowerCase()));
  }

  private dismiss(): void {
    this.asked++;
    this.offer([]);
  }

  private accept({ text, typed }: Completion): void {
    const caret = this.beforeCaret.length;
    const isUnspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー？]$/u.test(text);
    const space = isUnspaced || this.input.value[caret] === " " ? "" : " ";
    this.input.setRangeText(text + space, caret - typed.length, caret, "end");
    this.dismiss();
    if (space) this.complete();
  }

  private offer(offered: Completion[], active = -1): void {
    [this.offered, this.active] = [offered, active];
    const options = offered.map((completion, index) => {
      const onmousedown = (event: Event) => {
        event.preventDefault();
        this.accept(completion);
      };
      const [id, ariaSelected] = [`${this.list.id}-${index}`, `${index === active}`];
      const option = h("li", { id, role: "option", ariaSelected, onmousedown }, completion.text);
      option.dataset.detail = completion.detail || (completion.kind === "column" ? "column" : "");
      return option;
    });
    fill(this.list, ...options);
    this.list.hidden = !offered.length;
    this.input.ariaExpanded = `${offered.length > 0}`;
    this.input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }
}
