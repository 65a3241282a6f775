/** Hover, click, drag and lasso. Panning and zooming are the camera's. */
import type { Camera } from "./camera";
import type { Painter } from "./painter";
import type { Scene } from "./scene";

type Point = [number, number];

/** What the pointer and the keyboard act on. */
export interface Controls {
  surface: HTMLElement;
  scene: Scene;
  camera: Camera;
  painter: Painter;
  point(node: number | undefined): void;
  select(nodes: number[], add: boolean): void;
  /** These nodes were moved, and have come to rest. */
  drop(nodes: number[]): void;
}

/** Pixels that a press may wander and still be a click; also how near counts as on a node. */
const SLACK = 4;

export class Pointer {
  lassoing = false;
  /** The user clicked the drawing and has not left it, so the wheel is meant for it. */
  private engaged = false;
  private held: { node: number | undefined; from: Point; last: Point; moved: boolean } | undefined;

  constructor(
    private controls: Controls,
    private hint: () => void,
  ) {
    const { surface } = controls;
    surface.onpointerdown = (event) => this.down(event);
    surface.onpointermove = (event) => this.move(event);
    surface.onpointerup = surface.onpointercancel = (event) => this.up(event);
    surface.onpointerleave = ({ pointerType }) => {
      if (pointerType === "touch") return;
      this.engage(false);
      controls.point(undefined);
    };
    surface.addEventListener("blur", () => this.engage(false));
  }

  /** Whether the camera may have this gesture. If not, a wheel or a finger scrolls the page. */
  leaves(event: MouseEvent | TouchEvent): boolean {
    if (event.type === "wheel") {
      const meant = this.engaged || event.ctrlKey || event.metaKey;
      if (!meant) this.hint();
      return meant;
    }
    if ("touches" in event) return event.touches.length > 1 || (this.engaged && this.isFree);
    return !event.button && this.isFree;
  }

  private get isFree(): boolean {
    return this.held?.node === undefined && !this.controls.painter.lasso.length;
  }

  private engage(engaged: boolean): void {
    this.engaged = engaged;
    this.controls.surface.classList.toggle("nv-engaged", engaged);
  }

  private down(event: PointerEvent): void {
    if (event.button || !event.isPrimary) return;
    const { surface, painter } = this.controls;
    const from = this.at(event);
    const node = this.lassoing ? undefined : this.nodeAt(from);
    if (event.pointerType !== "touch") this.engage(true);
    this.held = { node, from, last: from, moved: false };
    if (this.lassoing || (event.shiftKey && node === undefined)) painter.lasso = [from];
    surface.focus({ preventScroll: true });
    surface.setPointerCapture(event.pointerId);
  }

  private move(event: PointerEvent): void {
    const { surface, painter, point } = this.controls;
    const [to, held] = [this.at(event), this.held];
    if (!held) {
      const node = this.nodeAt(to);
      surface.classList.toggle("nv-on-node", node !== undefined);
      if (node !== painter.focus) point(node);
      return;
    }
    held.moved ||= Math.hypot(to[0] - held.from[0], to[1] - held.from[1]) > SLACK;
    if (!held.moved || !event.isPrimary) return;
    if (painter.lasso.length) {
      painter.lasso.push(to);
      painter.drawPointed();
    } else if (held.node !== undefined) {
      shift(this.controls, this.carried(held.node), to[0] - held.last[0], to[1] - held.last[1]);
    }
    held.last = to;
  }

  private up(event: PointerEvent): void {
    const { scene, camera, painter, select, drop, point } = this.controls;
    const [held, outline] = [this.held, painter.lasso];
    if (!held) return;
    this.held = undefined;
    painter.lasso = [];
    const add = event.ctrlKey || event.metaKey;
    if (held.moved && outline.length) {
      const { points } = camera;
      const inside = (node: number) => encloses(outline, points[2 * node], points[2 * node + 1]);
      select([...scene.ranked.filter(inside)], add);
    } else if (held.moved) {
      if (held.node !== undefined) drop(this.carried(held.node));
    } else if (event.type === "pointerup") {
      const node = this.nodeAt(held.from);
      this.engage(true);
      point(node);
      select(node === undefined ? [] : [node], add || event.shiftKey);
    }
  }

  /** A selected node brings the rest of the selection along. */
  private carried(node: number): number[] {
    const { selected } = this.controls.scene;
    return selected.has(node) ? [...selected] : [node];
  }

  private at({ clientX, clientY }: PointerEvent): Point {
    const { left, top } = this.controls.surface.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** The topmost node under a point, or else the nearest within reach. */
  private nodeAt([x, y]: Point): number | undefined {
    const { scene, camera } = this.controls;
    const { points, nodeScale } = camera;
    let nearest: number | undefined;
    // In a crowd, some room must be left to pan by.
    let least = scene.ranked.length > 2000 ? 1 : SLACK;
    for (const node of scene.ranked) {
      const distance = Math.sqrt((points[2 * node] - x) ** 2 + (points[2 * node + 1] - y) ** 2);
      const gap = distance - (scene.size(node) * nodeScale) / 2;
      if (gap <= 0) return node;
      if (gap < least) [nearest, least] = [node, gap];
    }
    return nearest;
  }
}

/** Move nodes by so many pixels. */
export function shift({ scene, camera, painter }: Controls, nodes: number[], x: number, y: number) {
  for (const node of nodes) {
    scene.positions[2 * node] += x / camera.scale;
    scene.positions[2 * node + 1] -= y / camera.scale;
  }
  painter.follow();
}

function encloses(outline: Point[], x: number, y: number): boolean {
  let inside = false;
  let last = outline[outline.length - 1];
  for (const next of outline) {
    if (next[1] > y !== last[1] > y) {
      const crossing = last[0] + ((y - last[1]) * (next[0] - last[0])) / (next[1] - last[1]);
      if (x < crossing) inside = !inside;
    }
    last = next;
  }
  return inside;
}
