/** Datasets as rows of cells, whichever way they travelled. */
import { zrUtil } from "echarts/core";
import { parseTime } from "./format";
import { type Arrays, all, type Cell, type Json, type Side } from "./types";

export function rowsOf(dataset: Json, arrays: Arrays): Cell[][] {
  const { dimensions: names, source } = dataset as { dimensions: string[]; source: Json };
  if (Array.isArray(source)) return source.map((row) => names.map((name) => row[name]));
  const columns = names.map((name) => arrays[source[name]] ?? source[name]);
  const rows = new Array<Cell[]>(columns[0].length);
  for (let at = 0; at < rows.length; at++) rows[at] = columns.map((column) => column[at]);
  return rows;
}

export function axisOf(option: Json, series: Json, side: Side): Json | undefined {
  return option[`${side}Axis`]?.[series[`${side}AxisIndex`] ?? 0];
}

export function valuesOf(option: Json, series: Json, dimension: number): Cell[] {
  return option.dataset[series.datasetIndex ?? 0].source.map((row: Cell[]) => row[dimension]);
}

/** The least and the greatest number, in one pass: there may be too many to spread. */
export function extentOf(cells: Cell[]): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const cell of cells) {
    const value = cell === null ? Number.NaN : Number(cell);
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

/** ECharts would read times in the browser's zone. As numbers under `useUTC` they stay put. */
export function pinTimes(option: Json): void {
  const pinned = (cell: Cell) => (typeof cell === "string" ? parseTime(cell) : cell);
  for (const side of ["x", "y"] as const) {
    const key = `${side}Axis`;
    for (const axis of all(option[key]).filter(({ type }) => type === "time")) {
      for (const end of ["min", "max"]) if (end in axis) axis[end] = pinned(axis[end]);
    }
    for (const series of option.series) {
      if (axisOf(option, series, side)?.type !== "time" || !series.encode) continue;
      const at = series.encode[side];
      for (const row of option.dataset[series.datasetIndex ?? 0].source) row[at] = pinned(row[at]);
      for (const line of series.markLine?.data ?? [])
        if (key in line) line[key] = pinned(line[key]);
      for (const { coord } of series.markPoint?.data ?? []) {
        coord[side === "x" ? 0 : 1] = pinned(coord[side === "x" ? 0 : 1]);
      }
    }
  }
  option.useUTC = true;
}

/** ECharts copies an option several times over, but for what is marked like this. */
export function spareFromCopying(option: Json): void {
  for (const { source } of option.dataset) zrUtil.setAsPrimitive(source);
}
