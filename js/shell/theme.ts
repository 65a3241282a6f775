/** The host's colours, whichever host it is. */
import type { Theme } from "./stage";

const LIGHT = { text: "#1f2430", muted: "#5b6472", grid: "#e4e7ec", accent: "#1f63b8" };
const DARK = { text: "#e6e8ec", muted: "#a3abb8", grid: "#363c46", accent: "#7ab4f5" };

function channels(color: string): number[] {
  return (color.match(/[\d.]+/g) ?? []).map(Number);
}

/** The first opaque background behind the element. */
function backgroundOf(element: Element | null): string | undefined {
  if (!element) return undefined;
  const color = getComputedStyle(element).backgroundColor;
  const parent = element.parentElement ?? (element.getRootNode() as ShadowRoot).host;
  return (channels(color)[3] ?? 1) > 0.9 ? color : backgroundOf(parent ?? null);
}

/** Read the theme behind `root`, and set it there as CSS variables. */
export function applyTheme(root: HTMLElement): Theme {
  const style = getComputedStyle(root);
  const background = backgroundOf(root) ?? "rgb(255, 255, 255)";
  const [red, green, blue] = channels(background);
  const dark = 0.299 * red + 0.587 * green + 0.114 * blue < 128;
  const colors = dark ? DARK : LIGHT;
  for (const [name, color] of Object.entries(colors)) root.style.setProperty(`--nv-${name}`, color);
  root.classList.toggle("nv-dark", dark);
  return { ...colors, dark, background, font: style.fontFamily };
}

/** Hosts mark a change of theme on the page's outer elements, or follow the system's. */
export function watchTheme(changed: () => void, signal: AbortSignal): void {
  const observer = new MutationObserver(changed);
  for (const outer of [document.documentElement, document.body]) {
    observer.observe(outer, { attributes: true });
  }
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", changed, { signal });
  // JupyterLab swaps a style sheet, which arrives after the mark.
  document.addEventListener("load", changed, { capture: true, signal });
  signal.addEventListener("abort", () => observer.disconnect());
}
