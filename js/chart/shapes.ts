/** Charts without axes. Each function lays out its series, and returns their bottom. */
import { inkOn, mix } from "./colors";
import { formatCell } from "./format";
import { ifPartial } from "./partial";
import { addText, clamp, haloed, NARROW, type Sheet } from "./sheet";
import { LINE } from "./text";
import type { Cell, Json } from "./types";

function amount(series: Json, value: Cell): string {
  return formatCell(value, series.hints.tips[0].format, "mark");
}

export function share(series: Json, value: Cell): string {
  const fraction = Number(value) / series.hints.whole;
  const decimals = fraction < 0.095 || (fraction > 0.99 && fraction < 1) ? 1 : 0;
  return formatCell(fraction, { style: "percent", decimals }, "mark");
}

/** A narrow pie has no room for names around it, so they go in the legend. */
export function namesSlicesInLegend({ hints, width }: Sheet): boolean {
  return hints.kind === "pie" && width < NARROW && hints.legend !== "none";
}

export function placePie(sheet: Sheet): number {
  const { option, free, theme, ruler, hints } = sheet;
  const [series] = option.series;
  const rows: Cell[][] = option.dataset[0].source;
  const inside = namesSlicesInLegend(sheet);
  const radius = Math.min(free.width * (inside ? 0.42 : 0.24), 135);
  const height = Math.max(2 * radius + (inside ? 20 : 76), inside ? 0 : rows.length * 20);
  const isRing = Array.isArray(series.radius);
  const room = free.width / 2 - radius - 44;
  const figures = (value: Cell) =>
    hints.labels ? `${amount(series, value)} (${share(series, value)})` : share(series, value);
  const around = ({ name, value, dataIndex }: Json) => {
    const tail = figures(value[1]) + ifPartial(series, dataIndex);
    if (rows.length <= 7) return [...ruler.wrap(name, room, 2), tail].join("\n");
    return `${ruler.cut(name, room - ruler.width(tail) - 8)}  ${tail}`;
  };
  const within = ({ value }: Json) =>
    value[1] / series.hints.whole < (isRing ? 0.05 : 0.07) ? "" : share(series, value[1]);
  Object.assign(series, free, {
    height,
    radius: [isRing ? radius * 0.6 : 0, radius],
    itemStyle: { borderColor: theme.background, borderWidth: rows.length > 1 ? 1.5 : 0 },
    labelLine: { length: 12, length2: 12, lineStyle: { color: theme.muted, opacity: 0.6 } },
    label: inside
      ? { ...series.label, position: "inside", formatter: within, textBorderWidth: 0 }
      : {
          ...series.label,
          color: theme.text,
          lineHeight: LINE,
          formatter: around,
          overflow: "none",
        },
    emphasis: { scaleSize: 4 },
  });
  // A long label at the top or the bottom would lie over the pie, so all go to its sides.
  const widest = ruler.widest(
    rows.flatMap((value) => around({ name: value[0], value }).split("\n")),
  );
  if (!inside && widest > 110) {
    const edgeDistance = Math.max(free.width / 2 - radius - widest - 40, 0);
    Object.assign(series.label, { alignTo: "edge", edgeDistance });
  }
  if (inside) series.data = inked(rows, option.color);
  if (series.hints.centre) {
    const [total, caption] = series.hints.centre;
    const [x, y] = [free.left + free.width / 2, free.top + height / 2];
    const fontSize = Math.min(24, (24 * radius) / ruler.width(total, 24, "600"));
    const bold = { fill: theme.text, fontSize, fontWeight: 600, verticalAlign: "bottom" };
    addText(sheet, total, x, y + 5, { align: "center", ...bold });
    addText(sheet, caption, x, y + 9, { align: "center" });
  }
  return free.top + height;
}

function inked(rows: Cell[][], colors: string[]): Json[] {
  return rows.map((value, at) => ({ name: value[0], value, label: { color: inkOn(colors[at]) } }));
}

export function placeFunnel(sheet: Sheet): number {
  const { option, free, theme, ruler } = sheet;
  const [series] = option.series;
  const rows: Cell[][] = option.dataset[0].source;
  const figures = (value: Cell) => `${amount(series, value)} (${share(series, value)})`;
  const texts = rows.flatMap(([name, value]) => [String(name), figures(value)]);
  const room = Math.min(ruler.widest(texts), free.width * 0.42);
  const width = Math.min(free.width - room - 30, 560);
  const height = rows.length * clamp(300 / rows.length, 36, 64);
  Object.assign(series, {
    left: free.left + (free.width - width - room - 30) / 2,
    top: free.top + 4,
    width,
    height,
    itemStyle: { borderWidth: 0 },
    labelLine: { lineStyle: { color: theme.grid } },
    // Each line reaches from the middle of a stage's edge to one column of labels.
    data: rows.map((value, at) => {
      const middle = (Number(value[1]) + Number(rows[at + 1]?.[1] ?? 0)) / 2 / series.max;
      return { name: value[0], value, labelLine: { length: (width * (1 - middle)) / 2 + 12 } };
    }),
    label: {
      ...series.label,
      color: theme.text,
      lineHeight: LINE,
      formatter: ({ name, value, dataIndex }: Json) =>
        `${ruler.cut(name + ifPartial(series, dataIndex), room + 1)}\n${figures(value[1])}`,
    },
  });
  return free.top + height + 8;
}

export function placeTreemap(sheet: Sheet): number {
  const { option, free, theme } = sheet;
  const [series] = option.series;
  const height = clamp(free.width * 0.45, 320, 420);
  const paint = (node: Json, fill: string, depth: number) => {
    const frame = mix(fill, theme.background, 0.72);
    node.itemStyle = node.children
      ? { color: fill, borderColor: frame, borderWidth: 2, gapWidth: 1 }
      : { color: fill };
    node.label = { color: inkOn(fill) };
    node.upperLabel = { show: Boolean(node.children) && !depth, color: theme.text };
    for (const child of node.children ?? []) paint(child, fill, depth + 1);
  };
  for (const node of series.data) paint(node, node.itemStyle.color, 0);
  // A number that was cut must never look whole, so only a roomy tile shows its value.
  const cutting = { ellipsis: "…", truncateMinChar: 0 };
  const named = ({ name, value }: Json) => {
    const area = (value / series.hints.whole) * free.width * height;
    return area > 3200 ? `${name}\n${amount(series, value)}` : area > 900 ? name : "";
  };
  Object.assign(series, free, {
    height,
    itemStyle: { borderColor: theme.background, gapWidth: 2 },
    label: {
      ...series.label,
      position: "insideTopLeft",
      lineHeight: LINE,
      ...cutting,
      formatter: named,
    },
    animation: false,
    select: { label: { fontWeight: 700, formatter: (tile: Json) => `✓ ${named(tile)}` } },
    upperLabel: {
      ...cutting,
      height: 22,
      padding: [0, 4],
      fontWeight: 600,
      formatter: ({ name, value }: Json) => `${name}  ${amount(series, value)}`,
    },
  });
  return free.top + height;
}

export function placeSankey(sheet: Sheet): number {
  const { option, free, ruler, theme } = sheet;
  const [series] = option.series;
  const sources = new Set(series.links.map((link: Json) => link.source));
  const targets = new Set(series.links.map((link: Json) => link.target));
  const ends = series.data.filter(({ id }: Json) => !sources.has(id));
  const middles = sources.size + targets.size - series.data.length;
  const tallest = Math.max(ends.length, series.data.length - targets.size, middles);
  const height = clamp(tallest * 30, 340, 1100);
  const room = free.width / (middles ? 4 : 2) - 26;
  const names = new Map<string, string>(series.data.map(({ id, name }: Json) => [id, name]));
  for (const node of ends) node.label = { position: "left" };
  Object.assign(series, free, {
    top: free.top + 6,
    height,
    nodeGap: clamp(height / tallest / 2, 1, 13),
    labelLayout: { hideOverlap: true },
    label: {
      ...series.label,
      ...haloed(sheet),
      fontSize: 12,
      textBorderWidth: theme.dark ? 2 : 0,
      formatter: ({ data, value }: Json) => {
        const tail = sheet.hints.labels ? `  ${amount(series, value)}` : "";
        return ruler.cut(names.get(data.id) ?? "", room - ruler.width(tail)) + tail;
      },
    },
  });
  return free.top + height + 14;
}
