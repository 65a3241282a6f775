/** Three canvases, so that a change redraws only its own: edges, nodes, and what is pointed at. */
import { h } from "../shell/dom";
import type { Theme } from "../shell/stage";
import type { Box, Brush } from "./brush";
import type { Camera } from "./camera";
import { drawEdges, planEdges } from "./edges";
import { drawLabels } from "./labels";
import { drawNodes, drawRings } from "./nodes";
import type { Scene } from "./scene";

const EDGES_A_FRAME = 25_000;
/** With more marks than this, a gesture moves the last picture, and drawing waits for a pause. */
const HEAVY = 20_000;
const PAUSE_MS = 120;
const MORPH_MS = 600;

export class Painter {
  readonly canvases = [h("canvas"), h("canvas"), h("canvas")];
  /** The node whose neighbours stand out. */
  focus: number | undefined;
  lasso: [number, number][] = [];
  /** The camera as it was when the canvases were drawn. */
  private drawnAt;
  private frames = { edges: 0, redraw: 0, morph: 0 };
  private pause = 0;

  constructor(
    private scene: Scene,
    private camera: Camera,
    private surroundings: () => { theme: Theme; reserved: Box[] },
  ) {
    this.drawnAt = camera.transform;
  }

  get isHeavy(): boolean {
    return this.scene.links.count + this.scene.links.sources.length > HEAVY;
  }

  drawAll(labels = true): void {
    cancelAnimationFrame(this.frames.redraw);
    clearTimeout(this.pause);
    this.frames.redraw = 0;
    this.camera.project(this.scene.positions);
    this.drawnAt = this.camera.transform;
    for (const canvas of this.canvases) canvas.style.transform = "";
    this.drawEdges();
    this.drawNodes(labels);
  }

  drawNodes(labels = true): void {
    const brush = this.cleared(1);
    drawNodes(brush, this.scene.ranked);
    if (labels) drawLabels(brush, this.scene.ranked);
    this.drawPointed();
  }

  /** After the camera or a node moved. */
  follow(): void {
    if (!this.isHeavy) {
      this.frames.redraw ||= requestAnimationFrame(() => this.drawAll());
      return;
    }
    const [now, then] = [this.camera.transform, this.drawnAt];
    const k = now.k / then.k;
    const shift = `translate(${now.x - then.x * k}px, ${now.y - then.y * k}px) scale(${k})`;
    for (const canvas of this.canvases.slice(0, 2)) canvas.style.transform = shift;
    this.camera.project(this.scene.positions);
    this.drawPointed();
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.drawAll(), PAUSE_MS);
  }

  /** Glide from these positions to the scene's layout. */
  morph(from: Float32Array): void {
    const { scene } = this;
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const started = performance.now();
    const step = () => {
      const time = still ? 1 : Math.min((performance.now() - started) / MORPH_MS, 1);
      const left = 1 - time * time * (3 - 2 * time);
      scene.positions = scene.laidOut.map((to, at) => to + (from[at] - to) * left);
      if (time < 1 && this.isHeavy) {
        this.camera.project(scene.positions);
        this.cleared(0);
        this.drawNodes(false);
      } else this.drawAll(time === 1);
      this.frames.morph = time < 1 ? requestAnimationFrame(step) : 0;
    };
    this.stop();
    step();
  }

  /** End a glide at once, so that the camera can aim at where nodes come to rest. */
  settle(): void {
    if (!this.frames.morph) return;
    this.stop();
    this.scene.positions = this.scene.laidOut.slice();
    this.camera.project(this.scene.positions);
  }

  drawPointed(): void {
    const { scene, focus } = this;
    const pointed = focus !== undefined && scene.mark(focus);
    this.canvases[0].parentElement?.classList.toggle("nv-pointed", Boolean(pointed));
    // Even an empty canvas costs time in every frame.
    this.canvases[2].hidden = !(pointed || scene.selected.size || this.lasso.length);
    if (this.canvases[2].hidden) return;
    const brush = this.cleared(2);
    const { context, theme } = brush;
    if (pointed) {
      const { edges, nodes } = scene.around(focus);
      const opacity = edges.length > 200 ? 0.3 : 0.7;
      drawEdges(brush, edges, { opacity, arrows: scene.settings.arrows, color: theme.text });
      const group = [focus, ...scene.ranked.filter((node) => nodes.has(node))];
      drawNodes(brush, group, false);
      drawLabels(brush, group.slice(0, 40), true);
    }
    drawRings(brush, scene.selected);
    if (!this.lasso.length) return;
    context.beginPath();
    for (const point of this.lasso) context.lineTo(...point);
    context.closePath();
    context.strokeStyle = context.fillStyle = theme.accent;
    context.lineWidth = 1.5;
    context.stroke();
    context.globalAlpha = 0.1;
    context.fill("evenodd");
  }

  stop(): void {
    for (const frame of Object.values(this.frames)) cancelAnimationFrame(frame);
    clearTimeout(this.pause);
    this.frames = { edges: 0, redraw: 0, morph: 0 };
  }

  /** Many edges take several frames, so that the page never freezes. */
  private drawEdges(): void {
    cancelAnimationFrame(this.frames.edges);
    const brush = this.cleared(0);
    const [edges, style] = planEdges(brush);
    const from = (start: number) => {
      if (this.camera.transform !== this.drawnAt) return;
      drawEdges(brush, edges.subarray(start, start + EDGES_A_FRAME), style);
      if (start + EDGES_A_FRAME >= edges.length) return;
      this.frames.edges = requestAnimationFrame(() => from(start + EDGES_A_FRAME));
    };
    from(0);
  }

  private cleared(layer: number): Brush {
    const { scene, camera } = this;
    const canvas = this.canvases[layer];
    const [width, height] = [camera.width, camera.height].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    return { context, scene, camera, ...this.surroundings() };
  }
}
