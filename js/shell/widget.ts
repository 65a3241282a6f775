/** A widget: a stage that follows the model's parts, with the chat under it. */
import type { RenderProps } from "@anywidget/types";
import { Chat } from "../chat/chat";
import { Frame } from "./frame";
import { Kernel } from "./kernel";
import type { Mount } from "./stage";
import { unpack } from "./transport";

const TRAITS = ["_parts", "_about", "_chat", "_holds_cell"];
/** How many views each widget has in this page. */
const views = new Map<string, number>();

export function widget(mount: Mount): (props: RenderProps) => void {
  return ({ model, el, signal = new AbortController().signal }) => {
    const kernel = new Kernel(model, el, signal);
    const parts = new Map<string, { packed: unknown; value: unknown }>();
    const part = <T>(name: string) => parts.get(name)?.value as T;
    const frame = new Frame(mount, { part, request: kernel.request }, signal);
    const chat = new Chat(kernel, () => frame.viewpoint(), signal);
    frame.root.append(chat.element);
    keepKeysInside(frame.root);
    frame.attach(el);

    // A first view, as after a reload, shows no selection, so none may stay in force.
    const id: string = model.get("_about").picture;
    if (!views.get(id) && model.get("_is_selected")) kernel.request("select").catch(() => {});
    const count = (change: number) => views.set(id, (views.get(id) ?? 0) + change);
    count(1);
    signal.addEventListener("abort", () => count(-1));

    let due = false;
    // One message changes several traits, and they are drawn together.
    const soon = () => {
      if (!due) queueMicrotask(refresh);
      due = true;
    };

    function refresh(): void {
      due = false;
      const names: string[] = model.get("_parts");
      const changed = new Set<string>();
      for (const name of names) {
        const packed = model.get(`_part_${name}`);
        if (!parts.has(name)) model.on(`change:_part_${name}`, soon);
        else if (parts.get(name)?.packed === packed) continue;
        parts.set(name, { packed, value: unpack(packed) });
        changed.add(name);
      }
      if (!names.length) frame.clear();
      else if (changed.size || !frame.element.childElementCount) frame.draw(changed);
      frame.root.classList.toggle("nv-unchecked", Boolean(model.get("_about").unchecked));
      chat.show(model.get("_about"), model.get("_chat").lines);
    }

    for (const name of TRAITS) model.on(`change:${name}`, soon);
    refresh();
  };
}

/** Typing in the widget must not trigger the notebook's shortcuts. */
function keepKeysInside(root: HTMLElement): void {
  root.dataset.lmSuppressShortcuts = "true";
  for (const type of ["keydown", "keypress", "keyup"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }
}
