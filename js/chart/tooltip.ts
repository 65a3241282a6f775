/** Tooltips. They are HTML, so every piece of text in them is escaped. */
import { format } from "echarts/core";
import { formatCell } from "./format";
import { ifPartial } from "./partial";
import { share } from "./shapes";
import type { Sheet } from "./sheet";
import type { Cell, Json, Tip } from "./types";

const MOST_SERIES = 14;
const safe = format.encodeHTML;

export function dressTooltip({ option, theme, hints }: Sheet): void {
  const isBand = hints.kind === "bar" || hints.kind === "histogram" || hints.kind === "combo";
  Object.assign(option.tooltip, {
    confine: true,
    className: "nv-tooltip",
    transitionDuration: 0,
    backgroundColor: theme.background,
    borderColor: theme.grid,
    padding: [6, 10],
    textStyle: { color: theme.text, fontSize: 12, fontFamily: theme.font },
    axisPointer: {
      type: isBand ? "shadow" : "line",
      axis: hints.horizontal ? "y" : "x",
      lineStyle: { color: theme.muted },
      shadowStyle: { color: theme.muted, opacity: 0.1 },
    },
    formatter: (hovered: Json | Json[]) => describe(option.series, [hovered].flat()),
  });
}

function describe(allSeries: Json[], hovered: Json[]): string {
  const marks = hovered.filter((mark) => allSeries[mark.seriesIndex]?.hints);
  const parts = marks.slice(0, MOST_SERIES).map((mark, place) => {
    const series = allSeries[mark.seriesIndex];
    const { heading, tips, whole } = series.hints as { heading?: Tip; tips: Tip[]; whole?: number };
    const row: Cell[] = [mark.value].flat();
    const text = (tip: Tip) => formatCell(row[tip.at] ?? null, tip.format, "exact");
    const caveat = ifPartial(series, mark.dataIndex);
    const title = heading ? text(heading) : titleOf(series, mark);
    const lines = tips.map((tip, at) => {
      const portion = whole ? ` (${share(series, row[tip.at])})` : "";
      const value = text(tip) + portion + (at === tips.length - 1 ? caveat : "");
      const keyed = !at && marks.length > 1;
      const dot = keyed ? `<i style="background:${safe(String(mark.color))}"></i>` : "";
      return `<tr><td>${dot}${safe(tip.name)}</td><td>${safe(value)}</td></tr>`;
    });
    return (place || !title ? "" : `<caption>${safe(title)}</caption>`) + lines.join("");
  });
  const more = marks.length > MOST_SERIES ? "<tr><td>…</td></tr>" : "";
  return parts.length ? `<table>${parts.join("")}${more}</table>` : "";
}

function titleOf(series: Json, mark: Json): string {
  if (series.type === "scatter") return series.hints.grouped ? series.name : "";
  const path = mark.treePathInfo?.slice(1).map(({ name }: Json) => name);
  return path?.join(" / ") ?? mark.data?.name ?? "";
}
