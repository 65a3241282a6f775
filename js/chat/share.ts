/** The Share panel: files, code, and the chat written into its cell. */
import { button, h } from "../shell/dom";
import { answer, code, row } from "./pieces";
import type { About, Actions } from "./types";

interface Code {
  text: string;
  /** Names in it that no variable has. */
  standIns: string[];
}

interface KeptCell extends Code {
  /** The sources that it may replace. None if the cell holds other code too. */
  over: string[];
  hasMagics: boolean;
}

export function sharePanel({ about, actions }: { about: About; actions: Actions }): Node[] {
  const outcome = h("div", { role: "status" });
  const action = (label: string, work: () => Promise<Node | string>) =>
    button(label, () => answer(outcome, work));
  const files = (about.endings ?? []).map((ending) =>
    action(ending.slice(1).toUpperCase(), () => download(ending, actions)),
  );
  const copyAsCode = action("Copy as code", () => copyCode(actions));
  const keepInCell = action("Keep in cell", () => keep(about.pictureId ?? "", actions));
  return [row(...files, copyAsCode, keepInCell), outcome];
}

async function download(ending: string, actions: Actions): Promise<string> {
  const viewpoint = actions.viewpoint();
  const bytes = await actions.request<DataView<ArrayBuffer>>("file", { ending, viewpoint });
  const [href, name] = [URL.createObjectURL(new Blob([bytes])), `nl2viz${ending}`];
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Downloaded ${name}.`;
}

async function copyCode(actions: Actions): Promise<Node> {
  const { text, standIns } = await actions.request<Code>("code");
  return copy(text, toSet(standIns) || "It draws the same with no model.");
}

function toSet(standIns: string[]): string {
  const names = standIns.join(", ");
  return names && `No variable holds what this was drawn from, so set ${names} first. `;
}

async function keep(picture: string, actions: Actions): Promise<Node> {
  const { text, standIns, over, hasMagics } = await actions.request<KeptCell>("keep");
  if (globalThis.nl2vizLab?.rewriteCell(picture, over, text)) {
    return shown("The cell now holds the chat.", text);
  }
  const first = hasMagics ? "" : "Run %load_ext nl2viz_widget in an earlier cell. ";
  const next = over.length ? "over this cell" : "into a cell of its own";
  return copy(text, `${toSet(standIns)}${first}Paste it ${next} to keep the chat in it.`);
}

/** Some hosts keep the clipboard from outputs, so the text is shown too. */
async function copy(text: string, next: string): Promise<Node> {
  const copied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  return shown(`${copied ? "Copied." : "Copy this."} ${next}`, text);
}

function shown(sentence: string, text: string): Node {
  return h("div", {}, h("p", {}, sentence), code(text));
}
