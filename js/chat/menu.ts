/** The menu of one part of the grey line. It is a popover, so no output area clips it. */
import { belongsToInputMethod, fill, h } from "../shell/dom";

/** With more options than this, there is a box to search them. */
const MOST_UNSEARCHED = 9;
const GAP = 4;

export interface Options {
  title: string;
  options: { label: string; checked: boolean }[];
  actions: string[];
  /** What can be typed in place of an option, if anything. */
  hint: string;
}

/** Gets the label or the typed value, and the change in words. */
type Pick = (option: string, message: string) => void;

export class Menu {
  readonly element = h("div", {
    className: "nv-menu",
    popover: "auto",
    onkeydown: (event) => this.press(event),
  });
  private opened?: { anchor: HTMLElement; listening: AbortController };

  constructor() {
    this.element.addEventListener("beforetoggle", (event) => {
      if ((event as ToggleEvent).newState === "closed") this.release();
    });
  }

  async open(anchor: HTMLElement, options: Promise<Options>, pick: Pick): Promise<void> {
    this.close();
    const opened = { anchor, listening: new AbortController() };
    this.opened = opened;
    anchor.ariaExpanded = "true";
    fill(this.element, h("div", { className: "nv-menu-title nv-queued" }, waiting()));
    this.element.showPopover();
    this.place();
    for (const type of ["scroll", "resize"]) {
      addEventListener(type, () => this.place(), {
        capture: true,
        signal: opened.listening.signal,
      });
    }
    const content = await options.then(
      (given) => this.content(given, anchor.textContent ?? "", pick),
      (error: Error) => [h("div", { className: "nv-menu-title nv-failure" }, error.message)],
    );
    if (this.opened !== opened) return;
    fill(this.element, ...content);
    this.place();
    const checked = this.element.querySelector<HTMLElement>('[aria-checked="true"]');
    checked?.scrollIntoView({ block: "nearest" });
    (this.element.querySelector("input") ?? checked ?? this.stops[0])?.focus();
  }

  close(): void {
    if (this.element.matches(":focus-within")) this.opened?.anchor.focus({ preventScroll: true });
    if (this.element.matches(":popover-open")) this.element.hidePopover();
    this.release();
  }

  private release(): void {
    if (!this.opened) return;
    this.opened.anchor.ariaExpanded = "false";
    this.opened.listening.abort();
    this.opened = undefined;
  }

  private content({ title, options, actions, hint }: Options, part: string, pick: Pick): Node[] {
    const isToggling = options.filter((option) => option.checked).length > 1;
    const item = (label: string, message: string, checked?: boolean) => {
      const onclick = () => {
        this.close();
        if (isToggling || !checked) pick(label, message);
      };
      const button = h(
        "button",
        { type: "button", role: "menuitem", tabIndex: -1, onclick },
        label,
      );
      if (checked === undefined) return button;
      const role = isToggling ? "menuitemcheckbox" : "menuitemradio";
      return Object.assign(button, { role, ariaChecked: `${checked}` });
    };
    const change = (label: string, checked = false) =>
      item(label, `${part} ${isToggling ? (checked ? "−" : "+") : "→"} ${label}`, checked);
    const list = h("div", { className: "nv-menu-options", role: "group" });
    const search = (typed: string) => {
      const sought = typed.toLowerCase();
      const found = options.filter(({ label }) => label.toLowerCase().includes(sought));
      const items = found.map(({ label, checked }) => change(label, checked));
      const same = items.filter((each) => each.textContent?.toLowerCase() === sought);
      const own = hint && typed && !same.length ? [change(typed)] : [];
      // A number means itself, and the start of a word the option that it begins.
      const first = Number.isNaN(Number(typed)) ? same : [...same, ...own];
      fill(list, ...new Set([...first, ...items, ...own]));
    };
    search("");
    const input: HTMLInputElement = h("input", {
      type: "text",
      placeholder: hint || "Search",
      ariaLabel: hint || "Search",
      autocomplete: "off",
      spellcheck: false,
      oninput: () => search(input.value.trim()),
    });
    const apart = actions.map((label) => item(label, `${label}: ${part}`));
    const rest = h("div", { className: "nv-menu-actions", role: "group" }, ...apart);
    return [
      h("div", { className: "nv-menu-title" }, title),
      ...(hint || options.length > MOST_UNSEARCHED ? [input] : []),
      h("div", { role: "menu", ariaLabel: title }, list, rest),
    ];
  }

  private get stops(): HTMLElement[] {
    return [...this.element.querySelectorAll<HTMLElement>("input, button")];
  }

  private press(event: KeyboardEvent): void {
    if (belongsToInputMethod(event)) return;
    const { stops } = this;
    const [at, input] = [
      stops.indexOf(event.target as HTMLElement),
      this.element.querySelector("input"),
    ];
    const moves: Record<string, number> = { ArrowDown: (at + 1) % stops.length, ArrowUp: at - 1 };
    if (event.target !== input) Object.assign(moves, { Home: 0, End: -1 });
    const to = moves[event.key];
    if (to !== undefined) stops.at(to)?.focus();
    else if (event.key === "Escape") this.close();
    else if (event.key === "Enter" && event.target === input) {
      if (input?.value.trim())
        this.element.querySelector<HTMLElement>(".nv-menu-options button")?.click();
    } else {
      // These keys go on to do their own work, from the new focus.
      if (event.key === "Tab") this.close();
      else if (/^\S$/u.test(event.key)) input?.focus();
      return;
    }
    event.preventDefault();
  }

  /** Under its part, or over it where the window ends. */
  private place(): void {
    if (!this.opened) return;
    const part = this.opened.anchor.getBoundingClientRect();
    const { width, height } = this.element.getBoundingClientRect();
    const isUnder = part.bottom + GAP + height <= innerHeight || part.top < GAP + height;
    Object.assign(this.element.style, {
      left: `${Math.max(Math.min(part.left - GAP, innerWidth - width), 0)}px`,
      top: isUnder ? `${part.bottom + GAP}px` : "auto",
      bottom: isUnder ? "auto" : `${innerHeight - part.top + GAP}px`,
    });
  }
}

function waiting(): HTMLElement {
  return h("span", { className: "nv-state" }, "Waiting for the kernel…");
}
