/** The stage of a chart. */
import "./echarts";
import { use } from "echarts/core";
import { CanvasRenderer, SVGRenderer } from "echarts/renderers";
import { h } from "../shell/dom";
import type { Mount } from "../shell/stage";
import css from "./chart.css";
import { Plot } from "./plot";
import { tableOf } from "./table";
import type { Arrays, Json } from "./types";

use([CanvasRenderer, SVGRenderer]);

export const mount: Mount = (element, host) => {
  const style = h("style", {}, css);
  let plot: Plot | undefined;

  function update(): void {
    const option = host.part<Json | undefined>("option");
    const arrays = host.part<Arrays | undefined>("arrays") ?? {};
    if (!option) return;
    if (option.hints.kind === "table") {
      destroy();
      element.replaceChildren(style, tableOf(option, arrays, host.theme()));
      return;
    }
    if (!plot) {
      plot = new Plot(host);
      element.replaceChildren(style, plot.element);
    }
    plot.show({ option, arrays });
  }

  function destroy(): void {
    plot?.destroy();
    plot = undefined;
  }

  update();
  const refit = () => (plot ? plot.draw() : update());
  return { update, refit, viewpoint: () => plot?.viewpoint, destroy };
};
