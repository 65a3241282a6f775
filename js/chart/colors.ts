/** The option's colours, toned for the page that they are drawn on. */
import { color } from "echarts/core";
import type { Theme } from "../shell/stage";
import type { Hints, Json } from "./types";

const FORCED = {
  light: { text: "#1f2430", muted: "#5b6472", grid: "#e4e7ec", background: "#ffffff" },
  dark: { text: "#e6e8ec", muted: "#a3abb8", grid: "#363c46", background: "#16181d" },
};
/** What people mean by these names is calmer than what CSS means. */
const CALM = new Map([
  ["red", "#d92b2b"],
  ["green", "#2a9440"],
  ["blue", "#2063d6"],
  ["yellow", "#f0cc1a"],
  ["purple", "#8438a8"],
  ["pink", "#f287b3"],
  ["brown", "#8c5a33"],
]);
/** The kernel's ink and its grey for what is not highlighted. */
const ON_DARK = new Map([
  ["#4b5563", "#cfd4dc"],
  ["#b4bac2", "#59606b"],
]);

export function themeFor(hints: Hints, host: Theme): Theme {
  if (hints.theme === "auto") return host;
  return { ...host, ...FORCED[hints.theme], dark: hints.theme === "dark" };
}

export function mix(from: string, to: string, share: number): string {
  return color.parse(from) && color.parse(to) ? color.lerp(share, [from, to]) : from;
}

export function inkOn(fill: string): string {
  return color.lum(fill, 1) > 0.58 ? "#1f2430" : "#ffffff";
}

export function tone(given: string, theme: Theme): string {
  const calm = CALM.get(given) ?? given;
  if (!theme.dark) return calm;
  const lack = 0.42 - color.lum(calm, 1);
  return ON_DARK.get(calm) ?? (lack > 0 ? mix(calm, "#ffffff", lack * 1.4) : calm);
}

/** On a dark page, what is near nothing must be dark too. */
export function toneRamp(stops: string[], theme: Theme): string[] {
  const calm = stops.map((stop) => CALM.get(stop) ?? stop);
  const isPale = (stop: string) => color.lum(stop, 1) > 0.86;
  const middle = calm.length >> 1;
  if (!theme.dark) return calm;
  const faint = mix(theme.background, "#ffffff", 0.1);
  if (isPale(calm[0])) {
    const strong = tone(calm[middle], theme);
    return [mix(faint, strong, 0.12), strong, mix(strong, "#ffffff", 0.65)];
  }
  if (calm.length < 5 || !isPale(calm[middle])) return calm;
  return [calm[1], calm[0], faint, calm[4], calm[3]];
}

/** Tone every `color` in a part of the option. */
export function toneAll(part: Json, theme: Theme): void {
  for (const [key, value] of Object.entries(part)) {
    if (key === "color" && typeof value === "string") part[key] = tone(value, theme);
    else if (key === "color" && Array.isArray(value)) part[key] = value.map((c) => tone(c, theme));
    else if (value && typeof value === "object" && key !== "hints") toneAll(value, theme);
  }
}
