/** The title, the legend and the colour scale. Each takes its room from what is free. */
import { toneRamp } from "./colors";
import { formatCell } from "./format";
import { addText, NARROW, type Sheet } from "./sheet";
import { SIZE } from "./text";
import type { Json } from "./types";

const ICON = 11;
const GAP = 14;
const ROW = 20;

export function placeTitle(sheet: Sheet): void {
  const { option, ruler, free, theme } = sheet;
  const [title] = option.title;
  const size = sheet.width < NARROW ? 14 : 16;
  const lines = title.text ? ruler.wrap(title.text, free.width, 3, size, "600") : [];
  const notes = title.subtext ? ruler.wrap(title.subtext, free.width, 3) : [];
  Object.assign(title, {
    text: lines.join("\n"),
    subtext: notes.join("\n"),
    left: free.left,
    top: free.top,
    padding: 0,
    itemGap: 4,
    textStyle: { color: theme.text, fontSize: size, fontWeight: 600, lineHeight: size + 5 },
    subtextStyle: { color: theme.muted, lineHeight: 16 },
  });
  free.top += lines.length * (size + 5) + notes.length * 20 + (lines.length ? 8 : 0);
}

/** Returns what places the legend once the marks' bottom is known, and gives the new bottom. */
export function placeLegend(sheet: Sheet): (bottom: number) => number {
  const { option, ruler, free, theme, hints } = sheet;
  const legend: Json = option.legend;
  if (!legend.show) return (bottom) => bottom;
  const beside = (hints.legend === "left" || hints.legend === "right") && sheet.width >= NARROW;
  const room = beside ? Math.min(free.width * 0.3, 220) : Math.min(free.width - 2 * GAP, 300);
  const shown = (name: string) => ruler.cut(name, room);
  const widths: number[] = legend.data.map((name: string) => ICON + 5 + ruler.width(shown(name)));
  Object.assign(legend, {
    left: free.left,
    right: undefined,
    top: free.top,
    bottom: undefined,
    padding: 0,
    align: "left",
    orient: beside ? "vertical" : "horizontal",
    icon: hints.kind === "scatter" ? "circle" : "roundRect",
    itemWidth: ICON,
    itemHeight: ICON,
    itemGap: ROW - SIZE,
    itemStyle: { opacity: 1, borderWidth: 0 },
    inactiveColor: theme.grid,
    textStyle: { color: theme.text, fontSize: SIZE, padding: [0, GAP - (ROW - SIZE), 0, 0] },
    formatter: shown,
  });
  if (beside) {
    const [width, top] = [Math.max(...widths) + GAP, free.top + 6];
    free.width -= width + 6;
    legend.top = top;
    legend.left = hints.legend === "left" ? free.left : free.left + free.width + 12;
    if (hints.legend === "left") free.left += width + 6;
    return (bottom) => Math.max(bottom, top + widths.length * (ROW + 1));
  }
  let [rows, used] = [1, 0];
  for (const width of widths) {
    if (used && used + width + GAP - (ROW - SIZE) > free.width) [rows, used] = [rows + 1, 0];
    used += width + GAP;
  }
  legend.width = free.width;
  if (hints.legend !== "bottom") {
    free.top += rows * ROW + 4;
    return (bottom) => bottom;
  }
  return (bottom) => {
    Object.assign(legend, { top: bottom + 10, left: "center" });
    return bottom + 10 + rows * ROW;
  };
}

export function placeScales(sheet: Sheet): void {
  const { option, ruler, free, theme } = sheet;
  for (const scale of option.visualMap) {
    const { area, name, format } = scale.hints ?? {};
    if (area) sizeByArea(option, scale, sheet.width < NARROW ? 0.6 : 1);
    if (!format) continue;
    scale.inRange.color = toneRamp(scale.inRange.color, theme);
    if (scale.show === false) continue;
    const [low, high] = [scale.min, scale.max].map((end) => formatCell(end, format, "mark"));
    const length = sheet.width < NARROW ? 90 : 150;
    const heading = ruler.cut(name, free.width - length - ruler.width(low + high) - 40);
    addText(sheet, heading, free.left, free.top + 6, { fill: theme.text, verticalAlign: "middle" });
    Object.assign(scale, {
      left: free.left + ruler.width(heading) + 12,
      right: undefined,
      top: free.top,
      padding: 0,
      itemWidth: 10,
      itemHeight: length,
      text: [high, low],
      textGap: 6,
      textStyle: { color: theme.muted, fontSize: SIZE },
      hoverLink: false,
    });
    free.top += ROW + 4;
  }
  option.visualMap = option.visualMap.filter((scale: Json) => !scale.hints?.area);
}

/** ECharts' own scale grows the diameter, which would square every difference. */
function sizeByArea(
  option: Json,
  { dimension, max, inRange, seriesIndex }: Json,
  fit: number,
): void {
  const [least, most] = inRange.symbolSize;
  for (const at of seriesIndex) {
    option.series[at].symbolSize = (row: number[]) =>
      Math.max(least, fit * most * Math.sqrt(row[dimension] / max) || 0);
  }
}
