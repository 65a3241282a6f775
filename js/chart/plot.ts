/** A live ECharts instance, with its zoom and what is picked on it. */
import { type EChartsType, init } from "echarts/core";
import { button, fill, h } from "../shell/dom";
import type { Host } from "../shell/stage";
import { dress } from "./dress";
import { listen } from "./gestures";
import { nearestOnLines, pixelsOf } from "./lines";
import { type Area, Plane, type Point } from "./plane";
import { type Arrays, all, type Hints, type Json, type Ranges, type Side } from "./types";
import { controlsOf, type Viewpoint } from "./viewpoint";

/** SVG is sharp at any zoom and its text can be searched. Past this many rows, canvas is faster. */
const MOST_SVG_ROWS = 1000;
const DETAIL_DELAY_MS = 120;
const FALLBACK_WIDTH = 640;
/** A click this many pixels from a line is on it. */
const ON_LINE = 10;
/** How much of its band a mark covers to each side of its middle. A point covers none. */
const REACH: Record<string, number> = { bar: 0.36, combo: 0.36, box: 0.25, heatmap: 0.49 };

interface Parts {
  option: Json;
  arrays: Arrays;
}

/** A mark as ECharts knows it, and as the kernel does. */
interface Mark {
  seriesIndex: number;
  dataIndex: number;
  dataType?: string;
  id: [number, number];
}

export class Plot {
  private surface = h("div", { className: "nv-plot", tabIndex: 0 });
  private box = h("div", { className: "nv-brush", hidden: true });
  /** Around the picked points of lines, which may have no symbols to outline. */
  private rings = h("div", {});
  private tools = h("div", { className: "nv-plot-tools" });
  readonly element = h(
    "div",
    { className: "nv-figure" },
    ...[this.surface, this.box, this.rings, this.tools],
  );
  private listening = new AbortController();
  private chart?: EChartsType;
  private renderer = "";
  private parts: Parts = { option: {}, arrays: {} };
  private detail?: Parts;
  private drawn: Json = {};
  private zoom: Ranges = {};
  private home: Ranges = {};
  private marks: Mark[] = [];
  private brushed?: { panel: number; ranges: Ranges };
  private selected = false;
  /** Which series the legend has switched on or off. */
  private shown: Json = {};
  private pointed?: Json;
  private asking?: ReturnType<typeof setTimeout>;

  constructor(private host: Host) {
    listen(this.surface, this, this.listening.signal);
  }

  private get hints(): Partial<Hints> {
    return this.parts.option.hints ?? {};
  }

  private get isZoomed(): boolean {
    return Object.keys(this.zoom).length > 0;
  }

  get canZoom(): boolean {
    return Boolean(this.hints.zoom?.length);
  }

  get viewpoint(): Viewpoint {
    return { zoom: this.zoom, controls: controlsOf(this.chart?.getOption() ?? {}) };
  }

  /** A restyle keeps the zoom and the selection, as far as they still mean the same. */
  show(parts: Parts): void {
    const rescaled = axesOf(this.parts.option) !== axesOf(parts.option);
    const moved = rescaled || this.hints.marks !== parts.option.hints.marks;
    if (rescaled) this.zoom = {};
    // With no legend, nothing could switch a series on again.
    const revived = !parts.option.legend?.show && Object.values(this.shown).includes(false);
    if (moved || revived) {
      this.shown = {};
      this.deselect();
    } else if (this.detail) this.dropMarks();
    [this.parts, this.detail, this.pointed] = [parts, undefined, undefined];
    this.draw();
    this.askForDetail();
  }

  draw(): void {
    const { option, arrays } = this.detail ?? this.parts;
    const theme = this.host.theme();
    const width = this.element.clientWidth || FALLBACK_WIDTH;
    const dressed = dress(option, arrays, theme, width, this.zoom);
    const size = { width, height: dressed.height };
    const rows = all(dressed.option.dataset).reduce((sum, d) => sum + (d.source?.length ?? 0), 0);
    const renderer = rows <= MOST_SVG_ROWS ? "svg" : "canvas";

    this.tools.style.background = theme.background;
    this.surface.style.height = `${size.height}px`;
    if (!this.chart || this.renderer !== renderer) {
      this.chart?.dispose();
      this.renderer = renderer;
      this.chart = this.watched(init(this.surface, undefined, { renderer, ...size }));
    } else if (this.chart.getWidth() !== width || this.chart.getHeight() !== size.height) {
      this.chart.clear();
      this.chart.resize(size);
    }
    all(dressed.option.legend)[0].selected ??= this.shown;
    this.drawn = dressed.option;
    this.chart.setOption(dressed.option, { notMerge: true });
    for (const { id: _, ...mark } of this.marks) {
      this.chart.dispatchAction({ type: "select", ...mark });
    }
    if (!this.isZoomed && this.hints.zoom) {
      const plane = new Plane(this.chart, 0);
      this.home = plane.ranges(plane.area, this.hints.zoom);
    }
    this.showSelection();
  }

  destroy(): void {
    clearTimeout(this.asking);
    this.listening.abort();
    this.chart?.dispose();
    this.chart = undefined;
  }

  planeAt(point: Point): Plane | undefined {
    const panels = this.hints.brush?.length ? all(this.drawn.grid).length : 0;
    return this.chart && Plane.at(this.chart, panels, point);
  }

  /** Zoom or pan: `to` gives the pixel whose value each edge of the plot is to show. */
  move(plane: Plane, to: (side: Side, pixel: number) => number): void {
    const { x, y } = plane.area;
    const area: Area = { x: [to("x", x[0]), to("x", x[1])], y: [to("y", y[0]), to("y", y[1])] };
    if (this.canZoom) this.zoomTo(plane.ranges(area, this.hints.zoom ?? []));
  }

  scale(factor: number): void {
    if (!this.chart || !this.canZoom) return;
    const plane = new Plane(this.chart, 0);
    const middle = (side: Side) => (plane.area[side][0] + plane.area[side][1]) / 2;
    this.move(plane, (side, pixel) => middle(side) + (pixel - middle(side)) * factor);
  }

  /** No ranges is the whole chart. A range is kept inside the whole, and keeps its length. */
  zoomTo(ranges: Ranges): void {
    const zoom: Ranges = {};
    for (const side of this.hints.zoom ?? []) {
      const [[low, high], [first, last]] = [
        ranges[side] ?? [0, Infinity],
        this.home[side] ?? [0, 0],
      ];
      if (high - low <= Math.abs(high) * 1e-13 && high < Infinity) return;
      const shift = Math.max(first - low, 0) + Math.min(last - high, 0);
      if (high - low < last - first) zoom[side] = [low + shift, high + shift];
    }
    if (JSON.stringify(zoom) === JSON.stringify(this.zoom)) return;
    this.zoom = zoom;
    if (!this.isZoomed && this.detail) {
      this.detail = undefined;
      this.dropMarks();
    }
    this.draw();
    this.askForDetail();
  }

  brush(plane: Plane, area: Area, finished: boolean): void {
    const ranges = plane.covered(area, this.hints.brush ?? [], REACH[this.hints.kind ?? ""] ?? 0);
    const hadMarks = this.marks.length > 0;
    [this.brushed, this.marks] = [ranges && { panel: plane.panel, ranges }, []];
    if (finished) this.selectBrushed();
    if (hadMarks) this.draw();
    else this.showSelection();
  }

  clear(): void {
    if (!this.selected && !this.brushed) return;
    this.deselect();
    this.draw();
  }

  /** Move the keyboard's place by some series and some marks, and show its tooltip. */
  step(bySeries: number, byMarks: number): void {
    const series = all(this.drawn.series);
    const open = [...series.keys()].filter((at) => this.isOpen(series[at]) && series[at].encode);
    if (!open.length) return;
    const place = Math.max(open.indexOf(this.pointed?.seriesIndex), 0) + bySeries;
    const seriesIndex = open[(place + open.length) % open.length];
    const rows = this.drawn.dataset[series[seriesIndex].datasetIndex ?? 0].source;
    const next = this.pointed ? this.pointed.dataIndex + byMarks : 0;
    const dataIndex = (next + rows.length) % rows.length;
    this.chart?.dispatchAction({ type: "showTip", seriesIndex, dataIndex });
    this.pointed = { seriesIndex, dataIndex, value: rows[dataIndex] };
  }

  pickPointed(): void {
    if (this.pointed) this.pick(this.pointed, true);
  }

  private watched(chart: EChartsType): EChartsType {
    const adds = ({ event }: Json) => event?.shiftKey || event?.ctrlKey || event?.metaKey;
    let hit: unknown;
    chart.on("click", (clicked: Json) => {
      if (clicked.componentType !== "series") return;
      hit = clicked.event;
      // After ECharts' own handler, which toggles the mark that it sees.
      queueMicrotask(() => this.pick(clicked, adds(clicked.event)));
    });
    chart.on("legendselectchanged", (event: unknown) => {
      this.shown = (event as Json).selected;
      const count = this.marks.length;
      this.marks = this.marks.filter((mark) => this.isOpen(this.drawn.series[mark.seriesIndex]));
      if (this.brushed) this.selectBrushed();
      else if (this.marks.length < count) this.selectMarks();
      this.draw();
    });
    chart.on("updateAxisPointer", (event: unknown) => {
      if ((event as Json).dataIndex !== undefined) this.pointed = event as Json;
    });
    chart.getZr().on("click", (event) =>
      queueMicrotask(() => {
        const click = { x: event.offsetX, y: event.offsetY };
        const plane = hit === event ? undefined : this.planeAt(click);
        if (!plane) return;
        const near = nearestOnLines(chart, this.linesIn(plane), click);
        if (near && (near.distance <= ON_LINE || !this.selected)) this.pick(near, adds(event));
        else this.clear();
      }),
    );
    return chart;
  }

  /** Whether a series has marks to pick, and is switched on. */
  private isOpen({ hints, name }: Json): boolean {
    return Boolean(hints) && this.shown[name] !== false;
  }

  private linesIn({ panel }: Plane): [number, Json][] {
    return [...all(this.drawn.series).entries()].filter(
      ([, one]) => one.type === "line" && this.isOpen(one) && (one.xAxisIndex ?? 0) === panel,
    );
  }

  private pick({ seriesIndex, dataIndex, dataType, data, value }: Json, adds: boolean): void {
    const { hints } = all(this.drawn.series)[seriesIndex] ?? {};
    if (!hints || (this.drawn.series[seriesIndex].links && data?.pick === undefined)) return;
    const index = hints.origin === undefined ? (data?.pick ?? dataIndex) : value.at(-1);
    const id: Mark["id"] = [hints.origin ?? seriesIndex, index];
    const others = this.marks.filter((mark) => String(mark.id) !== String(id));
    const wasPicked = others.length < this.marks.length && (adds || !others.length);
    const kept = adds ? others : [];
    this.marks = wasPicked ? kept : [...kept, { seriesIndex, dataIndex, dataType, id }];
    this.brushed = undefined;
    this.selectMarks();
    this.draw();
  }

  private selectMarks(): void {
    const zoomed = Boolean(this.detail);
    this.select(this.marks.length ? { marks: this.marks.map((mark) => mark.id), zoomed } : {});
  }

  private selectBrushed(): void {
    const { brushed, shown } = this;
    const hidden = Object.keys(shown).filter((name) => !shown[name]);
    this.select(brushed ? { ...brushed.ranges, panel: brushed.panel, hidden } : {});
  }

  /** What can no longer be seen must not stay in force in the kernel. */
  private deselect(): void {
    [this.brushed, this.marks] = [undefined, []];
    if (this.selected) this.select({});
  }

  private dropMarks(): void {
    if (this.marks.length) this.deselect();
  }

  private select(args: object): void {
    this.selected = Object.keys(args).length > 0;
    this.host.request?.("select", args).catch((error) => this.report(error));
  }

  private askForDetail(): void {
    clearTimeout(this.asking);
    const { zoom, parts } = this;
    if (!this.hints.reduced || !this.isZoomed) return;
    this.asking = setTimeout(async () => {
      const detail = await this.host.request?.<Parts>("detail", zoom).catch((e) => this.report(e));
      if (!detail || zoom !== this.zoom || parts !== this.parts || !this.chart) return;
      this.detail = detail;
      this.dropMarks();
      this.draw();
    }, DETAIL_DELAY_MS);
  }

  private report({ message }: Error): undefined {
    this.tools.prepend(h("span", { role: "alert" }, message));
  }

  private showSelection(): void {
    const { brushed, chart } = this;
    const area = brushed && chart && new Plane(chart, brushed.panel).areaOf(brushed.ranges);
    this.box.hidden = !area || area.x[1] < area.x[0] || area.y[1] < area.y[0];
    if (area) {
      const [[left, right], [top, bottom]] = [area.x, area.y];
      const edges = { left, top, width: right - left, height: bottom - top };
      for (const [edge, at] of Object.entries(edges)) this.box.style.setProperty(edge, `${at}px`);
    }
    fill(this.rings, ...this.marks.map((mark) => this.ringAround(mark)));
    const { words } = this.hints;
    if (!words) return;
    const tool = (text: string, act: () => void) =>
      button(text, () => {
        this.surface.focus({ preventScroll: true });
        act();
      });
    const zoomIn = () => {
      this.zoomTo(brushed?.ranges ?? {});
      this.clear();
    };
    fill(
      this.tools,
      this.selected && brushed && this.canZoom && tool(words.zoomIn, zoomIn),
      this.selected && tool(words.clear, () => this.clear()),
      this.isZoomed && tool(words.resetZoom, () => this.zoomTo({})),
    );
    this.surface.ariaDescription = words.help;
    this.surface.dataset.zoom = JSON.stringify(this.zoom);
  }

  private ringAround({ seriesIndex, dataIndex }: Mark): HTMLElement | false {
    if (!this.chart || this.drawn.series[seriesIndex].type !== "line") return false;
    const point = pixelsOf(this.chart, seriesIndex)[dataIndex];
    if (!point || !this.planeAt(point)) return false;
    const ring = h("div", { className: "nv-ring" });
    Object.assign(ring.style, { left: `${point.x}px`, top: `${point.y}px` });
    return ring;
  }
}

/** A text that changes when the axes show something else. */
function axesOf({ hints, xAxis, yAxis }: Json): string {
  const base = all(hints?.horizontal ? yAxis : xAxis)[0];
  return JSON.stringify([hints?.query, hints?.axes, base?.type === "time", base?.data]);
}
