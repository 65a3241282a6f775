/** A saved HTML file: the live stage, with no kernel behind it. */
import { Frame } from "../shell/frame";
import type { Mount } from "../shell/stage";
import { type About, aboutOf } from "./about";
import { type Carried, partsOf } from "./carried";

export function pageOf(mount: Mount) {
  return (element: HTMLElement, content: Carried & { about: About }): void => {
    const frame = new Frame(mount, { part: partsOf(content) }, new AbortController().signal);
    frame.root.append(aboutOf(content.about));
    element.append(frame.root);
    frame.draw(new Set());
  };
}
