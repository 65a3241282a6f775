/** The view's parts, in the form that drawing and pointing need. */
import type { Host } from "../shell/stage";

export const [HIDDEN, FADED, PLAIN, LIT] = [0, 1, 2, 3];

export interface Settings {
  /** Changes with the layout, and not with a drag. */
  frame: number;
  title: string;
  /** Multiplies the height of labels. */
  letters: number;
  arrows: boolean;
  labels: "auto" | "all" | "none";
  description: string;
  /** The attributes were too many to send, so tooltips must ask for them. */
  partial: boolean;
}

interface Links {
  count: number;
  /** Some edges join the same two nodes. */
  curved: boolean;
  sources: Uint32Array;
  targets: Uint32Array;
}

type Values = Float32Array | Uint32Array | Uint8Array;
type Column = (index: number) => number;

export class Scene {
  /** x and y of each node, y upwards. Drags and animations write here. */
  positions: Float32Array;
  selected = new Set<number>();
  size!: Column;
  color!: Column;
  borderColor!: Column;
  borderWidth!: Column;
  mark!: Column;
  labelled!: Column;
  edgeWidth!: Column;
  edgeColor!: Column;
  edgeMark!: Column;
  /** The visible nodes, the most prominent first. */
  ranked!: Uint32Array;
  links!: Links;
  /** How far each edge curves aside, so that those between the same nodes can be told apart. */
  bends!: Float32Array;
  private degree!: Uint32Array;

  constructor(private host: Host) {
    this.positions = this.laidOut.slice();
    this.read();
  }

  get settings(): Settings {
    return this.host.part("scene");
  }

  get laidOut(): Float32Array {
    return this.host.part("positions");
  }

  get labels(): string[] {
    return this.host.part("labels");
  }

  get edgeLabels(): string[] {
    return this.host.part("edge_labels");
  }

  read(changed?: ReadonlySet<string>): void {
    this.size = this.column("node_size");
    this.color = this.column("node_color");
    this.borderColor = this.column("node_border_color");
    this.borderWidth = this.column("node_border_width");
    this.mark = this.column("node_marks");
    this.labelled = this.column("labelled");
    this.edgeWidth = this.column("edge_width");
    this.edgeColor = this.column("edge_color");
    this.edgeMark = this.column("edge_marks");
    if (this.links !== this.host.part("links")) this.readLinks();
    if (!changed || ["links", "node_size", "node_marks"].some((name) => changed.has(name)))
      this.rank();
  }

  /** The visible edges at a node, and the nodes at their other ends. */
  around(node: number): { edges: number[]; nodes: Set<number> } {
    const { sources, targets } = this.links;
    const found = { edges: [] as number[], nodes: new Set<number>() };
    for (let edge = 0; edge < sources.length; edge++) {
      if ((sources[edge] !== node && targets[edge] !== node) || !this.edgeMark(edge)) continue;
      found.edges.push(edge);
      found.nodes.add(sources[edge]).add(targets[edge]);
    }
    found.nodes.delete(node);
    return found;
  }

  /** What makes a node prominent: a highlight, then its size, then its edges. */
  standing(node: number): number {
    const size = Math.min(Math.round(this.size(node) * 16), 2 ** 16 - 1);
    return (this.mark(node) * 2 ** 16 + size) * 2 ** 12 + Math.min(this.degree[node], 2 ** 12 - 1);
  }

  /** One value stands for all. */
  private column(name: string): Column {
    const values = this.host.part<Values>(name);
    const [only] = values;
    return values.length === 1 ? () => only : (index) => values[index];
  }

  private readLinks(): void {
    this.links = this.host.part("links");
    const { count, sources, targets } = this.links;
    this.degree = new Uint32Array(count);
    for (let edge = 0; edge < sources.length; edge++) {
      this.degree[sources[edge]]++;
      this.degree[targets[edge]]++;
    }
    this.bends = this.links.curved ? bends(this.links) : new Float32Array(sources.length);
  }

  /** Sorting plain numbers is many times quicker than sorting with a function. */
  private rank(): void {
    const keys = new Float64Array(this.links.count);
    let visible = 0;
    for (let node = 0; node < keys.length; node++) {
      if (this.mark(node)) keys[visible++] = (this.standing(node) + 1) * 2 ** 20 - node - 1;
    }
    const sorted = keys.subarray(0, visible).sort().reverse();
    this.ranked = new Uint32Array(sorted.map((key) => 2 ** 20 - 1 - (key % 2 ** 20)));
  }
}

function bends({ count, sources, targets }: Links): Float32Array {
  const edges = sources.length;
  const pairs = new Float64Array(edges);
  for (let edge = 0; edge < edges; edge++) {
    const [a, b] = [sources[edge], targets[edge]];
    pairs[edge] = (Math.min(a, b) * count + Math.max(a, b)) * edges + edge;
  }
  pairs.sort();
  const result = new Float32Array(edges);
  for (let start = 0, end = 1; start < edges; start = end++) {
    const pair = Math.floor(pairs[start] / edges);
    while (end < edges && Math.floor(pairs[end] / edges) === pair) end++;
    const parallel = end - start;
    for (let place = 0; parallel > 1 && place < parallel; place++) {
      const edge = pairs[start + place] % edges;
      const aside = (place - (parallel - 1) / 2) * Math.min(0.22, 0.6 / parallel);
      result[edge] = sources[edge] < targets[edge] ? aside : -aside;
    }
  }
  return result;
}
