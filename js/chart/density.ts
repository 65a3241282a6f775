/**
 * In a reduced scatter plot, a point stands for many rows. ECharts draws a large series in one
 * style, so each series is split into layers by that weight.
 */
import type { Theme } from "../shell/stage";
import { mix } from "./colors";
import { extentOf, valuesOf } from "./data";
import type { Cell, Json } from "./types";

const LAYERS = 10;

export function shadeByWeight(option: Json, theme: Theme): void {
  const weighed = option.series.filter((series: Json) => series.large && series.hints?.weight);
  const weights = (series: Json) => extentOf(valuesOf(option, series, series.hints.weight));
  const heaviest = Math.max(8, ...weighed.flatMap(weights));
  const mixed = weighed.length > option.grid.length;
  for (const [place, series] of weighed.entries() as Iterable<[number, Json]>) {
    const dataset = option.dataset[series.datasetIndex];
    const layers = Array.from({ length: LAYERS }, (): Cell[][] => []);
    for (const [at, row] of dataset.source.entries()) {
      // Where colours overlap, each is on top as often as its share of the rows there.
      const weight = row[series.hints.weight] / (mixed ? -Math.log(chance(at, place)) : 1);
      const level = Math.floor((LAYERS * Math.log(weight)) / Math.log(heaviest * (mixed ? 3 : 1)));
      layers[Math.max(0, Math.min(LAYERS - 1, level))].push([...row, at]);
    }
    series.hints.origin = option.series.indexOf(series);
    const { markLine: _, markPoint: __, ...base } = series;
    for (const [level, source] of layers.entries()) {
      const depth = level / (LAYERS - 1);
      const layer = {
        color: mixed ? base.color : mix(base.color, theme.text, 0.8 * depth ** 2.5),
        itemStyle: { opacity: 0.5 + 0.4 * depth },
        z: base.z + (level + ((place + level) % weighed.length) / weighed.length) / LAYERS,
        datasetIndex: option.dataset.push({ ...dataset, source }) - 1,
      };
      if (!level) Object.assign(series, layer);
      else if (source.length) option.series.push({ ...base, ...layer });
    }
    dataset.source = [];
  }
}

/** A fixed pseudo-random number between 0 and 1, so that a redraw looks the same. */
function chance(row: number, series: number): number {
  return (Math.abs(Math.sin(row * 12.9898 + series * 78.233) * 43758.5453) % 1) * 0.998 + 0.001;
}
