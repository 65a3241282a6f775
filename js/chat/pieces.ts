/** What several panels are made of. */
import { fill, h } from "../shell/dom";

/** Fill `target` with what the kernel gives, or with its error. */
export async function answer(
  target: HTMLElement,
  work: () => Promise<Node | string>,
): Promise<void> {
  try {
    fill(target, await work());
  } catch (error) {
    fill(target, h("p", { className: "nv-failure" }, (error as Error).message));
  }
}

export function row(...children: (Node | string | false | undefined)[]): HTMLElement {
  return h("div", { className: "nv-row" }, ...children);
}

export function code(text: string): HTMLElement {
  return h("pre", { className: "nv-code", tabIndex: 0 }, text);
}
