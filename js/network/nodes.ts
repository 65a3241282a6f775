/** Discs with borders, and the rings of a selection. */
import { type Brush, css } from "./brush";
import { FADED } from "./scene";

/** A square this small looks like a disc, and is much quicker to draw. */
const SPECK_PIXELS = 3;

/** Draws the last of `nodes` first, so that the first ends up on top. */
export function drawNodes(brush: Brush, nodes: ArrayLike<number>, fade = true): void {
  const { context, scene, camera, theme } = brush;
  const { points, nodeScale } = camera;
  const speck = SPECK_PIXELS / devicePixelRatio;
  let [fill, stroke, faded] = [-1, -1, false];
  for (let at = nodes.length - 1; at >= 0; at--) {
    const node = nodes[at];
    const x = points[2 * node];
    const y = points[2 * node + 1];
    const size = scene.size(node) * nodeScale;
    if (!camera.sees(x, y, size)) continue;
    if (fill !== scene.color(node)) {
      fill = scene.color(node);
      context.fillStyle = css(fill, theme);
    }
    if (faded !== (fade && scene.mark(node) === FADED)) {
      faded = !faded;
      context.globalAlpha = faded ? 0.33 : 1;
    }
    const border = scene.borderWidth(node) * Math.min(nodeScale, 1.5);
    if (size <= speck && !border) {
      context.fillRect(x - size * 0.45, y - size * 0.45, size * 0.9, size * 0.9);
      continue;
    }
    context.beginPath();
    context.arc(x, y, size / 2, 0, 2 * Math.PI);
    context.fill();
    if (!border) continue;
    if (stroke !== scene.borderColor(node)) {
      stroke = scene.borderColor(node);
      context.strokeStyle = css(stroke, theme);
    }
    context.lineWidth = border;
    context.stroke();
  }
  context.globalAlpha = 1;
}

export function drawRings({ context, scene, camera, theme }: Brush, nodes: Set<number>): void {
  const many = nodes.size > 500;
  context.strokeStyle = theme.text;
  context.lineWidth = many ? 0.5 : 1.5;
  for (const node of nodes) {
    if (!scene.mark(node)) continue;
    const radius = (scene.size(node) * camera.nodeScale) / 2 + (many ? 0.5 : 2.5);
    context.beginPath();
    context.arc(camera.points[2 * node], camera.points[2 * node + 1], radius, 0, 2 * Math.PI);
    context.stroke();
  }
}
