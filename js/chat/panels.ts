/** What opens on demand: the SQL, the data, the steps, the history, and ways to share. */
import { button, fill, h } from "../shell/dom";
import { answer, code, row } from "./pieces";
import { sharePanel } from "./share";
import type { About, Actions, Line } from "./types";

const PAGE_ROWS = 10;

interface Context {
  about: About;
  lines: Line[];
  actions: Actions;
}

interface Page {
  total: number;
  columns: string[];
  numeric: boolean[];
  rows: string[][];
}

function table(columns: string[], rows: string[][], numeric: boolean[]): HTMLElement {
  const cells = (tag: "th" | "td", texts: string[]) =>
    h("tr", {}, ...texts.map((t, n) => h(tag, { className: numeric[n] ? "nv-number" : "" }, t)));
  const body = h("tbody", {}, ...rows.map((texts) => cells("td", texts)));
  const whole = h("table", {}, h("thead", {}, cells("th", columns)), body);
  return h("div", { className: "nv-table", tabIndex: 0 }, whole);
}

function sqlPanel({ about, actions }: Context): Node[] {
  const value = about.sql ?? "";
  const rows = Math.min(value.split("\n").length + 1, 16);
  const run = () => actions.take({ tool: "run_sql", arguments: { sql: editor.value } });
  const onkeydown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  };
  const properties = { className: "nv-code", ariaLabel: "SQL", spellcheck: false };
  const editor = h("textarea", { ...properties, value, rows, onkeydown });
  const outcome = h("span", { role: "status" });
  const remember = () => answer(outcome, () => actions.request<string>("remember"));
  return [editor, row(button("Run", run), button("Remember this answer", remember), outcome)];
}

function dataPanel({ actions }: Context): Node[] {
  const holder = h("div");
  const load = (start: number, pressed = "") =>
    answer(holder, async () => {
      const page = await actions.request<Page>("rows", { start, count: PAGE_ROWS });
      const end = start + page.rows.length;
      const turner = (name: string, to: number) => {
        const turn = button(name, () => load(to, name));
        turn.disabled = to < 0 || to >= page.total;
        if (name === pressed) setTimeout(() => turn.focus());
        return turn;
      };
      const place = `Rows ${Math.min(start + 1, end)}–${end} of ${page.total.toLocaleString("en")}`;
      const turners = row(turner("Previous", start - PAGE_ROWS), turner("Next", end), place);
      return h("div", {}, table(page.columns, page.rows, page.numeric), turners);
    });
  load(0);
  return [holder];
}

function stepsPanel({ lines, actions }: Context): Node[] {
  const turns = lines.flatMap((line, index) => {
    if (!line.steps.length) return [];
    const rows = line.steps.map(({ name, seconds, tokens, detail }) => [
      name,
      seconds === null ? "…" : `${Math.max(Math.round(seconds * 1000), 1)} ms`,
      tokens ? `${tokens}` : "",
      detail,
    ]);
    const sent = h("div");
    const open = () =>
      answer(sent, async () =>
        code(JSON.stringify(await actions.request("requests", { line: index }), null, 2)),
      );
    return h(
      "div",
      {},
      line.message && h("p", { className: "nv-said" }, line.message),
      table(["Step", "Time", "Tokens", "Detail"], rows, [false, true, true, false]),
      line.requests > 0 && row(button(`Show what the model was sent (${line.requests})`, open)),
      sent,
    );
  });
  return turns.length
    ? turns.reverse()
    : [h("p", {}, "Restored as it was kept. Nothing was asked.")];
}

function historyPanel({ lines }: Context): Node[] {
  const items = lines.map(({ message, reply, status }) =>
    h(
      "li",
      { className: `nv-turn nv-${status}` },
      message && h("span", { className: "nv-said" }, message),
      h("span", { className: "nv-answer" }, reply),
    ),
  );
  return [h("ol", { className: "nv-history" }, ...items)];
}

const PANELS = {
  SQL: sqlPanel,
  Data: dataPanel,
  Steps: stepsPanel,
  History: historyPanel,
  Share: sharePanel,
};
type Name = keyof typeof PANELS;

export class Panels {
  readonly tabs = h("div", { className: "nv-tabs" });
  readonly element = h("div", { className: "nv-panel", hidden: true });
  private buttons = new Map<Name, HTMLButtonElement>();
  private context: Context;
  private open?: Name;
  private drawnFrom = "";

  constructor(actions: Actions) {
    this.context = { about: {}, lines: [], actions };
    for (const name of Object.keys(PANELS) as Name[]) {
      const toggle = () => {
        this.open = this.open === name ? undefined : name;
        this.draw();
      };
      this.buttons.set(name, this.tabs.appendChild(button(name, toggle, "nv-tab")));
    }
  }

  show(about: About, lines: Line[]): void {
    this.context = { ...this.context, about, lines };
    this.draw();
  }

  private draw(): void {
    const { about, lines } = this.context;
    for (const [name, tab] of this.buttons) {
      tab.ariaExpanded = `${name === this.open}`;
      tab.hidden = name === "SQL" ? !about.sql : name !== "Steps" && !("description" in about);
    }
    // Redrawn only when what it shows has changed, so that SQL being edited stays.
    const done = lines.findLast((line) => line.status === "done");
    const drawn = [done, about.sql, about.unchecked];
    const shown = { SQL: about.sql, Data: drawn, Share: drawn, Steps: lines, History: lines };
    const source = JSON.stringify([this.open, this.open && shown[this.open]]);
    if (source === this.drawnFrom) return;
    this.drawnFrom = source;
    this.element.hidden = !this.open;
    fill(this.element, ...(this.open ? PANELS[this.open](this.context) : []));
  }
}
