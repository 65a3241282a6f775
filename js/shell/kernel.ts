/** The widget's link to its kernel, which may be busy with a cell, or gone. */
import type { AnyModel } from "@anywidget/types";
import type { Signal } from "./lab";
import { unpack } from "./transport";

export const GONE = "The kernel was restarted or stopped. Run the cell again to go on.";
/** How long after the kernel has handled a message its receipt may still arrive. */
const RECEIPT_WAIT_MS = 2000;

/** JupyterLab's connection to the kernel. Other hosts have a part of it, or none. */
interface Connection {
  interrupt?(): Promise<void>;
  statusChanged?: Signal<string>;
  disposed?: Signal<string>;
}

export class Kernel {
  private waiting = new Map<string, PromiseWithResolvers<unknown>>();
  private lost = false;
  private connection?: Connection;
  /** Called when the kernel is found to be gone. */
  onGone = () => {};

  constructor(
    private model: AnyModel,
    private element: HTMLElement,
    signal: AbortSignal,
  ) {
    this.connection = (model.widget_manager as { kernel?: Connection } | undefined)?.kernel;
    model.on("msg:custom", ({ id, result, error }, buffers) => {
      const asked = this.waiting.get(id);
      this.waiting.delete(id);
      this.lost = false;
      if (error) asked?.reject(new Error(error));
      else asked?.resolve(unpack(result, buffers));
    });
    const follow = (_: unknown, status = "dead") => {
      if (["restarting", "autorestarting", "dead"].includes(status)) this.lose();
    };
    for (const change of [this.connection?.statusChanged, this.connection?.disposed]) {
      change?.connect(follow);
      signal.addEventListener("abort", () => change?.disconnect(follow));
    }
  }

  /** ipywidgets marks the element of a widget with no kernel, such as one from a saved state. */
  get isGone(): boolean {
    return this.lost || this.element.classList.contains("jupyter-widgets-disconnected");
  }

  /** Whether a cell waits for this widget's turn. */
  get holdsCell(): boolean {
    return Boolean(this.model.get("_holds_cell"));
  }

  get canStop(): boolean {
    return !this.holdsCell || Boolean(this.connection?.interrupt);
  }

  /** The kernel reads no message while a cell runs, so a cell's turn takes an interrupt. */
  stop(): void {
    if (this.holdsCell) this.connection?.interrupt?.().catch(() => {});
    this.tell("stop");
  }

  /** Send a message that the kernel answers only with a receipt. Returns its id. */
  tell(name: string, args: object = {}): string {
    const id = newId();
    // A kernel that does not know the widget handles the message, and says nothing.
    const status = ({ content }: { content: { execution_state: string } }) => {
      if (content.execution_state !== "idle") return;
      setTimeout(() => this.waiting.has(id) && this.lose(), RECEIPT_WAIT_MS);
    };
    this.send(id, name, args, { iopub: { status } }).catch(() => {});
    return id;
  }

  request = <T>(name: string, args: object = {}): Promise<T> =>
    this.send(newId(), name, args) as Promise<T>;

  private send(id: string, name: string, args: object, callbacks?: object): Promise<unknown> {
    const asked = Promise.withResolvers<unknown>();
    this.waiting.set(id, asked);
    try {
      this.model.send({ id, name, args, width: this.element.clientWidth }, callbacks);
    } catch {
      this.lost = true; // the host has closed the link
    }
    if (this.isGone) queueMicrotask(() => this.lose());
    return asked.promise;
  }

  private lose(): void {
    this.lost = true;
    for (const asked of this.waiting.values()) asked.reject(new Error(GONE));
    this.waiting.clear();
    this.onGone();
  }
}

function newId(): string {
  return Math.random().toString(36).slice(2);
}
