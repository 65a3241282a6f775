/** The contract between the shell, which owns the chat, and the stage that draws above it. */

export interface Theme {
  dark: boolean;
  text: string;
  muted: string;
  grid: string;
  background: string;
  accent: string;
  font: string;
}

export interface Host {
  /** One of the view's parts. Its numpy arrays arrive as flat typed arrays, row by row. */
  part<T>(name: string): T;
  theme(): Theme;
  /** Ask the kernel. Absent in an exported page, which has none. */
  request?<T>(name: string, args?: object): Promise<T>;
}

export interface Stage {
  /** Redraw after these parts changed. */
  update(changed: ReadonlySet<string>): void;
  /** The element's width or the theme changed. */
  refit(): void;
  /** The zoom and whatever else the page has changed. A picture gets it as the part `viewpoint`. */
  viewpoint?(): object | undefined;
  destroy(): void;
}

/** Draws at once into `element`, which is on the page and has a width. It sets its own height. */
export type Mount = (element: HTMLElement, host: Host) => Stage;
