/** Text fitted to a width. No label ever gets a `rich` style, so none is read as markup. */
import { format } from "echarts/core";

export const SIZE = 12;
export const LINE = 15;

/** Words with their trailing space; in Chinese and Japanese, single characters. */
const PIECES =
  /[\u2e80-\u9fff\uff00-\uffef][、。，）」ー]?|[^\s\u2e80-\u9fff\uff00-\uffef_/-]+[_/-]?\s*|./gsu;

export class Ruler {
  constructor(private family: string) {}

  width(text: string, size = SIZE, weight = "normal"): number {
    return format.getTextRect(text, `${weight} ${size}px ${this.family}`).width;
  }

  widest(texts: string[], size = SIZE): number {
    return texts.reduce((most, text) => Math.max(most, this.width(text, size)), 0);
  }

  /** One line, with an ellipsis if it was cut. */
  cut(text: string, room: number, size = SIZE, weight = "normal"): string {
    const line = text.replace(/\s+/g, " ");
    if (this.width(line, size, weight) <= room) return line;
    const letters = [...line];
    const start = (count: number) => `${letters.slice(0, count).join("").trimEnd()}…`;
    let [low, high] = [1, letters.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.width(start(middle), size, weight) <= room) low = middle;
      else high = middle;
    }
    return start(low);
  }

  /** At most `most` lines. A word wider than a line is cut, as is the end of the last line. */
  wrap(text: string, room: number, most: number, size = SIZE, weight = "normal"): string[] {
    const lines = [""];
    for (const piece of text.replace(/\s+/g, " ").match(PIECES) ?? []) {
      const line = lines[lines.length - 1];
      const full = line && this.width((line + piece).trimEnd(), size, weight) > room;
      if (full && lines.length < most) lines.push(piece);
      else lines[lines.length - 1] += piece;
    }
    return lines.map((line) => this.cut(line.trim(), room, size, weight));
  }
}
