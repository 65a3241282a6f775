/** Which point of which line a click means. ECharts reports clicks only on symbols. */
import type { EChartsType } from "echarts/core";
import type { Point } from "./plane";
import type { Json } from "./types";

export interface LinePoint {
  seriesIndex: number;
  dataIndex: number;
  /** From the click to the line, in pixels. It is 0 inside a layer of a stack. */
  distance: number;
}

/** Where a line's points are drawn, stacked or not. Only ECharts' model knows. A gap is NaN. */
export function pixelsOf(chart: EChartsType, seriesIndex: number): Point[] {
  const series = (chart as Json).getModel().getSeriesByIndex(seriesIndex);
  const flat: ArrayLike<number> = series.getData().getLayout("points") ?? [];
  return Array.from({ length: flat.length / 2 }, (_, at) => ({
    x: flat[2 * at],
    y: flat[2 * at + 1],
  }));
}

/** Of these lines, the one that passes nearest to the click, and its nearer point there. */
export function nearestOnLines(
  chart: EChartsType,
  lines: [number, Json][],
  click: Point,
): LinePoint | undefined {
  let best: LinePoint | undefined;
  for (const [seriesIndex, { stack }] of lines) {
    const points = pixelsOf(chart, seriesIndex);
    for (const [at, from] of points.entries()) {
      const next = points[at + 1];
      const to = Number.isFinite(next?.x + next?.y) ? next : from;
      const dataIndex = at + Number(Math.abs(to.x - click.x) < Math.abs(from.x - click.x));
      // Layers come from the bottom up, so the first whose top is above the click holds it.
      if (stack && isUnder(click, from, to)) return { seriesIndex, dataIndex, distance: 0 };
      const distance = toSegment(click, from, to);
      if (distance < (best?.distance ?? Infinity)) best = { seriesIndex, dataIndex, distance };
    }
  }
  return best;
}

function isUnder({ x, y }: Point, from: Point, to: Point): boolean {
  const along = (x - from.x) / (to.x - from.x);
  return along >= 0 && along <= 1 && y >= from.y + along * (to.y - from.y) - 1;
}

function toSegment({ x, y }: Point, from: Point, to: Point): number {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const within = Math.max(0, Math.min(1, along));
  return Math.hypot(from.x + within * dx - x, from.y + within * dy - y);
}
