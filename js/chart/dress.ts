/**
 * The kernel's plain option, fitted to a width and a theme: short numbers, escaped tooltips,
 * labels that fit. It is pure and uses no DOM, so the saved pictures are drawn by it too.
 */
import { zrUtil } from "echarts/core";
import type { Theme } from "../shell/stage";
import { themeFor, toneAll } from "./colors";
import { pinTimes, rowsOf, spareFromCopying } from "./data";
import { shadeByWeight } from "./density";
import { placeCards, placeTable } from "./figures";
import { placeLegend, placeScales, placeTitle } from "./header";
import { placePanels } from "./panels";
import { dressPartial } from "./partial";
import { namesSlicesInLegend, placeFunnel, placePie, placeSankey, placeTreemap } from "./shapes";
import type { Sheet } from "./sheet";
import { Ruler } from "./text";
import { dressTooltip } from "./tooltip";
import { type Arrays, all, type Hints, type Json, type Ranges } from "./types";

const LISTS = ["title", "grid", "xAxis", "yAxis", "visualMap", "series"];
const PLACE: Record<string, (sheet: Sheet) => number> = {
  pie: placePie,
  funnel: placeFunnel,
  treemap: placeTreemap,
  sankey: placeSankey,
  number: placeCards,
  table: placeTable,
};

export interface Dressed {
  option: Json;
  height: number;
}

export function dress(
  plain: Json,
  arrays: Arrays,
  host: Theme,
  width: number,
  zoom: Ranges = {},
): Dressed {
  const hints: Hints = plain.hints;
  const theme = themeFor(hints, host);
  const margin = hints.theme === "auto" ? 2 : 14;
  const free = { left: margin, top: margin, width: width - 2 * margin };
  const option = workingCopy(plain, arrays, theme);
  const sheet = { option, hints, theme, ruler: new Ruler(theme.font), zoom, width, free };
  if (namesSlicesInLegend(sheet)) option.legend.show = true;
  placeTitle(sheet);
  const closeLegend = placeLegend(sheet);
  placeScales(sheet);
  const bottom = closeLegend((PLACE[hints.kind] ?? placePanels)(sheet));
  dressPartial(sheet);
  dressTooltip(sheet);
  const outline = { borderColor: theme.text, borderWidth: 2, opacity: 1 };
  for (const series of option.series.filter((series: Json) => series.hints)) {
    Object.assign(series, {
      selectedMode: "multiple",
      select: { itemStyle: outline, ...series.select },
    });
  }
  // The raw JSON has the last word, but for the text of titles, which is fitted already.
  const { graphic, ...raw } = zrUtil.clone(hints.raw ?? {});
  for (const title of all(raw.title)) for (const key of ["text", "subtext"]) delete title[key];
  option.graphic.push(...all(graphic));
  shadeByWeight(option, theme);
  spareFromCopying(option);
  const slider = all(raw.dataZoom).some(({ type }) => type !== "inside") ? 50 : 0;
  return { option: merged(option, raw), height: Math.ceil(bottom + margin + slider) };
}

function workingCopy(plain: Json, arrays: Arrays, theme: Theme): Json {
  const { dataset, hints, ...rest } = plain;
  const option: Json = zrUtil.clone(rest);
  for (const key of LISTS) option[key] = all(option[key]);

  option.dataset = all(dataset).map((table) => ({ ...table, source: rowsOf(table, arrays) }));
  toneAll({ series: option.series }, theme);
  const palette = { color: option.color };
  toneAll(palette, theme);
  pinTimes(option);
  return Object.assign(option, palette.color && palette, {
    graphic: [],
    animation: false,
    darkMode: theme.dark,
    backgroundColor: hints.theme === "auto" ? "transparent" : theme.background,
    textStyle: { fontFamily: theme.font },
  });
}

/** As nl2viz_widget/charts/option/raw.py does it. */
// biome-ignore lint/suspicious/noExplicitAny: any JSON value
function merged(base: any, extra: any): any {
  const isObject = (value: unknown) => zrUtil.isObject(value) && !Array.isArray(value);
  const isList = (value: unknown) => Array.isArray(value) && value.length && value.every(isObject);
  if (isObject(base) && isObject(extra)) {
    const under = (key: string) => (key === "data" || key === "source" ? undefined : base[key]);
    const entries = Object.entries(extra).map(([key, value]) => [key, merged(under(key), value)]);
    return { ...base, ...Object.fromEntries(entries) };
  }
  if (isList(base) && isObject(extra)) return base.map((item: Json) => merged(item, extra));
  if (!isList(extra) || !(isObject(base) || isList(base))) return extra;
  const old = all(base);
  const length = Math.max(old.length, extra.length);
  return Array.from({ length }, (_, at) => merged(old[at] ?? {}, extra[at] ?? {}));
}
