/** What each step of dressing works on. */
import type { Theme } from "../shell/stage";
import { type Ruler, SIZE } from "./text";
import type { Box, Hints, Json, Ranges } from "./types";

export interface Sheet {
  /** A copy that the steps change. Its components are lists. */
  option: Json;
  hints: Hints;
  theme: Theme;
  ruler: Ruler;
  zoom: Ranges;
  /** The whole width, and the room that is left under the title and beside the legend. */
  width: number;
  free: Box;
}

export const NARROW = 520;

/** Draw loose text. `style` is ECharts' own, and the rest places it. */
export function addText(sheet: Sheet, text: string, x: number, y: number, style: Json = {}): void {
  const { rotation = 0, ...rest } = style;
  const base = { text, fill: sheet.theme.muted, fontSize: SIZE, fontFamily: sheet.theme.font };
  const element = { type: "text", x, y, rotation, silent: true, z: 10 };
  sheet.option.graphic.push({ ...element, style: { ...base, ...rest } });
}

/** A rim in the page's colour keeps text readable over marks. */
export function haloed({ theme }: Sheet): Json {
  return { color: theme.text, textBorderColor: theme.background, textBorderWidth: 3, fontSize: 11 };
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
