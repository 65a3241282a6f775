/** The option as the kernel sends it. nl2viz_widget/charts/option/ writes the hints. */

// biome-ignore lint/suspicious/noExplicitAny: ECharts' option is an open tree, and users add to it
export type Json = Record<string, any>;
export type Cell = number | string | null;
export type Arrays = Record<string, ArrayLike<number>>;
export type Side = "x" | "y";
export type Ranges = Partial<Record<Side, [number, number]>>;

export interface Format {
  style?: "short" | "full" | "percent" | "scientific" | "bare";
  decimals?: number;
  prefix?: string;
  suffix?: string;
  /** The period that each value starts, or "instant". */
  time?: string;
}

/** One line of a tooltip: a dimension of the dataset, its name and its format. */
export interface Tip {
  at: number;
  name: string;
  format?: Format;
}

export interface Hints {
  kind: string;
  theme: "auto" | "light" | "dark";
  legend: "auto" | "top" | "bottom" | "left" | "right" | "none";
  /** Null shows values where they fit. */
  labels?: boolean | null;
  horizontal: boolean;
  brush: Side[];
  zoom?: Side[];
  /** The kernel holds more detail than it sent. */
  reduced?: boolean;
  /** These change when the rows do, when the marks move, and when the axes show something else. */
  query?: number;
  marks?: number;
  axes: unknown;
  language?: string;
  words?: Record<"zoomIn" | "resetZoom" | "clear" | "help", string>;
  raw?: Json;
  /** How many rows the picture of a table may have. */
  picturedRows?: number;
  cards?: { name: string; text: string }[];
  columns?: (Format | null)[];
}

export interface Box {
  left: number;
  top: number;
  width: number;
}

export function all(components: Json | Json[] | undefined): Json[] {
  return components ? [components].flat() : [];
}
