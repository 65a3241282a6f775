/** What widgets/base.py tells the page. */

export interface Offer {
  text: string;
  label: string;
}

/** A stretch of the description that has a menu. `start` counts code points. */
export interface Part {
  kind: string;
  start: number;
  text: string;
}

/** Empty until something is drawn. */
export interface About {
  description?: string;
  parts?: Part[];
  /** Other likely readings of the last message. */
  alternatives?: Offer[];
  caption?: string;
  notes?: string[];
  suggestions?: Offer[];
  /** What can be done about turns and chats that are kept, but not in effect. */
  offers?: Offer[];
  unchecked?: boolean;
  canUndo?: boolean;
  canRedo?: boolean;
  endings?: string[];
  sql?: string;
  /** A CSS selector for the still picture of this widget. */
  picture?: string;
  /** By which the JupyterLab plugin finds that picture, and so the cell. */
  pictureId?: string;
}

export interface Step {
  name: string;
  seconds: number | null;
  tokens: number;
  detail: string;
}

export interface Line {
  id: string;
  message: string;
  status: "queued" | "running" | "done" | "question" | "error" | "suspended";
  reply: string;
  withdrawn: string;
  by: "built-in" | "model" | "call";
  typed: boolean;
  in_cell?: boolean;
  choices: Offer[];
  steps: Step[];
  requests: number;
}

export type TurnArguments =
  | { message: string; picked?: boolean; ask_model?: boolean }
  | { message: string; edit: { line: string; part: number; option: string } }
  | { move: "undo" | "redo" }
  | { tool: string; arguments: object };

/** What the chat's pieces may do. */
export interface Actions {
  take(turn: TurnArguments): void;
  request<T>(name: string, args?: object): Promise<T>;
  viewpoint(): object | undefined;
}
