/** The stage of `nv.show`: any ECharts option, as it is. */
import type { RenderProps } from "@anywidget/types";
import { type EChartsType, init } from "echarts";
import { h } from "../shell/dom";
import { Frame } from "../shell/frame";
import type { Mount } from "../shell/stage";
import { aboutOf } from "./about";

export interface Shown {
  option: Record<string, unknown>;
  height: number;
  /** The chart asks for the dark theme, whatever its host's. */
  dark: boolean;
}

export const mount: Mount = (element, host) => {
  const { option, height, dark } = host.part<Shown>("shown");
  let chart: EChartsType | undefined;
  let drawnDark: boolean | undefined;

  function destroy(): void {
    chart?.dispose();
    chart = undefined;
  }

  function draw(): void {
    // A chart with a background of its own has colours that suit that background.
    const isDark = dark || (!option.backgroundColor && host.theme().dark);
    if (chart && isDark === drawnDark) {
      chart.resize();
      return;
    }
    destroy();
    const surface = h("div", { className: "nv-shown" });
    surface.style.height = `${height}px`;
    element.replaceChildren(surface);
    [chart, drawnDark] = [init(surface, isDark ? "dark" : undefined), isDark];
    try {
      chart.setOption(dark ? option : { backgroundColor: "transparent", ...option });
    } catch (error) {
      destroy();
      element.replaceChildren(h("p", {}, `ECharts cannot draw this option: ${error}`));
    }
  }

  draw();
  return { update: draw, refit: draw, destroy };
};

export function render({ model, el, signal = new AbortController().signal }: RenderProps): void {
  const { notes, picture } = model.get("_about");
  const frame = new Frame(mount, { part: (name) => model.get(`_part_${name}`) }, signal);
  frame.root.append(aboutOf({ notes }), h("style", {}, `${picture} { display: none !important }`));
  frame.attach(el);
  frame.draw(new Set());
}
