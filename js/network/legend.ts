/** A key for each mapping, in a row under the drawing. */
import { fill, h } from "../shell/dom";

export interface Legend {
  visual: string;
  title: string;
  kind: "categories" | "ramp" | "sizes";
  items: [label: string, value: string | number][];
  more: string;
}

/** A key this large would dwarf the row. */
const LARGEST = 44;

export function showLegends(element: HTMLElement, legends: Legend[], nodeScale: number): void {
  fill(element, ...legends.map((legend) => key(legend, nodeScale)));
}

function key(legend: Legend, nodeScale: number): HTMLElement {
  const { visual, title, kind, items, more } = legend;
  const entries =
    kind === "ramp" ? [ramp(items)] : items.map(([label, value]) => entry(label, value));
  return h(
    "div",
    { className: "nv-key", role: "group", ariaLabel: title || items[0][0] },
    title && h("b", {}, title),
    ...entries,
    more && h("span", {}, more),
  );

  function entry(label: string, value: string | number): HTMLElement {
    const shape = visual.startsWith("edge") ? "line" : visual.includes("border") ? "ring" : "disc";
    const swatch = h("i", { className: `nv-${shape}` });
    // The ink of a highlight's ring follows the theme.
    if (typeof value === "string")
      swatch.style.color = value === "#22262b" ? "var(--nv-text)" : value;
    else swatch.style.setProperty("--size", `${Math.min(value * nodeScale, LARGEST)}px`);
    return h("span", { title: label }, swatch, h("span", {}, label));
  }
}

function ramp(items: Legend["items"]): HTMLElement {
  const bar = h("i", { className: "nv-ramp" });
  bar.style.background = `linear-gradient(90deg, ${items.map(([, color]) => color).join()})`;
  return h("span", {}, items[0][0], bar, items[items.length - 1][0]);
}
