/** Numbers and times as text. A time is the data's own clock, held as if it were UTC. */
import type { Cell, Format } from "./types";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** `exact` is for tooltips and tables, `mark` for values on marks, `tick` for axes. */
export type Detail = "exact" | "mark" | "tick";

/** `scale` is the largest size among the numbers that are shown together. */
export function formatCell(cell: Cell, format: Format | undefined, detail: Detail, scale = 0) {
  if (cell === null || Number.isNaN(cell)) return "–";
  if (format?.time && typeof cell === "number") return formatTime(cell, format.time);
  if (!format || Number.isNaN(Number(cell))) return String(cell);
  const value = Number(cell);
  const { prefix = "", suffix = "" } = format;
  // An integer too large for a float arrives as its digits.
  const whole = typeof cell === "string" && detail === "exact" && !format.style;
  const text = whole
    ? grouped(cell.replace("-", ""))
    : digits(Math.abs(value), format, detail, scale);
  return `${value < 0 && /[1-9]/.test(text) ? "−" : ""}${prefix}${text}${suffix}`;
}

function digits(size: number, { style, decimals }: Format, detail: Detail, scale: number): string {
  if (style === "percent") return `${plain(size * 100, decimals, detail, 1)}%`;
  if (style === "bare") return String(Number(size.toPrecision(15)));
  const extreme = size >= 1e16 || (size > 0 && size < 1e-5);
  if (style === "scientific" || (extreme && decimals === undefined)) {
    const [mantissa, power] = size.toExponential(decimals ?? 9).split("e");
    const kept = Number(Number(mantissa).toPrecision(detail === "mark" ? 3 : 10));
    return size ? `${decimals === undefined ? kept : mantissa}e${Number(power)}` : "0";
  }
  const fits = !style && detail !== "exact" && Math.max(size, scale) >= 1e4;
  if (size >= 1000 && (style === "short" || (fits && decimals === undefined))) {
    const power = Math.min(Math.floor(Math.log10(size * 1.0005) / 3), 4);
    const text = plain(size / 1000 ** power, decimals, detail === "tick" ? detail : "mark", 0);
    // Ticks that differ only in late digits read better in full.
    if (text.length <= 5 || style === "short") return text + " KMBT"[power];
  }
  return plain(size, decimals, detail, detail === "exact" ? 2 : 0);
}

function plain(size: number, decimals: number | undefined, detail: Detail, least: number): string {
  if (size >= 1e21) return String(size);
  if (decimals !== undefined) return grouped(size.toFixed(decimals));
  if (Number.isInteger(size)) return grouped(size.toFixed(0));
  const significant = { exact: 6, mark: 3, tick: 14 }[detail];
  const places = Math.max(significant - 1 - Math.floor(Math.log10(size)), size < 100 ? least : 0);
  const kept = detail === "exact" ? Math.max(places, least) : places;
  return grouped(
    size
      .toFixed(Math.min(kept, 20))
      .replace(/(\.\d*?)0+$/, "$1")
      .replace(/\.$/, ""),
  );
}

function grouped(number: string): string {
  return number.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

export function parseTime(text: string): number {
  const [time, fraction = "0"] = text.split(".");
  const whole = Date.parse(time.includes("T") ? `${time}Z` : time);
  return whole + Number(`0.${fraction}`) * 1000;
}

export function formatTime(ms: number, grain: string): string {
  const date = new Date(Math.floor(ms));
  if (Number.isNaN(date.getTime())) return "–";
  const iso = date.toISOString().slice(0, -1).replace("T", " ");
  const micro = Math.round((ms - Math.floor(ms)) * 1000) % 1000;
  if (grain === "quarter") return `${iso.slice(0, 4)} Q${Math.floor(date.getUTCMonth() / 3) + 1}`;
  const length = { year: 4, month: 7, week: 10, day: 10, hour: 16 }[grain];
  if (length) return iso.slice(0, length);
  return micro ? iso + String(micro).padStart(3, "0") : iso.replace(/(:00)?\.000$/, "");
}

/** A tick is named by the largest period that it starts, or by its day among other days. */
export function timeTick(ms: number, language = "en", inDays = false): string {
  const date = new Date(ms);
  const [month, day] = [date.getUTCMonth(), date.getUTCDate()];
  const clock = formatTime(ms, "instant").slice(11);
  if (clock !== "00:00") return clock;
  const isEnglish = language === "en";
  if (inDays || day > 1) return isEnglish ? `${MONTHS[month]} ${day}` : `${month + 1}月${day}日`;
  if (month === 0) return String(date.getUTCFullYear());
  return isEnglish ? MONTHS[month] : `${month + 1}月`;
}
