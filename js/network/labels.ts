/** Labels that never overlap: the most prominent nodes choose their places first. */
import type { Box, Brush } from "./brush";
import { control } from "./edges";
import { FADED, LIT } from "./scene";

const CELL = 3;
const LONGEST = 28;
/** Up to this many nodes in sight, labels keep clear of nodes as well as of each other. */
const SPARSE = 400;
const MOST_TRIED = 1500;
const [NODE, LABEL] = [1, 2];

/** Which parts of the stage are taken. */
class Room {
  private columns: number;
  private cells: Uint8Array;

  constructor(
    private width: number,
    private height: number,
  ) {
    this.columns = Math.ceil(width / CELL) + 1;
    this.cells = new Uint8Array(this.columns * (Math.ceil(height / CELL) + 1));
  }

  /** The share of a box that nodes cover; Infinity if it meets a label or leaves the stage. */
  cost(box: Box): number {
    const [left, top, width, height] = box;
    if (left < 0 || top < 0 || left + width > this.width || top + height > this.height) {
      return Infinity;
    }
    let covered = 0;
    for (const row of this.rows(box)) {
      for (const cell of row) covered += cell === LABEL ? Infinity : cell;
    }
    return (covered * CELL * CELL) / (width * height);
  }

  take(box: Box, by: number): void {
    for (const row of this.rows(box)) row.fill(by);
  }

  private *rows([left, top, width, height]: Box): Iterable<Uint8Array> {
    const first = Math.max(Math.floor(left / CELL), 0);
    const last = Math.min(Math.ceil((left + width) / CELL), this.columns);
    for (let row = Math.max(Math.floor(top / CELL), 0); row * CELL < top + height; row++) {
      yield this.cells.subarray(row * this.columns + first, row * this.columns + Math.max(last, 0));
    }
  }
}

/** With `all`, every one of these nodes gets a label if there is room, faded or not. */
export function drawLabels(brush: Brush, nodes: Iterable<number>, all = false): void {
  const { context, scene, camera, theme } = brush;
  const { points, nodeScale } = camera;
  const room = new Room(camera.width, camera.height);
  const seen = [...nodes].filter((node) => camera.sees(points[2 * node], points[2 * node + 1]));
  for (const node of seen.slice(0, SPARSE)) {
    const side = scene.size(node) * nodeScale * 0.8;
    room.take([points[2 * node] - side / 2, points[2 * node + 1] - side / 2, side, side], NODE);
  }
  for (const box of brush.reserved) room.take(box, LABEL);
  const eager = all || scene.settings.labels === "all";
  const area = camera.width * camera.height;
  let spare = eager || seen.length <= 120 ? Infinity : area / (seen.length > 1000 ? 45e3 : 22e3);
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineJoin = "round";
  context.lineWidth = 3;
  context.strokeStyle = theme.background;
  const wanted = all ? seen : seen.filter(scene.labelled);
  const tried = wanted.slice(0, MOST_TRIED);
  // In a crowd, a node that only ties with many others has no claim to a label.
  const usual = scene.standing(tried[Math.min(100, tried.length - 1)]);
  const notable = scene.standing(tried[Math.min(6, Math.floor(tried.length / 6))]);
  for (const [place, node] of tried.entries()) {
    const lit = scene.mark(node) === LIT && place < 60;
    const faded = !all && scene.mark(node) === FADED;
    const unclaimed = spare <= 0 || (spare < Infinity && scene.standing(node) <= usual);
    if ((unclaimed && !lit) || (faded && !eager && seen.length > 40)) break;
    context.globalAlpha = faded ? 0.45 : 1;
    const bold = lit || (seen.length <= 1000 && scene.standing(node) > notable);
    if (label(brush, room, node, bold, eager || bold || seen.length > SPARSE)) spare--;
  }
  context.globalAlpha = 1;
  if (!all && scene.settings.labels !== "none") labelEdges(brush, room);
}

function label(brush: Brush, room: Room, node: number, bold: boolean, pushy: boolean): boolean {
  const { context, scene, camera, theme } = brush;
  const text = shortened(scene.labels[node]);
  if (!text) return false;
  const [x, y] = [camera.points[2 * node], camera.points[2 * node + 1]];
  const radius = (scene.size(node) * camera.nodeScale) / 2;
  const height = ((bold ? 12 : 11) - Number(camera.width < 500)) * scene.settings.letters;
  context.font = `${bold ? 600 : 400} ${height}px ${theme.font}`;
  const width = context.measureText(text).width;
  const within: Box = [x - width / 2, y - height / 2, width, height];
  if (Math.hypot(width, height * 0.7) < 2 * radius - 1 && room.cost(within) < Infinity) {
    room.take(within, LABEL);
    context.fillStyle = scene.mark(node) === FADED ? theme.text : inkOn(scene.color(node));
    context.fillText(text, x, y + 0.5);
    return true;
  }
  const gap = radius + 3;
  // The outer side comes first, since fewer edges run there.
  const sides = x < camera.width / 2 ? [x - gap - width, x + gap] : [x + gap, x - gap - width];
  const corners = [
    ...sides.map((left) => [left, y - height / 2]),
    [x - width / 2, y - gap - height],
    [x - width / 2, y + gap],
  ];
  const boxes = corners.map(([left, top]): Box => [left, top, width, height]);
  const costs = boxes.map((box) => Math.ceil(room.cost(box) * 12 - 0.5));
  const least = Math.min(...costs);
  if (least > (pushy ? 100 : 1)) return false;
  context.fillStyle = theme.text;
  write(context, room, text, boxes[costs.indexOf(least)]);
  return true;
}

function labelEdges(brush: Brush, room: Room): void {
  const { context, scene, camera, theme } = brush;
  const { sources, targets } = scene.links;
  context.font = `10px ${theme.font}`;
  context.fillStyle = theme.muted;
  for (const [edge, whole] of scene.edgeLabels.entries()) {
    if (!whole || scene.edgeMark(edge) <= FADED) continue;
    const [x, y] = control(brush, edge).map((bend, axis) => {
      const ends =
        camera.points[2 * sources[edge] + axis] + camera.points[2 * targets[edge] + axis];
      return bend / 2 + ends / 4;
    });
    const text = shortened(whole);
    const { width } = context.measureText(text);
    const box: Box = [x - width / 2, y - 5, width, 10];
    if (!room.cost(box)) write(context, room, text, box);
  }
}

function write(context: CanvasRenderingContext2D, room: Room, text: string, box: Box): void {
  const [left, top, width, height] = box;
  room.take([left - 2, top, width + 4, height], LABEL);
  context.strokeText(text, left + width / 2, top + height / 2 + 0.5);
  context.fillText(text, left + width / 2, top + height / 2 + 0.5);
}

function shortened(text: string): string {
  const letters = [...text.slice(0, 2 * LONGEST + 2)];
  return letters.length > LONGEST
    ? `${letters
        .slice(0, LONGEST - 1)
        .join("")
        .trimEnd()}…`
    : text;
}

function inkOn(color: number): string {
  const light = 0.3 * (color >> 16) + 0.59 * ((color >> 8) & 255) + 0.11 * (color & 255);
  return light > 145 ? "#16191d" : "#ffffff";
}
