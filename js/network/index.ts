/** The network stage: a toolbar, the drawing and its legends. */
import { fill, h, iconButton } from "../shell/dom";
import type { Host, Mount, Stage } from "../shell/stage";
import type { Box } from "./brush";
import { Camera, clamp } from "./camera";
import { listenToKeys, ZOOM_STEP } from "./keys";
import { showLegends } from "./legend";
import css from "./network.css";
import { Painter } from "./painter";
import { type Controls, Pointer } from "./pointer";
import { Scene } from "./scene";
import { Search } from "./search";
import { Tooltip } from "./tooltip";

const ICONS = {
  zoomIn: "M8 3v10M3 8h10",
  zoomOut: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  lasso: "M5 10.5C1 9 1.5 3 8 2.5s7.5 8-1 8.3c-3 0-3-2.3-1.5-2.3S7 13 4 14",
};
/** A change to any other part leaves the edges as they are drawn. */
const EDGE_PARTS = ["links", "positions", "edge_width", "edge_color", "edge_marks", "node_marks"];
const HINT_MS = 1500;

export const mount: Mount = (element, host) => new NetworkStage(element, host);

class NetworkStage implements Stage, Controls {
  surface = h("div", { className: "nv-surface", tabIndex: 0, role: "application" });
  scene: Scene;
  camera: Camera;
  painter: Painter;
  private pointer: Pointer;
  private tooltip: Tooltip;
  private search: Search;
  private title = h("div", { className: "nv-network-title" });
  private buttons = h("div", { className: "nv-network-buttons" });
  private notice = h("div", { className: "nv-network-notice", role: "status" });
  private legends = h("div", { className: "nv-keys" });
  private drawn: Scene["settings"];
  private hintTimer = 0;
  private ending = new AbortController();

  constructor(
    private element: HTMLElement,
    private host: Host,
  ) {
    this.scene = new Scene(host);
    this.drawn = this.scene.settings;
    this.camera = new Camera(
      this.surface,
      (event) => this.pointer.leaves(event),
      () => this.painter.follow(),
    );
    this.painter = new Painter(this.scene, this.camera, () => ({
      theme: host.theme(),
      reserved: this.reserved,
    }));
    this.pointer = new Pointer(this, () => this.announce(this.words.wheel));
    this.tooltip = new Tooltip(host, this.scene, this.camera);
    this.search = new Search(this.scene, (node) => this.goTo(node));
    listenToKeys(this, () => this.fit());
    this.surface.append(...this.painter.canvases);
    const overlays = [this.search.element, this.buttons, this.tooltip.element, this.notice];
    const area = h("div", { className: "nv-network" }, this.surface, ...overlays);
    fill(element, h("style", {}, css), h("div", {}, this.title, area, this.legends));
    this.measure();
    this.showWords();
    this.fit();
    this.showSurroundings();
    this.followDensity();
  }

  update(changed: ReadonlySet<string>): void {
    const { scene, camera, painter, drawn } = this;
    scene.read(changed);
    this.drawn = scene.settings;
    if (changed.has("words")) this.showWords();
    this.point(undefined);
    const filtered = changed.has("node_marks") && drawn.description !== this.drawn.description;
    const arrows = drawn.arrows !== this.drawn.arrows || (drawn.arrows && changed.has("node_size"));
    if (drawn.frame !== this.drawn.frame || (filtered && camera.isHome)) {
      const before = camera.points.slice();
      camera.fit(scene, scene.laidOut);
      painter.morph(camera.unproject(before));
    } else if (arrows || EDGE_PARTS.some((name) => changed.has(name))) {
      if (changed.has("positions")) scene.positions = scene.laidOut.slice();
      painter.drawAll();
    } else painter.drawNodes();
    this.showSurroundings();
  }

  refit(): void {
    this.measure();
    this.painter.drawAll();
    this.showSurroundings();
  }

  viewpoint(): object | undefined {
    return this.camera.isHome ? undefined : { viewport: this.camera.viewport };
  }

  destroy(): void {
    this.painter.stop();
    this.ending.abort();
    clearTimeout(this.hintTimer);
    this.element.replaceChildren();
  }

  point = (node: number | undefined): void => {
    if (node === undefined && this.painter.focus === undefined) return;
    this.painter.focus = node;
    this.painter.drawPointed();
    this.tooltip.show(node);
  };

  select = (nodes: number[], add: boolean): void => {
    const { selected } = this.scene;
    const changes = nodes.length || selected.size;
    if (!add) selected.clear();
    // Adding one node that is already there takes it out.
    if (nodes.length !== 1 || !selected.delete(nodes[0])) {
      for (const node of nodes) selected.add(node);
    }
    this.painter.drawPointed();
    this.announce("");
    if (changes) this.tell("select", { nodes: [...selected] });
  };

  drop = (nodes: number[]): void => {
    const { positions } = this.scene;
    const places = nodes.map((node) => [node, positions[2 * node], positions[2 * node + 1]]);
    this.tell("move", { places });
  };

  private get words(): Record<string, string> {
    return this.host.part("words");
  }

  private get reserved(): Box[] {
    return [
      [0, 0, 155, 30],
      [this.camera.width - 125, 0, 125, 30],
    ];
  }

  private tell(name: string, args: object): void {
    this.host.request?.(name, args).catch((error) => this.announce(error.message));
  }

  private fit(): void {
    this.painter.settle();
    this.camera.fit(this.scene, this.scene.positions);
    this.painter.drawAll();
  }

  private goTo(node: number): void {
    this.painter.settle();
    this.camera.centerOn(node, Math.max(1, Math.sqrt(this.scene.ranked.length / 100)));
    this.painter.drawAll();
    this.select([node], false);
    this.point(node);
  }

  private measure(): void {
    const { camera, element, surface } = this;
    camera.width = element.clientWidth;
    camera.height = Math.round(clamp(camera.width * 0.62, 360, 560));
    surface.style.height = `${camera.height}px`;
  }

  /** Moving to another screen, or zooming the page, changes the pixels that a canvas needs. */
  private followDensity(): void {
    const again = () => {
      this.refit();
      this.followDensity();
    };
    const density = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    density.addEventListener("change", again, { once: true, signal: this.ending.signal });
  }

  private showWords(): void {
    const { words, camera, pointer, surface } = this;
    const lasso = iconButton(words.lasso, ICONS.lasso, () => {
      pointer.lassoing = surface.classList.toggle("nv-lassoing");
      lasso.ariaPressed = String(pointer.lassoing);
    });
    lasso.ariaPressed = String(pointer.lassoing);
    fill(
      this.buttons,
      iconButton(words.zoomIn, ICONS.zoomIn, () => camera.zoomBy(ZOOM_STEP)),
      iconButton(words.zoomOut, ICONS.zoomOut, () => camera.zoomBy(1 / ZOOM_STEP)),
      iconButton(words.fit, ICONS.fit, () => this.fit()),
      lasso,
    );
    this.search.setWords(words.search, words.none);
  }

  private showSurroundings(): void {
    const { title, description } = this.scene.settings;
    this.title.textContent = title;
    this.element.style.setProperty("--nv-paper", this.host.theme().background);
    this.surface.ariaLabel = `${description}. ${this.words.keys}`;
    showLegends(this.legends, this.host.part("legends"), this.camera.nodeScale);
    this.announce("");
  }

  /** Show a passing hint, and then again what always holds. */
  private announce(hint: string): void {
    const { selected, links } = this.scene;
    const lasting = selected.size ? `${this.words.selected}: ${selected.size}` : "";
    this.notice.textContent = hint || (links.count ? lasting : this.words.empty);
    clearTimeout(this.hintTimer);
    if (hint) this.hintTimer = setTimeout(() => this.announce(""), HINT_MS);
  }
}
