/** The pointer, the wheel and the keyboard, as what they ask of a plot. */
import type { Area, Plane, Point } from "./plane";
import type { Plot } from "./plot";

/** A press that moves less than this is a click. */
const DRAG = 5;
const ZOOM_STEP = 0.7;

export function listen(element: HTMLElement, plot: Plot, signal: AbortSignal): void {
  let press: { from: Point; last: Point; plane: Plane; pans: boolean; moved: boolean } | undefined;
  let dragged = false;
  const pointOf = ({ clientX, clientY }: MouseEvent): Point => {
    const { left, top } = element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const on = <K extends keyof HTMLElementEventMap>(
    type: K,
    handle: (event: HTMLElementEventMap[K]) => void,
  ) => element.addEventListener(type, handle, { signal, capture: true, passive: false });

  on("pointerdown", (event) => {
    const from = pointOf(event);
    const plane = event.button || event.pointerType === "touch" ? undefined : plot.planeAt(from);
    press = plane && { from, last: from, plane, pans: event.shiftKey, moved: false };
    dragged = false;
  });
  on("pointermove", (event) => {
    if (!press || !event.buttons) return;
    const to = pointOf(event);
    const { from, last, plane } = press;
    if (!press.moved && Math.hypot(to.x - from.x, to.y - from.y) < DRAG) return;
    element.setPointerCapture(event.pointerId);
    Object.assign(press, { moved: true, last: to });
    if (!press.pans) plot.brush(plane, between(from, to, plane.area), false);
    else plot.move(plane, (side, pixel) => pixel + last[side] - to[side]);
  });
  on("pointerup", (event) => {
    if (press?.moved && !press.pans) {
      plot.brush(press.plane, between(press.from, pointOf(event), press.plane.area), true);
    }
    dragged = Boolean(press?.moved);
    press = undefined;
  });
  on("click", (event) => dragged && event.stopPropagation());
  on("dblclick", () => plot.zoomTo({}));
  // A plain wheel scrolls the page. A pinch on a trackpad arrives as Ctrl and the wheel.
  on("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return event.stopPropagation();
    const centre = pointOf(event);
    const plane = plot.planeAt(centre);
    if (!plane || !plot.canZoom) return;
    event.preventDefault();
    const factor = Math.exp(Math.max(-0.4, Math.min(0.4, event.deltaY / 100)));
    plot.move(plane, (side, pixel) => centre[side] + (pixel - centre[side]) * factor);
  });
  on("keydown", (event) => {
    const action = event.ctrlKey || event.metaKey ? undefined : keys(plot)[event.key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
}

function keys(plot: Plot): Record<string, () => void> {
  return {
    ArrowLeft: () => plot.step(0, -1),
    ArrowRight: () => plot.step(0, 1),
    ArrowUp: () => plot.step(-1, 0),
    ArrowDown: () => plot.step(1, 0),
    " ": () => plot.pickPointed(),
    Enter: () => plot.pickPointed(),
    Escape: () => plot.clear(),
    "+": () => plot.scale(ZOOM_STEP),
    "=": () => plot.scale(ZOOM_STEP),
    "-": () => plot.scale(1 / ZOOM_STEP),
    "0": () => plot.zoomTo({}),
  };
}

function between(from: Point, to: Point, within: Area): Area {
  const along = (side: "x" | "y"): [number, number] => [
    Math.max(Math.min(from[side], to[side]), within[side][0]),
    Math.min(Math.max(from[side], to[side]), within[side][1]),
  ];
  return { x: along("x"), y: along("y") };
}
