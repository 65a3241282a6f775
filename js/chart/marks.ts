/** The marks on axes: their looks, and values on them where they fit. */
import { color } from "echarts/core";
import { inkOn, mix } from "./colors";
import { axisOf, extentOf, valuesOf } from "./data";
import { formatCell } from "./format";
import type { Size } from "./panels";
import { haloed, NARROW, type Sheet } from "./sheet";
import type { Cell, Json, Tip } from "./types";

const MOST_LABELLED_BARS = 40;

export function dressMarks(sheet: Sheet, plot: Size): void {
  const { option, theme, ruler } = sheet;
  const bars = option.series.filter((series: Json) => series.type === "bar" && series.hints);
  const labelled = sheet.hints.labels ?? (bars[0]?.label.show || barValuesFit(sheet, bars, plot));
  for (const series of option.series) {
    const short = ({ name }: Json) => ruler.cut(name, Math.min(plot.width * 0.6, 220));
    if (series.markLine) {
      const backed = { backgroundColor: theme.background, padding: [2, 4], borderRadius: 3 };
      Object.assign(series.markLine.label, backed, { color: theme.text, formatter: short });
      Object.assign(series.markLine, { z: 8 });
      for (const line of series.markLine.data) if ("xAxis" in line) line.label = atop(sheet, line);
    }
    if (series.markPoint) {
      Object.assign(series.markPoint.label, haloed(sheet), { formatter: short, fontWeight: 600 });
      Object.assign(series.markPoint.itemStyle, {
        borderColor: theme.background,
        borderWidth: 1.5,
      });
    }
    if (!series.hints) continue;
    const text = valueText(sheet, series);
    series.label = {
      ...series.label,
      ...haloed(sheet),
      formatter: ({ value }: Json) => text(value),
    };
    series.labelLayout = { hideOverlap: true };
    if (series.type === "bar") dressBars(sheet, series, labelled);
    else if (series.type === "heatmap") dressCells(sheet, series, plot);
    else if (series.type === "boxplot") dressBoxes(sheet, series);
    else if (series.type === "line") {
      series.emphasis = { scale: 1.5 };
      series.label.position = "top";
      if (series.symbolSize > 4 && plot.width / valuesOf(option, series, 0).length < 14) {
        series.symbolSize = 4;
      }
      if (series.hints.dotted) {
        const [dotted, size] = [new Set(series.hints.dotted), Math.max(series.symbolSize, 4)];
        series.symbolSize = (_: Cell[], { dataIndex }: Json) => (dotted.has(dataIndex) ? size : 0);
      }
    } else if (typeof series.symbolSize === "function") {
      Object.assign(series.itemStyle, { borderColor: theme.background, borderWidth: 0.5 });
    } else if (sheet.width < NARROW && series.symbolSize > 5) series.symbolSize -= 2;
    if (!series.label.show) series.labelLayout = undefined;
  }
}

/** The label of an upright line stays level, at its top. */
function atop({ option }: Sheet, line: Json): Json {
  const position = option.yAxis[0].inverse ? "start" : "end";
  return { position, distance: 7, ...line.label };
}

/** What the label of a row's mark says. */
function valueText({ option, hints, ruler }: Sheet, series: Json): (row: Cell[]) => string {
  const at = series.encode.label ?? series.encode[hints.horizontal ? "x" : "y"];
  const format = series.hints.tips.find((tip: Tip) => tip.at === at)?.format;
  if (!format) return (row) => ruler.cut(String(row[at] ?? ""), 120);
  const scale = axisOf(option, series, hints.horizontal ? "x" : "y")?.hints?.size;
  return (row) => (row[at] === null ? "" : formatCell(row[at], format, "mark", scale));
}

function barValuesFit(sheet: Sheet, bars: Json[], plot: Size): boolean {
  const { option, hints, ruler } = sheet;
  const along = option[hints.horizontal ? "yAxis" : "xAxis"][0];
  const plain = hints.kind === "bar" && along.type === "category";
  if (!plain || bars.some((series) => series.stack || series.markLine)) return false;
  const count = (along.data.length * bars.length) / option.grid.length;
  if (count > MOST_LABELLED_BARS) return false;
  if (hints.horizontal) return plot.height / count >= 14;
  const texts = bars.flatMap((series) =>
    option.dataset[series.datasetIndex ?? 0].source.map(valueText(sheet, series)),
  );
  const filled = bars.length > option.grid.length ? 0.7 : 1;
  return ruler.widest(texts, 11) + 4 <= (plot.width * filled) / count;
}

function dressBars(sheet: Sheet, series: Json, labelled: boolean): void {
  const { option, hints, theme } = sheet;
  const side = hints.horizontal ? "x" : "y";
  const thin = valuesOf(option, series, 0).length > 60 || hints.kind === "histogram";
  series.label.show = labelled;
  if (hints.kind !== "histogram") Object.assign(series, { barCategoryGap: "28%", barGap: "8%" });
  if (series.stack) {
    const seam = thin ? {} : { borderColor: theme.background, borderWidth: 0.5 };
    series.itemStyle = { ...series.itemStyle, ...seam };
    const ink = inkOn([series.color].flat()[0]);
    Object.assign(series.label, { position: "inside", color: ink, textBorderWidth: 0 });
    series.labelLayout = ({ rect, labelRect }: Json) =>
      Math.abs(rect.width) < labelRect.width || Math.abs(rect.height) < labelRect.height
        ? { fontSize: 0 }
        : {};
    return;
  }
  if (hints.kind === "histogram") {
    // A bin with a single row must show, however tall the others are; an empty one must not.
    series.barMinHeight = 1.5;
    for (const row of option.dataset[series.datasetIndex].source) row[1] ||= null;
  }
  series.itemStyle = { borderRadius: thin ? 0 : 1.5, ...series.itemStyle };
  Object.assign(series.label, { position: "outside", distance: 4, textBorderWidth: 0 });
  const axis = axisOf(option, series, side);
  if (!labelled || !axis) return;
  // Room for the values past the ends of the longest bars.
  const [low, high] = extentOf(valuesOf(option, series, series.encode[side]));
  const room = Math.max(high, 0) - Math.min(low, 0);
  const gap = room * (hints.horizontal ? (sheet.width < NARROW ? 0.22 : 0.07) : 0.06);
  const { dataMin = 0, dataMax = 0 } = axis;
  if (axis.type === "value" && room > 0) {
    axis.dataMin = Math.min(dataMin, low < 0 ? low - gap : 0);
    axis.dataMax = Math.max(dataMax, high > 0 ? high + gap : 0);
  }
}

function dressCells(sheet: Sheet, series: Json, plot: Size): void {
  const { option, hints, ruler, theme } = sheet;
  const [across, down] = [option.xAxis[0].data.length, option.yAxis[0].data.length];
  const rows: Cell[][] = option.dataset[0].source;
  const fits =
    rows.length <= 400 &&
    plot.height / down >= 16 &&
    ruler.widest(rows.map(valueText(sheet, series)), 11) + 6 <= plot.width / across;
  const seam = plot.width / across > 8 ? 1.5 : 0;
  series.itemStyle = { borderColor: theme.background, borderWidth: seam };
  series.emphasis = { itemStyle: { borderColor: theme.text } };
  Object.assign(series.label, { show: hints.labels ?? fits, textBorderWidth: 0 });
  if (!series.label.show) return;
  // Each value needs its own ink, and only inline data can give it one.
  const { min, max, inRange } = option.visualMap[0];
  series.data = rows.map((value) => {
    const fill = color.lerp((Number(value[2]) - min) / (max - min), inRange.color);
    return { value, label: { color: fill ? inkOn(fill) : theme.text } };
  });
}

function dressBoxes({ option, theme }: Sheet, series: Json): void {
  const look = (ink: string) => ({ color: mix(theme.background, ink, 0.25), borderColor: ink });
  const colors = [series.color].flat();
  series.data = option.dataset[series.datasetIndex].source.map((value: Cell[], at: number) => ({
    value,
    itemStyle: look(colors[at % colors.length]),
  }));
  series.dimensions = option.dataset[series.datasetIndex].dimensions;
  series.emphasis = { itemStyle: { borderWidth: 2.5, shadowBlur: 0, shadowColor: "transparent" } };
  series.label = { show: false };
}
