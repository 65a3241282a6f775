/** The words under a stage that has no chat. */
import { h } from "../shell/dom";
import css from "./about.css";

export interface About {
  caption?: string;
  description?: string;
  notes: string[];
}

export function aboutOf({ caption, description, notes }: About): HTMLElement {
  return h(
    "div",
    { className: "nv-about" },
    h("style", {}, css),
    caption && h("div", {}, caption),
    ...[description, ...notes].map((text) => text && h("small", {}, text)),
  );
}
