/** The plugin for JupyterLab and Notebook 7. It edits cells, which a widget cannot reach. */
import { h } from "../shell/dom";
import type { App, Cell, Message, NotebookContext, Output } from "./jupyterlab";
import css from "./plugin.css";

const notebooks = new Set<NotebookContext>();

export const plugin = {
  id: "nl2viz-widget:plugin",
  description: "Keeps the still pictures of nl2viz widgets current, and writes a chat in its cell.",
  autoStart: true,
  activate(app: App): void {
    document.head.append(h("style", {}, css));
    globalThis.nl2vizLab = { rewriteCell };
    app.docRegistry.addWidgetExtension("Notebook", {
      createNew(panel, notebook) {
        const { iopubMessage } = notebook.sessionContext;
        const hear = (_: unknown, message: Message) => updatePicture(notebook, message);
        iopubMessage.connect(hear);
        // Two panels may show one notebook, so each has an entry of its own.
        const entry = { model: notebook.model, sessionContext: notebook.sessionContext };
        notebooks.add(entry);
        panel.disposed.connect(() => {
          iopubMessage.disconnect(hear);
          notebooks.delete(entry);
        });
      },
    });
  },
};

/** Each output of the notebook that holds this picture. */
function* placesOf(notebook: NotebookContext, picture: string): Generator<[Cell, number, Output]> {
  for (const cell of notebook.model.cells) {
    for (const [index, output] of cell.outputs?.toJSON().entries() ?? []) {
      if (output.metadata?.nl2viz?.picture === picture) yield [cell, index, output];
    }
  }
}

/** JupyterLab itself updates only the outputs of cells that ran since it opened the notebook. */
function updatePicture(notebook: NotebookContext, { header, content }: Message): void {
  const { data, metadata } = content;
  if (header.msg_type !== "update_display_data" || !metadata?.nl2viz) return;
  const { picture, mended } = metadata.nl2viz;
  for (const [cell, index, output] of placesOf(notebook, picture)) {
    // Setting the same picture again would mark the notebook as unsaved.
    if (textOf(output.data) !== textOf(data)) {
      cell.outputs?.set(index, { output_type: "display_data", data, metadata });
    }
    if (mended) removeError(cell, mended);
  }
}

/** A saved notebook has its keys in another order. */
function textOf(data: object = {}): string {
  return JSON.stringify(Object.entries(data).sort());
}

function removeError(cell: Cell, name: string): void {
  const index = cell.outputs?.toJSON().findIndex(({ ename }) => ename === name) ?? -1;
  if (index >= 0) cell.sharedModel.updateOutputs(index, index + 1, []);
}

function rewriteCell(picture: string, over: string[], text: string): boolean {
  for (const notebook of notebooks) {
    for (const [{ sharedModel }] of placesOf(notebook, picture)) {
      const source = sharedModel.getSource();
      if (!over.includes(source)) continue;
      sharedModel.updateSource(0, source.length, text);
      return true;
    }
  }
  return false;
}
