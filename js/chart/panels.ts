/** Charts on axes: the panels are laid out for the width, and their marks are fitted to them. */
import { fitBelow, fitBeside, nameSharedPeriod, styleAxis } from "./axes";
import { axisOf, extentOf, valuesOf } from "./data";
import { dressMarks } from "./marks";
import { addText, clamp, NARROW, type Sheet } from "./sheet";
import { LINE } from "./text";
import type { Json, Side } from "./types";

const GUTTER = 18;
const NAME = 22;
const HEADING = 22;
/** About what the ticks of a value axis take. */
const TICKS = 44;

/** Returns the bottom of the panels. */
export function placePanels(sheet: Sheet): number {
  const { option, free, theme, ruler } = sheet;
  const count = option.grid.length;
  const several = count > 1;
  nameTimes(sheet);
  // Labels of upright lines and of highlighted points stand above the plot.
  const isTopped = ({ markLine, markPoint }: Json) =>
    markPoint || markLine?.data.some((line: Json) => "xAxis" in line);
  const headroom = option.series.some(isTopped) ? 28 : 10;
  const [xName, yName] = (["x", "y"] as const).map((side) => nameOf(sheet, side));
  const inset = several && yName ? NAME : 0;
  const across = columnsFor(sheet, free.width - inset);
  const width = (free.width - inset - GUTTER * (across - 1)) / across;
  const sizes = option.grid.map((_: Json, panel: number) => fitPanel(sheet, panel, width));
  const height = Math.max(...sizes.map((size: Size) => size.height + size.below + headroom));
  const step = height + (several ? HEADING + 12 : 0);
  for (const [panel, grid] of option.grid.entries()) {
    const left = free.left + inset + (panel % across) * (width + GUTTER);
    const top = free.top + Math.floor(panel / across) * step;
    const outer = { left, top: top + (several ? HEADING : 0), width };
    const outerBounds = { ...outer, height: height + (several || !xName ? 0 : NAME) };
    const place = {
      ...outerBounds,
      top: outer.top + headroom,
      height: outerBounds.height - headroom,
    };
    Object.assign(grid, place, { width: width - 10, outerBounds, outerBoundsContain: "all" });
    const heading = option.title[panel + 1];
    if (several && heading) {
      const textStyle = { color: theme.text, fontSize: 12, fontWeight: 600 };
      const text = ruler.cut(heading.text, width, 12, "600");
      Object.assign(heading, { text, left, top: top + 2, padding: 0, textStyle });
    }
  }
  const bottom = free.top + Math.ceil(count / across) * step - (several ? 12 : 0);
  for (const axis of option.xAxis) axis.name = several ? "" : ruler.cut(xName, width - TICKS);
  for (const [at, axis] of option.yAxis.entries()) {
    const own = at < count ? (several ? "" : yName) : (axis.name ?? "");
    axis.name = ruler.cut(own, sizes[0].height);
  }
  if (several) {
    const [centre, middle] = [free.left + (free.width + inset) / 2, (free.top + bottom) / 2];
    addText(sheet, ruler.cut(xName, free.width - inset), centre, bottom + 6, { align: "center" });
    const upright = { align: "center", rotation: Math.PI / 2 };
    addText(sheet, ruler.cut(yName, bottom - free.top), free.left, middle, upright);
  }
  dressMarks(sheet, sizes[0]);
  return bottom + (xName ? NAME : 0);
}

export interface Size {
  /** Of the plot itself. */
  width: number;
  height: number;
  /** What its labels take under it. */
  below: number;
}

function nameOf({ option, width }: Sheet, side: Side): string {
  const [axis] = option[`${side}Axis`];
  // Beside a narrow plot, the names of the categories need the room more.
  const crowds = side === "y" && axis.type === "category" && width < NARROW && !axis.hints?.named;
  return crowds ? "" : (axis.name ?? "");
}

function nameTimes({ option, zoom }: Sheet): void {
  for (const side of ["x", "y"] as const) {
    const [axis] = option[`${side}Axis`];
    if (axis.type !== "time") continue;
    const drawn = option.series.filter((series: Json) => series.encode);
    const times = drawn.flatMap((s: Json) => extentOf(valuesOf(option, s, s.encode[side])));
    const [low, high] = extentOf(times.filter(Number.isFinite));
    nameSharedPeriod(axis, zoom[side] ?? [axis.min ?? low, axis.max ?? high]);
  }
}

/** As many columns as fit, spread evenly over the rows. */
function columnsFor({ option, hints }: Sheet, width: number): number {
  const count = option.grid.length;
  const least = hints.horizontal || option.xAxis[0].data?.length > 4 ? 340 : 175;
  const most = clamp(Math.floor(width / least), 1, count > 9 ? 4 : 3);
  return Math.ceil(count / Math.ceil(count / most));
}

function fitPanel(sheet: Sheet, panel: number, outer: number): Size {
  const { option, hints } = sheet;
  const several = option.grid.length > 1;
  const [x, y] = [option.xAxis[panel], option.yAxis[panel]];
  const second = option.yAxis[panel + option.grid.length];
  const usual =
    hints.kind === "scatter" ? clamp(outer * 0.45, 260, 400) : clamp(outer * 0.36, 220, 320);
  let [beside, height] = [
    TICKS,
    several ? clamp(outer * (option.grid.length > 3 ? 0.5 : 0.7), 120, 220) : usual,
  ];
  styleAxis(sheet, y, "y", height);
  if (second) styleAxis(sheet, second, "y", height);
  if (y.type === "category") {
    const bars = option.series.filter(
      (series: Json) => series.type === "bar" && !series.stack && axisOf(option, series, "y") === y,
    ).length;
    const least = hints.kind === "heatmap" && y.hints?.ordinal ? 13 : 18;
    const row = Math.max(
      clamp((several ? 150 : 300) / y.data.length, least, hints.kind === "bar" ? 44 : 64),
      bars * 11 + 8,
    );
    [beside, height] = fitBeside(sheet, y, outer, row);
  }
  const named = several || !nameOf(sheet, "y") ? 0 : NAME;
  const width = outer - beside - named - 10 - (second ? TICKS + NAME : 0);
  styleAxis(sheet, x, "x", width);
  const below = x.type === "category" ? fitBelow(sheet, x, width) : LINE;
  return { width, height, below: below + 8 };
}
