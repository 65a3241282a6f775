/** Where the layout stands on the stage: fitted to it, then panned and zoomed by the user. */
import { type Selection, select } from "d3-selection";
import { type ZoomTransform, zoom, zoomIdentity } from "d3-zoom";
import type { Scene } from "./scene";

/** Below this width, nodes shrink with the stage. */
const FULL_WIDTH = 720;
const TOOLBAR = 30;

/** The part of the layout that a stage shows. */
export interface Viewport {
  middle: [number, number];
  width: number;
  height: number;
}

export class Camera {
  width = 0;
  height = 0;
  transform: ZoomTransform = zoomIdentity;
  /** The screen x and y of each node, as of the last `project`. */
  points = new Float32Array();
  private middle = [0, 0];
  private span = [2, 2];
  private margin = 0;
  private behavior = zoom<HTMLElement, unknown>().scaleExtent([0.2, 2000]);
  private surface: Selection<HTMLElement, unknown, null, undefined>;

  constructor(surface: HTMLElement, accepts: (event: MouseEvent) => boolean, moved: () => void) {
    this.behavior
      .filter(accepts)
      .clickDistance(3)
      // A pinch on a touchpad arrives as many small steps, and a wheel as few large ones.
      .wheelDelta(({ deltaY, deltaMode }) => clamp(-deltaY * (deltaMode ? 0.1 : 0.01), -0.4, 0.4))
      .on("zoom", ({ transform }) => {
        this.transform = transform;
        moved();
      });
    this.surface = select(surface).call(this.behavior).on("dblclick.zoom", null);
  }

  get isHome(): boolean {
    const { k, x, y } = this.transform;
    return k === 1 && x === 0 && y === 0;
  }

  /** Nodes grow more slowly than the layout, so zooming in parts them. */
  get nodeScale(): number {
    return Math.min(1, (this.width / FULL_WIDTH) ** 0.8) * Math.min(this.transform.k ** 0.4, 5);
  }

  /** Pixels for one unit of the layout. */
  get scale(): number {
    const across = (this.width - 2 * this.margin - this.width / 12) / this.span[0];
    const down = (this.height - 2 * this.margin - TOOLBAR) / this.span[1];
    return Math.max(Math.min(across, down), 1e-6) * this.transform.k;
  }

  /** The screen point of the layout's origin. */
  private get origin(): [number, number] {
    const [x, y] = this.transform.apply([this.width / 2, (this.height + TOOLBAR) / 2]);
    return [x - this.middle[0] * this.scale, y + this.middle[1] * this.scale];
  }

  get viewport(): Viewport {
    const [x, y] = this.unproject(Float32Array.of(this.width / 2, this.height / 2));
    return { middle: [x, y], width: this.width / this.scale, height: this.height / this.scale };
  }

  /** Show what another camera shows, on a stage of the same shape. */
  lookAt({ middle, width }: Viewport): void {
    const zoomed = this.transform.scale(this.width / width / this.scale);
    this.transform = zoomed;
    const { origin, scale } = this;
    const [x, y] = [origin[0] + middle[0] * scale, origin[1] - middle[1] * scale];
    const [right, down] = [this.width / 2 - x, this.height / 2 - y];
    this.transform = zoomed.translate(right / zoomed.k, down / zoomed.k);
  }

  /** Frame the visible nodes at these positions. */
  fit(scene: Scene, positions: Float32Array): void {
    for (const axis of [0, 1]) {
      let [low, high] = scene.ranked.length ? [Infinity, -Infinity] : [0, 0];
      for (const node of scene.ranked) {
        low = Math.min(low, positions[2 * node + axis]);
        high = Math.max(high, positions[2 * node + axis]);
      }
      this.middle[axis] = (low + high) / 2;
      this.span[axis] = Math.max(high - low, 1e-4);
    }
    // A handful of nodes would look lost in the corners.
    this.margin = 20 + this.height * 0.3 * Math.max(0, 1 - scene.ranked.length / 12) ** 2;
    this.behavior.transform(this.surface, zoomIdentity);
  }

  project(positions: Float32Array): void {
    if (this.points.length !== positions.length) this.points = new Float32Array(positions.length);
    const { points, scale, origin } = this;
    for (let at = 0; at < positions.length; at += 2) {
      points[at] = origin[0] + positions[at] * scale;
      points[at + 1] = origin[1] - positions[at + 1] * scale;
    }
  }

  /** The positions that would be drawn at these screen points. */
  unproject(points: Float32Array): Float32Array {
    const { scale, origin } = this;
    return points.map((value, at) => (at % 2 ? origin[1] - value : value - origin[0]) / scale);
  }

  sees(x: number, y: number, margin = 0): boolean {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }

  zoomBy(factor: number): void {
    this.behavior.scaleBy(this.surface, factor);
  }

  panBy(x: number, y: number): void {
    this.behavior.translateBy(this.surface, x / this.transform.k, y / this.transform.k);
  }

  centerOn(node: number, leastZoom: number): void {
    const point = this.transform.invert([this.points[2 * node], this.points[2 * node + 1]]);
    const centered = zoomIdentity
      .translate(this.width / 2, this.height / 2)
      .scale(Math.max(leastZoom, this.transform.k))
      .translate(-point[0], -point[1]);
    this.behavior.transform(this.surface, centered);
  }
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}
