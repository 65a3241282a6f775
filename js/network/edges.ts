/** Lines, curves, self-loops and arrowheads. */
import { type Brush, css, EDGE } from "./brush";
import { clamp } from "./camera";
import { FADED, LIT } from "./scene";

/** More arrowheads than this would hide the network. They appear on zooming in. */
const MOST_ARROWS = 8000;

export interface EdgeStyle {
  opacity: number;
  arrows: boolean;
  /** Replaces the theme's own edge colour. */
  color?: string;
}

/** The edges that may cross the stage, faded ones first, and a style that suits so much ink. */
export function planEdges({ scene, camera }: Brush): [Uint32Array, EdgeStyle] {
  const { sources, targets } = scene.links;
  const { points, width, height } = camera;
  const found = new Uint32Array(sources.length);
  let [faded, others, ink] = [0, sources.length, 0];
  for (let edge = 0; edge < sources.length; edge++) {
    const mark = scene.edgeMark(edge);
    const [from, to] = [2 * sources[edge], 2 * targets[edge]];
    const left = Math.max(Math.min(points[from], points[to]), -40);
    const right = Math.min(Math.max(points[from], points[to]), width + 40);
    const top = Math.max(Math.min(points[from + 1], points[to + 1]), -40);
    const bottom = Math.min(Math.max(points[from + 1], points[to + 1]), height + 40);
    if (!mark || left > right || top > bottom) continue;
    found[mark === FADED ? faded++ : --others] = edge;
    ink += (right - left + bottom - top) * scene.edgeWidth(edge);
  }
  found.copyWithin(faded, others);
  const edges = found.subarray(0, faded + sources.length - others);
  const opacity = clamp(0.18 / (ink / (width * height)) ** 0.6, 0.03, 0.7);
  return [edges, { opacity, arrows: scene.settings.arrows && edges.length <= MOST_ARROWS }];
}

export function drawEdges(brush: Brush, edges: ArrayLike<number>, style: EdgeStyle): void {
  const { context, scene, camera, theme } = brush;
  const scale = Math.min(camera.nodeScale, 1.6);
  // Lines no wider than a pixel of the screen are many times quicker to draw.
  const thin = edges.length > 10_000 ? 1 / devicePixelRatio : Infinity;
  let [color, width, mark, waiting] = [-1, -1, -1, 0];
  for (let at = 0; at < edges.length; at++) {
    const edge = edges[at];
    const same = color === scene.edgeColor(edge) && width === scene.edgeWidth(edge);
    if (!same || mark !== scene.edgeMark(edge) || waiting > edges.length / 200) {
      if (waiting) context.stroke();
      [color, width, mark] = [scene.edgeColor(edge), scene.edgeWidth(edge), scene.edgeMark(edge)];
      const paint = (color === EDGE && style.color) || css(color, theme);
      context.strokeStyle = context.fillStyle = paint;
      context.lineWidth = width < 1 ? Math.min(width * scale, thin) : width * scale;
      context.globalAlpha = width ? opacityOf(mark, color, style) : 0;
      context.beginPath();
      waiting = 0;
    }
    trace(brush, edge, style.arrows);
    waiting++;
  }
  if (waiting) context.stroke();
  context.globalAlpha = 1;
}

function opacityOf(mark: number, color: number, { opacity, color: forced }: EdgeStyle): number {
  if (forced) return opacity;
  if (mark === FADED) return opacity * 0.45;
  if (mark === LIT) return color === EDGE ? Math.sqrt(opacity) : 1;
  return color === EDGE ? opacity : opacity ** 0.6;
}

/** The point that an edge's curve bends towards. */
export function control({ scene, camera }: Brush, edge: number): [number, number] {
  const { points } = camera;
  const [from, to] = [2 * scene.links.sources[edge], 2 * scene.links.targets[edge]];
  const [dx, dy] = [points[to] - points[from], points[to + 1] - points[from + 1]];
  const bend = scene.bends[edge];
  return [points[from] + dx / 2 - dy * bend, points[from + 1] + dy / 2 + dx * bend];
}

function trace(brush: Brush, edge: number, arrows: boolean): void {
  const { context, scene, camera } = brush;
  const { points } = camera;
  const from = scene.links.sources[edge];
  const to = scene.links.targets[edge];
  let x = points[2 * to];
  let y = points[2 * to + 1];
  if (from !== to && !arrows && !scene.bends[edge]) {
    context.moveTo(points[2 * from], points[2 * from + 1]);
    context.lineTo(x, y);
    return;
  }
  const radius = (scene.size(to) * camera.nodeScale) / 2;
  if (from === to) {
    const loop = (radius * 0.6 + 3) * (1 + scene.bends[edge]);
    context.moveTo(x + loop, y - radius - loop * 0.6);
    context.arc(x, y - radius - loop * 0.6, loop, 0, 2 * Math.PI);
    return;
  }
  const [bendX, bendY] = control(brush, edge);
  const reach = Math.hypot(x - bendX, y - bendY);
  const head = Math.min(clamp(radius, 4, 7) + 1.5 * context.lineWidth, reach);
  if (arrows && 2 * reach > radius + 4) {
    const [alongX, alongY] = [(x - bendX) / reach, (y - bendY) / reach];
    const tip = new Path2D();
    tip.moveTo(x - alongX * radius, y - alongY * radius);
    x -= alongX * (radius + head);
    y -= alongY * (radius + head);
    tip.lineTo(x - alongY * head * 0.38, y + alongX * head * 0.38);
    tip.lineTo(x + alongY * head * 0.38, y - alongX * head * 0.38);
    context.fill(tip);
  }
  context.moveTo(points[2 * from], points[2 * from + 1]);
  if (scene.bends[edge]) context.quadraticCurveTo(bendX, bendY, x, y);
  else context.lineTo(x, y);
}
