/**
 * The little of JupyterLab's interface that the plugin uses. Its own packages would add hundreds
 * of others to every install.
 */
import type { Signal } from "../shell/lab";

export interface Output {
  output_type: string;
  ename?: string;
  data?: object;
  metadata?: { nl2viz?: PictureMark };
}

/** What widgets/picture.py writes in the metadata of a still picture. */
export interface PictureMark {
  picture: string;
  /** The name of the error that the cell ended with, once the chat has mended it. */
  mended?: string;
}

export interface Cell {
  /** Only a code cell has them. */
  outputs?: { toJSON(): Output[]; set(index: number, output: Output): void };
  sharedModel: {
    getSource(): string;
    updateSource(start: number, end: number, text: string): void;
    updateOutputs(start: number, end: number, outputs: Output[]): void;
  };
}

export interface Message {
  header: { msg_type: string };
  content: Pick<Output, "data" | "metadata">;
}

export interface NotebookContext {
  model: { cells: Iterable<Cell> };
  sessionContext: { iopubMessage: Signal<Message> };
}

export interface App {
  docRegistry: {
    addWidgetExtension(
      factory: "Notebook",
      extension: { createNew(panel: { disposed: Signal }, context: NotebookContext): void },
    ): void;
  };
}
