/** The chat line. It completes column names and values, and recalls what was typed before. */
import { fill, h, iconButton } from "../shell/dom";
import type { Actions } from "./types";

const SEND = "M8 13V3M3.5 7.5 8 3l4.5 4.5";
const MOST_COMPLETIONS = 6;

interface Completion {
  word: string;
  /** Where the typed beginning of the word starts. */
  from: number;
}

/** The words that the end of `text` begins, those with the longest typed part first. */
function completions(text: string, words: string[]): Completion[] {
  const found = new Map<string, number>();
  for (let from = Math.max(text.length - 40, 0); from < text.length; from++) {
    const typed = text.slice(from).toLowerCase();
    const spaced = /^[\p{sc=Latin}\d_]/u;
    const midWord = spaced.test(typed) && spaced.test(text[from - 1] ?? "");
    if (midWord || typed.trim().length < (spaced.test(typed) ? 2 : 1)) continue;
    for (const word of words) {
      const fits = word.length > typed.length && word.toLowerCase().startsWith(typed);
      if (fits && !found.has(word)) found.set(word, from);
    }
  }
  return [...found].slice(0, MOST_COMPLETIONS).map(([word, from]) => ({ word, from }));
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
    oninput: () => this.complete(),
    onblur: () => this.offer([]),
    onkeydown: (event) => this.press(event),
  });
  private words?: Promise<string[]>;
  private offered: Completion[] = [];
  private active = -1;
  private sent: string[] = [];
  private recalled = 0;

  constructor(private actions: Actions) {
    const send = iconButton("Send", SEND, () => this.send());
    this.input.setAttribute("aria-controls", this.list.id);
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

  forgetWords(): void {
    this.words = undefined;
  }

  private send(): void {
    const message = this.input.value.trim();
    if (!message) return;
    this.recalled = this.sent.push(message);
    this.input.value = "";
    this.offer([]);
    this.actions.take({ message });
  }

  private press(event: KeyboardEvent): void {
    // In Chinese and Japanese input, these keys belong to the input method.
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = this.offered.length;
    if (event.key === "Enter" && this.active < 0) this.send();
    else if (count && (event.key === "Enter" || (event.key === "Tab" && !event.shiftKey))) {
      this.accept(this.offered[Math.max(this.active, 0)]);
    } else if (event.key === "Escape") this.offer([]);
    else if (step && count) this.offer(this.offered, (Math.max(this.active, -step) + step) % count);
    else if (step) {
      this.recalled = Math.min(Math.max(this.recalled + step, 0), this.sent.length);
      this.input.value = this.sent[this.recalled] ?? "";
    } else return;
    event.preventDefault();
  }

  private async complete(): Promise<void> {
    this.offer([]);
    this.words ??= this.actions.request<string[]>("words").catch(() => []);
    const words = await this.words;
    if (this.input.matches(":focus")) this.offer(completions(this.input.value, words));
  }

  private accept({ word, from }: Completion): void {
    this.input.value = `${this.input.value.slice(0, from)}${word} `;
    this.offer([]);
  }

  private offer(offered: Completion[], active = -1): void {
    [this.offered, this.active] = [offered, active];
    const options = offered.map((completion, index) => {
      const onmousedown = (event: Event) => {
        event.preventDefault();
        this.accept(completion);
      };
      const [id, ariaSelected] = [`${this.list.id}-${index}`, `${index === active}`];
      return h("li", { id, role: "option", ariaSelected, onmousedown }, completion.word);
    });
    fill(this.list, ...options);
    this.list.hidden = !offered.length;
    this.input.ariaExpanded = `${offered.length > 0}`;
    this.input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }
}
