/** A box that finds nodes by their labels. */
import { fill, h } from "../shell/dom";
import type { Scene } from "./scene";

const MOST_MATCHES = 8;

export class Search {
  readonly element: HTMLElement;
  private id = `nv-${Math.random().toString(36).slice(2)}`;
  private input = h("input", { type: "text", role: "combobox", autocomplete: "off" });
  private list = h("ul", { id: this.id, role: "listbox", hidden: true });
  private matches: number[] = [];
  private active = 0;
  private nothing = "";
  private folded = new WeakMap<string[], string[]>();

  constructor(
    private scene: Scene,
    private choose: (node: number) => void,
  ) {
    this.element = h("div", { className: "nv-search" }, this.input, this.list);
    this.input.setAttribute("aria-controls", this.id);
    Object.assign(this.input, { ariaAutoComplete: "list", ariaExpanded: "false" });
    this.input.oninput = () => this.find();
    this.input.onblur = () => this.show(false);
    this.input.onkeydown = (event) => this.press(event);
    // Keeps the focus in the box, so that the list is still there for the click.
    this.list.onmousedown = (event) => event.preventDefault();
  }

  setWords(name: string, nothing: string): void {
    this.input.placeholder = this.input.ariaLabel = this.list.ariaLabel = name;
    this.nothing = nothing;
  }

  private find(): void {
    const { labels, ranked } = this.scene;
    const texts = this.folded.get(labels) ?? labels.map(fold);
    this.folded.set(labels, texts);
    const typed = fold(this.input.value.trim());
    const found = [...ranked.filter((node) => texts[node].includes(typed))];
    const closeness = (node: number) =>
      Number(texts[node] === typed) + Number(texts[node].startsWith(typed));
    this.matches = found.sort((a, b) => closeness(b) - closeness(a)).slice(0, MOST_MATCHES);
    this.active = 0;
    this.show(Boolean(typed));
  }

  private press(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || this.list.hidden) return;
    if (step) {
      this.active = (this.active + step + this.matches.length) % this.matches.length;
      this.show(true);
    } else if (event.key === "Enter" && this.matches.length) this.pick(this.matches[this.active]);
    else if (event.key === "Escape") this.show(false);
    else return;
    event.preventDefault();
  }

  private pick(node: number): void {
    this.input.value = this.scene.labels[node];
    this.show(false);
    this.choose(node);
  }

  private show(open: boolean): void {
    const options = this.matches.map((node, place) => {
      const [id, ariaSelected] = [`${this.id}-${place}`, String(place === this.active)];
      const onclick = () => this.pick(node);
      return h("li", { id, role: "option", ariaSelected, onclick }, this.scene.labels[node]);
    });
    const none = h("li", { role: "option", ariaDisabled: "true" }, this.nothing);
    fill(this.list, ...options, !options.length && none);
    this.list.hidden = !open;
    this.input.ariaExpanded = String(open);
    this.input.setAttribute("aria-activedescendant", (open && options[this.active]?.id) || "");
  }
}

function fold(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
}
