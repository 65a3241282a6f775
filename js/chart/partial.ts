/** Marks that cover only a part of their period: pale and dashed, so that none reads as a fall. */
import { mix } from "./colors";
import { axisOf } from "./data";
import type { Sheet } from "./sheet";
import type { Cell, Json } from "./types";

const DASHES = [4, 3];

export function dressPartial(sheet: Sheet): void {
  for (const series of sheet.option.series as Json[]) {
    if (!series.hints?.partial) continue;
    const rows: Cell[][] = sheet.option.dataset[series.datasetIndex ?? 0].source;
    if (series.type === "line") dashSegments(sheet, series, rows);
    else outline(sheet, series, rows);
    for (const point of series.markPoint?.data ?? []) {
      if (point.hints) placeWord(sheet, series, point, rows);
    }
  }
}

/** What the label or the tooltip of this mark adds. */
export function ifPartial({ hints: { partial } }: Json, dataIndex: number): string {
  return partial?.at.includes(dataIndex) ? ` (${partial.word})` : "";
}

/** Only inline data can give one mark a look of its own. */
function outline({ option, theme }: Sheet, series: Json, rows: Cell[][]): void {
  series.data ??= rows.map((value) => ({ name: value[0], value }));
  series.large = false;
  const colors = [series.color ?? option.color].flat();
  for (const at of series.hints.partial.at) {
    // A paler cell would stand for a lower value.
    const ink = series.type === "heatmap" ? theme.text : colors[at % colors.length];
    const tint = series.type === "boxplot" ? 0 : 0.35; // a whole box is pale already
    const fill = series.type === "heatmap" ? {} : { color: mix(theme.background, ink, tint) };
    const mark = series.data[at];
    mark.itemStyle = { ...fill, borderColor: ink, borderWidth: 1.5, borderType: DASHES };
    if (series.stack) mark.label = { color: theme.text };
  }
}

/** A line has one style, so dashes in the page's colour are laid over its stretch to such a point. */
function dashSegments({ theme }: Sheet, series: Json, rows: Cell[][]): void {
  // They would miss a curve or a layer, and cut through values.
  if (series.smooth || series.stack || series.label.show) return;
  const { x, y } = series.encode;
  const partial = new Set<number>(series.hints.partial.at);
  const lineStyle = { color: theme.background, type: DASHES, width: series.lineStyle.width + 1 };
  const look = { lineStyle, label: { show: false } };
  const ends = (to: number) => [rows[to - 1], rows[to]].map((row) => [row[x], row[y]]);
  const segments = [...new Set([...partial].flatMap((at) => [at, at + 1]))]
    .filter((to) => to > 0 && to < rows.length)
    .map(ends)
    .filter((both) => both.every(([, value]) => value !== null && !Number.isNaN(value)))
    .map(([from, to]) => [{ coord: from, ...look }, { coord: to }]);
  series.markLine ??= { silent: true, symbol: "none", z: series.z + 1, data: [] };
  series.markLine.data.push(...segments);
}

/** The word stands clear of the mark's value, and inside the plot. */
function placeWord(sheet: Sheet, series: Json, point: Json, rows: Cell[][]): void {
  const { option, hints, ruler, theme } = sheet;
  const at: number = point.hints.partial;
  const valued = series.label.show && !series.stack;
  const room = hints.horizontal ? ruler.width(series.label.formatter({ value: rows[at] }), 11) : 13;
  const onEdge = !axisOf(option, series, "x")?.boundaryGap && !hints.horizontal;
  Object.assign(point.label, { distance: 4 + (valued ? room + 2 : 0), fontWeight: "normal" });
  if (onEdge) point.label.align = at ? "right" : "left";
  series.markPoint.z = 9;
  point.itemStyle.color = theme.background;
  point.itemStyle.borderColor = [series.color].flat()[0];
  if (series.type === "bar") point.itemStyle.borderWidth = 0;
}
