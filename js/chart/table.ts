/** A table is HTML, so that it scrolls, and its text can be copied and read aloud. */
import { h } from "../shell/dom";
import type { Theme } from "../shell/stage";
import { themeFor } from "./colors";
import { rowsOf } from "./data";
import { tableCells } from "./figures";
import { type Arrays, all, type Hints, type Json } from "./types";

export function tableOf(option: Json, arrays: Arrays, host: Theme): HTMLElement {
  const hints: Hints = option.hints;
  const [dataset] = all(option.dataset);
  const { text: title } = all(option.title)[0];
  const className = (at: number) => (hints.columns?.[at] ? "nv-number" : "");
  const heads = dataset.dimensions.map((name: string, at: number) =>
    h("th", { scope: "col", className: className(at) }, name),
  );
  const rows = tableCells(rowsOf(dataset, arrays), hints).map((cells) =>
    h("tr", {}, ...cells.map((text, at) => h("td", { className: className(at) }, text))),
  );
  const table = h("table", {}, h("thead", {}, h("tr", {}, ...heads)), h("tbody", {}, ...rows));
  const scroller = h("div", { tabIndex: 0, role: "group", ariaLabel: title || hints.kind }, table);
  const element = h("div", { className: "nv-result" }, title && h("p", {}, title), scroller);
  const theme = themeFor(hints, host);
  for (const name of ["text", "muted", "grid", "background"] as const) {
    element.style.setProperty(`--nv-${name}`, theme[name]);
  }
  element.classList.toggle("nv-padded", hints.theme !== "auto");
  return element;
}
