/** What the plugin in js/lab offers to widgets. Other hosts have none. */

export interface Lab {
  /** Give `text` to the cell that shows this picture, if its source is one of `over`. */
  rewriteCell(picture: string, over: string[], text: string): boolean;
}

/** One of Lumino's, through which JupyterLab's objects announce a change. */
export interface Signal<T = void> {
  connect(slot: (sender: unknown, value: T) => void): void;
  disconnect(slot: (sender: unknown, value: T) => void): void;
}

declare global {
  var nl2vizLab: Lab | undefined;
}
