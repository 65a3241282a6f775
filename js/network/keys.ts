/** All that the pointer can do, from the keyboard. */
import { type Controls, shift } from "./pointer";

export const ZOOM_STEP = 1.5;
const PAN_PIXELS = 50;
const MOVE_PIXELS = 10;
const ARROWS: Record<string, [number, number]> = {
  arrowleft: [-1, 0],
  arrowright: [1, 0],
  arrowup: [0, -1],
  arrowdown: [0, 1],
};

export function listenToKeys(controls: Controls, fit: () => void): void {
  const { surface, scene, camera, painter, point, select, drop } = controls;
  let moved = false;

  const visit = (step: number) => {
    const { ranked } = scene;
    const place = painter.focus === undefined ? Math.min(-step, 0) : ranked.indexOf(painter.focus);
    const node = ranked.at((place + step) % ranked.length);
    if (node === undefined) return;
    if (!camera.sees(camera.points[2 * node], camera.points[2 * node + 1]))
      camera.centerOn(node, 0);
    point(node);
  };
  const actions: Record<string, () => void> = {
    "+": () => camera.zoomBy(ZOOM_STEP),
    "=": () => camera.zoomBy(ZOOM_STEP),
    "-": () => camera.zoomBy(1 / ZOOM_STEP),
    "0": fit,
    n: () => visit(1),
    p: () => visit(-1),
    enter: () => painter.focus !== undefined && select([painter.focus], true),
    escape: () => {
      point(undefined);
      select([], false);
    },
  };

  surface.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || !(key in ARROWS || key in actions))
      return;
    event.preventDefault();
    if (key in actions) return actions[key]();
    const [x, y] = ARROWS[key];
    if (!event.shiftKey) return camera.panBy(-x * PAN_PIXELS, -y * PAN_PIXELS);
    shift(controls, [...scene.selected], x * MOVE_PIXELS, y * MOVE_PIXELS);
    moved = scene.selected.size > 0;
  };
  surface.onkeyup = () => {
    if (moved) drop([...scene.selected]);
    moved = false;
  };
  surface.onblur = () => point(undefined);
}
