/** What the user has changed in the page alone, so that a picture can show the same. */
import { all, type Json, type Ranges } from "./types";

export interface Viewpoint {
  zoom: Ranges;
  /** For each kind of control, the settings of each one in the option. */
  controls: Record<string, Json[]>;
}

const SETTINGS = {
  legend: ["selected", "scrollDataIndex"],
  dataZoom: ["start", "end"],
  visualMap: ["range", "selected"],
};

/** `option` is a live chart's own, in which ECharts keeps what the controls are set to. */
export function controlsOf(option: Json): Viewpoint["controls"] {
  const kinds = Object.entries(SETTINGS).map(([kind, keys]) => {
    const settings = (control: Json) => Object.fromEntries(keys.map((k) => [k, control?.[k]]));
    return [kind, all(option[kind]).map(settings)];
  });
  return Object.fromEntries(kinds);
}

export function setControls(option: Json, controls: Viewpoint["controls"]): void {
  for (const [kind, settings] of Object.entries(controls)) {
    for (const [at, control] of all(option[kind]).entries()) Object.assign(control, settings[at]);
  }
}
