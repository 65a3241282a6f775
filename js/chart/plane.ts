/** Between pixels and the values on a drawn chart's axes. */
import type { EChartsType } from "echarts/core";
import type { Json, Ranges, Side } from "./types";

export type Point = Record<Side, number>;
export type Area = Record<Side, [number, number]>;

/** A brush that ends this many pixels from the middle of a point still touches it. */
const NEAR = 3;

/** One panel of a chart. */
export class Plane {
  constructor(
    private chart: EChartsType,
    readonly panel: number,
  ) {}

  static at(chart: EChartsType, panels: number, { x, y }: Point): Plane | undefined {
    for (let gridIndex = 0; gridIndex < panels; gridIndex++) {
      if (chart.containPixel({ gridIndex }, [x, y])) return new Plane(chart, gridIndex);
    }
  }

  /** ECharts shrinks a grid to fit its labels, and only its model knows by how much. */
  get area(): Area {
    const { x, y, width, height } = this.model("grid").coordinateSystem.getRect();
    return { x: [x, x + width], y: [y, y + height] };
  }

  /** On a category axis, the values are the indexes of the bands that the pixels touch. */
  ranges(area: Area, sides: Side[]): Ranges {
    const entries = sides.map((side) => {
      const [low, high] = area[side];
      const inset = this.band(side) ? 0.5 : 0;
      const ends = [low + inset, high - inset].map(
        (pixel) => this.chart.convertFromPixel(this.finder(side), pixel) as number,
      );
      return [side, ends.sort((a, b) => a - b)];
    });
    return Object.fromEntries(entries);
  }

  /**
   * The ranges of the marks within an area, or nothing if it holds none. On a category axis, a
   * mark reaches `reach` of a band to each side of its middle.
   */
  covered(area: Area, sides: Side[], reach: number): Ranges | undefined {
    const ranges = this.ranges(area, sides);
    for (const side of sides.filter((side) => this.band(side))) {
      const [first, last] = ranges[side] ?? [0, 0];
      const [low, high] = area[side];
      const isInside = (at: number) => {
        const middle = this.chart.convertToPixel(this.finder(side), at);
        return Math.max(low - middle, middle - high) <= reach * this.band(side) + NEAR;
      };
      const inside = Array.from({ length: last - first + 1 }, (_, n) => first + n).filter(isInside);
      if (!inside.length) return;
      ranges[side] = [inside[0], inside[inside.length - 1]];
    }
    return ranges;
  }

  /** Where these ranges lie, within the panel. */
  areaOf(ranges: Ranges): Area {
    const { area } = this;
    const along = (side: Side): [number, number] => {
      const ends = ranges[side]?.map((end) => this.chart.convertToPixel(this.finder(side), end));
      if (!ends) return area[side];
      const half = this.band(side) / 2;
      return [
        Math.max(Math.min(...ends) - half, area[side][0]),
        Math.min(Math.max(...ends) + half, area[side][1]),
      ];
    };
    return { x: along("x"), y: along("y") };
  }

  private band(side: Side): number {
    const { axis } = this.model(`${side}Axis`);
    return axis.type === "category" ? axis.getBandWidth() : 0;
  }

  private finder(side: Side): Json {
    return { [`${side}AxisIndex`]: this.panel };
  }

  private model(type: string): Json {
    return (this.chart as Json).getModel().getComponent(type, this.panel);
  }
}
