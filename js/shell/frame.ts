/** Keeps a stage drawn in an element: mounted once it has a width, refitted as that changes. */
import { h } from "./dom";
import css from "./shell.css";
import type { Host, Mount, Stage, Theme } from "./stage";
import { applyTheme, watchTheme } from "./theme";

export class Frame {
  readonly element = h("div", { className: "nv-stage" });
  readonly root = h("div", { className: "nv-root" }, h("style", {}, css), this.element);
  private stage?: Stage;
  private theme?: Theme;
  private width = 0;
  private drawable = false;

  constructor(
    private mount: Mount,
    private host: Omit<Host, "theme">,
    signal: AbortSignal,
  ) {
    const observer = new ResizeObserver(() => this.fit());
    observer.observe(this.root);
    watchTheme(() => this.fit(), signal);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.clear();
      this.root.remove(); // a host may hold on to its own element
    });
  }

  /** Fill a widget's element, also where a layout would shrink it to its content. */
  attach(element: HTMLElement): void {
    element.classList.add("nv-host");
    element.append(this.root);
  }

  /** Draw after these parts changed. */
  draw(changed: ReadonlySet<string>): void {
    this.drawable = true;
    if (this.stage) this.stage.update(changed);
    else this.fit();
  }

  viewpoint(): object | undefined {
    return this.stage?.viewpoint?.();
  }

  clear(): void {
    this.stage?.destroy();
    this.stage = undefined;
    this.drawable = false;
    this.element.replaceChildren();
    this.element.removeAttribute("style");
  }

  private fit(): void {
    const width = this.root.clientWidth;
    if (!width) return;
    const theme = applyTheme(this.root);
    const same = width === this.width && JSON.stringify(theme) === JSON.stringify(this.theme);
    [this.width, this.theme] = [width, theme];
    if (this.stage) {
      if (!same) this.stage.refit();
    } else if (this.drawable) {
      this.stage = this.mount(this.element, { ...this.host, theme: () => this.theme ?? theme });
    }
  }
}
