/** One message, and what became of it. */
import { button, h } from "../shell/dom";
import type { About, Actions, Line, Offer } from "./types";

export function offerButton({ text, label }: Offer, actions: Actions): HTMLButtonElement {
  const offer = button(label, () => actions.take({ message: text, picked: true }), "nv-offer");
  if (label !== text) offer.title = text;
  return offer;
}

function stateOf(line: Line): string {
  if (line.status === "queued") return "Queued until the kernel is free…";
  if (line.status !== "running") return "";
  const step = line.steps.findLast((each) => each.seconds === null);
  return step?.detail || `${step ? step.name[0].toUpperCase() + step.name.slice(1) : "Working"}…`;
}

export function replyOf(line: Line, about: About, actions: Actions): HTMLElement {
  const { message, status, withdrawn, choices } = line;
  const state = stateOf(line);
  const reply = line.reply.replace(about.caption ?? "", "").trim(); // it stands above
  const askModel = () => actions.take({ message, ask_model: true });
  const builtIn =
    !state && status !== "suspended" && line.by === "built-in" && line.typed && message;
  const link = builtIn && button("Ask the model instead", askModel, "nv-link");
  if (line.in_cell && line.by !== "model") return h("div", { className: "nv-aside" }, link);
  return h(
    "div",
    { className: `nv-turn nv-${status}` },
    message && h("span", { className: "nv-said" }, message),
    withdrawn && h("span", { className: "nv-state" }, h("s", {}, withdrawn), " (withdrawn)"),
    (reply || status === "suspended") && h("span", { className: "nv-answer" }, reply),
    state && h("span", { className: "nv-state" }, state),
    link,
    choices.length > 0 &&
      h(
        "div",
        { className: "nv-offers nv-choices", role: "group", ariaLabel: "Choices" },
        ...choices.map((each) => offerButton(each, actions)),
      ),
  );
}
