/** Single numbers, and the picture of a table, drawn as loose text. */
import { formatCell } from "./format";
import { addText, clamp, type Sheet } from "./sheet";
import type { Cell, Hints } from "./types";

const PICTURED_ROWS = 15;
const ROW = 24;
const PAD = 20;

export function placeCards(sheet: Sheet): number {
  const { option, hints, free, ruler, theme } = sheet;
  const cards = hints.cards ?? [];
  const most = clamp(Math.floor(free.width / 170), 1, 4);
  const across = Math.ceil(cards.length / Math.ceil(cards.length / most));
  const width = free.width / across;
  const widest = Math.max(...cards.map(({ text }) => ruler.width(text, 40, "600")));
  const fontSize = Math.floor(clamp((40 * (width - PAD)) / widest, 16, across > 1 ? 36 : 48));
  // A lone number's name is the title already.
  const named = cards.length > 1 || !option.title[0].text;
  const height = fontSize + (named ? 42 : 20);
  for (const [at, { name, text }] of cards.entries()) {
    const x = free.left + (at % across) * width;
    const y = free.top + 6 + Math.floor(at / across) * height;
    const look = { fontSize, fontWeight: 600, fill: option.color[at] ?? theme.text };
    if (named) addText(sheet, ruler.cut(name, width - PAD, 13), x, y, { fontSize: 13 });
    addText(sheet, ruler.cut(text, width - 4, fontSize, "600"), x, y + (named ? 20 : 0), look);
  }
  return free.top + Math.ceil(cards.length / across) * height;
}

/** The text of each cell of a table. */
export function tableCells(rows: Cell[][], hints: Hints): string[][] {
  const formats = hints.columns ?? [];
  return rows.map((row) =>
    row.map((cell, at) => formatCell(cell, formats[at] ?? undefined, "exact")),
  );
}

/** As many rows and columns as fit. The live table is HTML, and has them all. */
export function placeTable(sheet: Sheet): number {
  const { option, hints, free, ruler, theme } = sheet;
  const [{ dimensions, source }] = option.dataset;
  const most = hints.picturedRows ?? PICTURED_ROWS;
  const lines: string[][] = [dimensions, ...tableCells(source.slice(0, most), hints)];
  let x = free.left;
  for (const at of dimensions.keys()) {
    const width = Math.min(ruler.widest(lines.map((line) => line[at])) * 1.08, 220);
    if (at && x + width > free.left + free.width - PAD) {
      addText(sheet, "…", x - PAD / 2, free.top + 6);
      break;
    }
    const align = hints.columns?.[at] ? "right" : "left";
    for (const [row, line] of lines.entries()) {
      const look = { align, fill: theme.text, fontWeight: row ? "normal" : 600 };
      const place = align === "right" ? x + width : x;
      addText(sheet, ruler.cut(line[at], width + 1), place, free.top + 6 + row * ROW, look);
    }
    x += width + PAD;
  }
  for (const row of lines.keys()) {
    const y = Math.round(free.top + (row + 1) * ROW) - 0.5;
    const shape = { x1: free.left, x2: x - PAD, y1: y, y2: y };
    option.graphic.push({ type: "line", shape, style: { stroke: row ? theme.grid : theme.muted } });
  }
  const bottom = free.top + lines.length * ROW;
  if (source.length <= most) return bottom;
  addText(sheet, "…", free.left, bottom + 4);
  return bottom + ROW;
}
