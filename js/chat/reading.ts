/** The grey line: how the question was read, with a menu on each part that can be changed. */
import { fill, h } from "../shell/dom";
import { Menu, type Options } from "./menu";
import type { About, Actions, Part } from "./types";

export class ReadingLine {
  private line = h("p", { className: "nv-description" });
  private menu = new Menu();
  readonly element = h("div", {}, this.line, this.menu.element);
  private buttons: HTMLButtonElement[] = [];
  private shown = "";

  constructor(private actions: Actions) {}

  show({ description = "", parts = [], unchecked }: About): void {
    const shown = JSON.stringify([description, parts, unchecked]);
    if (shown === this.shown) return;
    this.shown = shown;
    this.menu.close();
    const focused = this.buttons.findIndex((each) => each.matches(":focus"));
    this.buttons = parts.map((part, index) => this.button(description, part, index));
    const letters = [...description];
    let end = 0;
    const pieces = parts.flatMap((part, index) => {
      const between = letters.slice(end, part.start).join("");
      end = part.start + [...part.text].length;
      return [between, this.buttons[index]];
    });
    const badge = unchecked && h("span", { className: "nv-badge" }, "Not checked yet");
    fill(this.line, badge, ...pieces, letters.slice(end).join(""));
    // The keyboard keeps its place on the line.
    if (focused >= 0)
      (this.buttons[focused] ?? this.buttons.at(-1))?.focus({ preventScroll: true });
  }

  private button(line: string, { kind, text }: Part, part: number): HTMLButtonElement {
    const pick = (option: string, message: string) =>
      this.actions.take({ message, edit: { line, part, option } });
    const open = () =>
      this.menu.open(button, this.actions.request<Options>("menu", { line, part }), pick);
    const button: HTMLButtonElement = h(
      "button",
      {
        type: "button",
        className: "nv-part",
        title: `Change the ${kind === "top" ? "top N" : kind}`,
        ariaHasPopup: "menu",
        ariaExpanded: "false",
        // As its invoker, a second click closes the menu.
        popoverTargetElement: this.menu.element,
        onclick: (event) => {
          event.preventDefault();
          if (button.ariaExpanded === "true") this.menu.close();
          else open();
        },
        onkeydown: (event) => {
          if (event.key === "Escape") this.menu.close();
          if (event.key !== "ArrowDown") return;
          event.preventDefault();
          open();
        },
      },
      text,
    );
    return button;
  }
}
