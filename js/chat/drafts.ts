/** What was typed for a kernel that is gone comes back in the cell's next widget. */
import type { Kernel } from "../shell/kernel";

const drafts = new WeakMap<Element, string>();

export function carryDraft(input: HTMLInputElement, kernel: Kernel, signal: AbortSignal): void {
  let cell: Element | null = null;
  // A widget is drawn before it is put in its cell.
  const placed = new ResizeObserver(() => {
    cell = input.closest(".jp-Cell");
    if (!cell) return;
    placed.disconnect();
    input.value ||= drafts.get(cell) ?? "";
    drafts.delete(cell);
  });
  placed.observe(input);
  signal.addEventListener("abort", () => {
    placed.disconnect();
    if (cell && kernel.isGone && input.value) drafts.set(cell, input.value);
  });
}
