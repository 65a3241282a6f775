/** The live stages' own drawing code, run in QuickJS to make SVG. export/painter.py calls it. */
import { setPlatformAPI } from "echarts";
import type { Host, Theme } from "../shell/stage";
import { type Carried, partsOf } from "./carried";
import { measureText } from "./measure";
import { showsValues, stillChart, stillShown } from "./still-chart";
import { stillNetwork } from "./still-network";

export interface Order extends Carried {
  stage: keyof typeof STAGES;
  theme: Theme;
  width: number;
  /** Of more points than about this, a sample is drawn. */
  mostPoints: number;
  /** Of a table. */
  mostRows: number;
}

export interface Still {
  elements: string;
  height: number;
  theme: Theme;
  /** How many marks were drawn, and how many there are, if that is more. */
  sample?: [drawn: number, all: number];
}

export type Draw = (host: Host, order: Order) => Still;

const STAGES = { chart: stillChart, shown: stillShown, network: stillNetwork, values: showsValues };

setPlatformAPI({ measureText });

export function still(json: string): string {
  const order: Order = JSON.parse(json);
  const host = { part: partsOf(order), theme: () => order.theme };
  return JSON.stringify(STAGES[order.stage](host, order));
}
