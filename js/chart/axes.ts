/** One axis: its colours, its ticks, and labels that fit. */
import { formatCell, formatTime, timeTick } from "./format";
import { clamp, NARROW, type Sheet } from "./sheet";
import { LINE } from "./text";
import type { Json, Side } from "./types";

const DAY = 86_400_000;
const CALENDAR =
  /^((mon|tues|wednes|thurs|fri|satur|sun)day|(jan|febr)uary|march|april|may|june|july|august|(septem|octo|novem|decem)ber)$/i;
const PERIODS: Record<string, number> = {
  year: 365 * DAY,
  quarter: 89 * DAY,
  month: 28 * DAY,
  week: DAY,
  day: DAY,
  hour: DAY / 24,
};

export function styleAxis(sheet: Sheet, axis: Json, side: Side, length: number): void {
  const { theme, hints } = sheet;
  const isBase = (side === "x") !== hints.horizontal;
  const ruled = axis.type !== "category" && (!isBase || hints.kind === "scatter");
  const hasLine = isBase && hints.kind !== "heatmap";
  Object.assign(axis, {
    nameGap: 12,
    nameTextStyle: { color: theme.muted, fontSize: 12 },
    axisLine: {
      show: hasLine,
      onZero: axis.type === "category",
      lineStyle: { color: theme.muted },
    },
    axisTick: { show: hasLine && axis.type !== "category", length: 4 },
    splitLine: {
      show: ruled && axis.position !== "right",
      lineStyle: { color: theme.grid },
      ...axis.splitLine,
    },
    axisLabel: { color: axis.type === "category" ? theme.text : theme.muted, hideOverlap: true },
  });
  if (hints.kind === "scatter" || hints.kind === "box") axis.axisLine.onZero = false;
  zoomAxis(axis, sheet.zoom[side]);
  if (axis.type === "category") return;
  axis.splitNumber = clamp(Math.round(length / (side === "x" ? 110 : 62)), 2, 8);
  if (axis.type === "time") {
    axis.minInterval = PERIODS[axis.hints?.format?.time];
    axis.axisLabel.formatter = (ms: number) => timeTick(ms, hints.language, axis.hints?.inDays);
    return;
  }
  if (axis.type === "log") axis.splitNumber *= 2;
  if (hints.kind === "scatter") {
    // No point lies on the frame, and little room is lost to round ends.
    if (axis.scale) axis.boundaryGap = ["1%", "1%"];
    if (length > 200) axis.splitNumber = Math.max(axis.splitNumber, 4);
  }
  const { format, size, tight } = axis.hints ?? {};
  axis.axisLabel.formatter = (value: number) => formatCell(value, format ?? {}, "tick", size);
  if (tight || sheet.zoom[side]) {
    const isRound = (end: number) =>
      !end || (hints.kind !== "histogram" && Number.isInteger(end) && end < 1e4 && tight);
    if (!isRound(axis.min ?? 0)) axis.axisLabel.showMinLabel = false;
    if (!isRound(axis.max ?? 0)) axis.axisLabel.showMaxLabel = false;
    Object.assign(axis.splitLine, { showMinLine: false, showMaxLine: false });
  }
}

function zoomAxis(axis: Json, range: [number, number] | undefined): void {
  if (!range || (axis.type === "log" && range[0] <= 0)) return;
  Object.assign(axis, { min: range[0], max: range[1], interval: undefined, startValue: undefined });
}

/** Ticks leave out the year, or the day, that they all share; so the axis's name gives it. */
export function nameSharedPeriod(axis: Json, [low, high]: [number, number]): void {
  const shared = ["day", "year"].find(
    (grain) => formatTime(low, grain) === formatTime(high, grain),
  );
  if (!shared || !axis.name || !axis.hints) return;
  axis.name += `, ${formatTime(low, shared)}`;
  axis.hints.inDays = high - low < 62 * DAY;
}

function inView(axis: Json): string[] {
  return axis.data.slice(Math.max(axis.min ?? 0, 0), (axis.max ?? axis.data.length) + 1);
}

/** Fit the names under a plot this wide. Returns the height that they need. */
export function fitBelow(sheet: Sheet, axis: Json, length: number): number {
  const { ruler } = sheet;
  const names = inView(axis);
  const band = length / names.length;
  const widest = ruler.widest(names);
  const label = Object.assign(axis.axisLabel, { lineHeight: LINE - 1, interval: 0 });
  const oneLine = (room: number) => (name: string) => ruler.cut(name, room);
  if (widest <= band - 6) {
    label.formatter = oneLine(band);
    return LINE;
  }
  if (names.every((name) => CALENDAR.test(name)) && band >= 26) {
    label.formatter = (name: string) => name.slice(0, 3);
    return LINE;
  }
  if (band >= 44 && !(axis.hints?.ordinal && widest < 75)) {
    const wrap = (name: string) => ruler.wrap(name, band - 8, 4);
    const wrapped = names.map(wrap);
    if (band >= 110 || !wrapped.flat().some((line) => line.endsWith("…"))) {
      label.formatter = (name: string) => wrap(name).join("\n");
      return LINE * Math.max(...wrapped.map((lines) => lines.length));
    }
  }
  // Of names that follow one another, every few are enough.
  if (axis.hints?.ordinal && names.length > 12) {
    const room = Math.min(widest, 140);
    Object.assign(label, { formatter: oneLine(room), interval: Math.ceil((room + 16) / band) - 1 });
    return LINE;
  }
  const room = Math.min(widest, sheet.width < NARROW ? 110 : 150);
  const rotate = band >= 20 ? 45 : 90;
  const interval = Math.ceil(12 / band) - 1;
  Object.assign(label, { formatter: oneLine(room), rotate, interval, hideOverlap: false });
  return room * Math.sin((rotate * Math.PI) / 180) + 8;
}

/** Fit the names beside a plot. Returns their width, and the height of the rows that they name. */
export function fitBeside(sheet: Sheet, axis: Json, total: number, row: number): [number, number] {
  const { ruler } = sheet;
  const names = inView(axis);
  const room = Math.min(ruler.widest(names), total * 0.42, 300);
  const wraps = names.length <= 25 && ruler.widest(names) > room;
  const most = wraps ? (names.length <= 10 ? 3 : 2) : 1;
  const wrap = (name: string) => ruler.wrap(name, room + 1, most);
  const lines = wraps ? Math.max(...names.map((name) => wrap(name).length)) : 1;
  const height = Math.min(names.length * Math.max(row, lines * (LINE - 1) + 6 * +wraps), 1100);
  Object.assign(axis.axisLabel, {
    formatter: (name: string) => wrap(name).join("\n"),
    lineHeight: LINE - 1,
    hideOverlap: false,
    interval: Math.ceil((names.length * (LINE - 1)) / height) - 1,
  });
  return [room + 8, height];
}
