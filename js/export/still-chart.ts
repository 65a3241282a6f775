/** A chart as SVG, by ECharts' own server-side renderer. */
import { init } from "echarts";
import { themeFor } from "../chart/colors";
import { dress } from "../chart/dress";
import { all, type Json } from "../chart/types";
import { setControls, type Viewpoint } from "../chart/viewpoint";
import type { Host } from "../shell/stage";
import type { Shown } from "./shown";
import type { Draw, Order, Still } from "./still";

/** A point that is an element of its own takes as long to draw as this many of a `large` series. */
const ELEMENT_COST = 12;
const ON_DARK = { background: "#100c2a", muted: "#b9b8ce" };

export const stillChart: Draw = (host, { width, mostPoints, mostRows }) => {
  const plain = host.part<Json>("option");
  plain.hints.picturedRows = mostRows;
  const { zoom, controls = {} } = host.part<Viewpoint | undefined>("viewpoint") ?? {};
  const { option, height } = dress(plain, host.part("arrays"), host.theme(), width, zoom);
  setControls(option, controls);
  const sample = thinPoints(option, mostPoints);
  const theme = themeFor(plain.hints, host.theme());
  return { elements: drawn(option, width, height), height, theme, sample };
};

export function showsValues(host: Host, { width }: Order): boolean {
  const { option } = dress(host.part("option"), host.part("arrays"), host.theme(), width);
  return all(option.series).some((series) => series.hints && series.label?.show);
}

export const stillShown: Draw = (host, { width, mostPoints }) => {
  const { option, height, dark } = host.part<Shown>("shown");
  const sample = thinPoints(option, mostPoints);
  const theme = { ...host.theme(), ...(dark && ON_DARK) };
  const textStyle = { fontFamily: theme.font, ...(option.textStyle as Json) };
  const elements = drawn({ ...option, textStyle }, width, height, dark ? "dark" : undefined);
  return { elements, height, theme, sample };
};

function drawn(option: Json, width: number, height: number, theme?: string): string {
  const chart = init(null, theme, { renderer: "svg", ssr: true, width, height });
  try {
    // There is no next frame in which to draw the rest.
    for (const series of all(option.series)) series.progressive = 0;
    chart.setOption({ ...option, animation: false });
    const { painter } = chart.getZr() as Json;
    return painter.renderToString({ cssAnimation: false, cssEmphasis: false, useViewBox: true });
  } finally {
    chart.dispose();
  }
}

/** Keep every nth point of each scatter series, if all of them would take too long. */
function thinPoints(option: Json, most: number): Still["sample"] {
  const tables = all(option.dataset);
  const clouds = all(option.series).flatMap((series) => {
    const [holder, key] = series.data ? [series, "data"] : [tables[series.datasetIndex], "source"];
    const isCloud = series.type === "scatter" && Array.isArray(holder?.[key]);
    return isCloud ? [{ holder, key, cost: series.large ? 1 : ELEMENT_COST }] : [];
  });
  const count = (weighted = false) =>
    clouds.reduce(
      (sum, { holder, key, cost }) => sum + holder[key].length * (weighted ? cost : 1),
      0,
    );
  const [before, step] = [count(), Math.ceil(count(true) / most)];
  if (step <= 1) return undefined;
  for (const { holder, key } of clouds) {
    holder[key] = holder[key].filter((_: unknown, at: number) => scattered(at) % step === 0);
  }
  return [count(), before];
}

/** Rows often come in the order of a grid, where a regular step would draw stripes. */
function scattered(index: number): number {
  return Math.imul(index, 0x9e3779b1) >>> 12;
}
