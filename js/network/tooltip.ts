/** A node's attributes, metrics and neighbours. */
import { fill, h } from "../shell/dom";
import type { Host } from "../shell/stage";
import type { Camera } from "./camera";
import type { Scene } from "./scene";

type Table = [name: string, values: ArrayLike<string | number>][];
type Row = [name: string, text: string];

const NAMED_NEIGHBOURS = 5;
/** The kernel is asked only about a node on which the pointer rests. */
const REST_MS = 150;

export class Tooltip {
  readonly element = h("div", { className: "nv-node-tip", role: "status", hidden: true });
  private node: number | undefined;
  private timer = 0;

  constructor(
    private host: Host,
    private scene: Scene,
    private camera: Camera,
  ) {}

  show(node: number | undefined): void {
    const { host, scene } = this;
    clearTimeout(this.timer);
    this.node = node;
    this.element.hidden = node === undefined;
    if (node === undefined) return;
    const table = [...host.part<Table>("attributes"), ...host.part<Table>("metrics")];
    this.write(
      node,
      table.map(([name, values]) => [name, text(values[node])]),
    );
    if (!scene.settings.partial) return;
    this.timer = setTimeout(async () => {
      const rows = await host.request?.<Row[]>("describe", { node }).catch(() => undefined);
      if (rows && this.node === node) this.write(node, rows);
    }, REST_MS);
  }

  private write(node: number, rows: Row[]): void {
    const { scene, element } = this;
    const { nodes } = scene.around(node);
    const named = [...scene.ranked.filter((other) => nodes.has(other)).slice(0, NAMED_NEIGHBOURS)];
    const names = named.map((other) => scene.labels[other]).join(", ");
    const more = nodes.size > named.length ? ", …" : "";
    const word = this.host.part<Record<string, string>>("words").neighbours;
    const all = [...rows, [`${word} (${nodes.size})`, names + more || "–"]];
    const cells = all.flatMap(([name, value]) =>
      value ? [h("dt", {}, name), h("dd", {}, value)] : [],
    );
    fill(element, h("b", {}, scene.labels[node]), h("dl", {}, ...cells));
    this.place(node);
  }

  /** In the far corner, where it hides none of the node's near neighbours. */
  private place(node: number): void {
    const { points, width, height } = this.camera;
    const [left, high] = [points[2 * node] > width / 2, points[2 * node + 1] > height / 2];
    Object.assign(this.element.style, {
      left: left ? "4px" : "",
      right: left ? "" : "4px",
      top: high ? "38px" : "",
      bottom: high ? "" : "4px",
    });
  }
}

function text(value: string | number): string {
  if (typeof value === "string") return value;
  if (Number.isNaN(value)) return "";
  return Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(5)));
}
