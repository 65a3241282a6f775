/**
 * JupyterLab loads a prebuilt extension as a Module Federation container. The plugin imports
 * nothing of JupyterLab's, so its container needs no bundler's runtime.
 */
import { plugin } from "./plugin";

const page = globalThis as { _JUPYTERLAB?: Record<string, object> };

page._JUPYTERLAB ??= {};
page._JUPYTERLAB["nl2viz-widget"] = {
  init() {},
  get: async () => () => ({ __esModule: true, default: plugin }),
};
