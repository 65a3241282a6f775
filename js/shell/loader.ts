/** The only script that each widget carries: it finds the bundle, once per page. */
import type { AnyModel, AnyWidget, RenderProps } from "@anywidget/types";

interface Bundle {
  render(props: RenderProps): void;
}

const HOLDER_WAIT_MS = 3000;
const page = globalThis as { nl2vizBundles?: Record<string, Promise<Bundle>> };
page.nl2vizBundles ??= {};
const bundles = page.nl2vizBundles;

async function evaluate(gzipped: DataView<ArrayBuffer>): Promise<Bundle> {
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const parts = [await new Response(stream).blob(), "\nexport default nl2viz"];
  const url = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
  const module = await import(url);
  URL.revokeObjectURL(url);
  return module.default;
}

/** The bundle, if the page has it already or this model carries it. */
function carried(model: AnyModel): Promise<Bundle> | undefined {
  const { version } = model.get("_library");
  if (model.get("_bundle")?.byteLength) bundles[version] ??= evaluate(model.get("_bundle"));
  return bundles[version];
}

async function fromHolder({ model, host }: RenderProps): Promise<Bundle | undefined> {
  const late = new Promise<never>((_, reject) => setTimeout(reject, HOLDER_WAIT_MS));
  late.catch(() => {});
  try {
    return carried(await Promise.race([host.getModel(model.get("_library").holder), late]));
  } catch {
    return undefined; // this host cannot reach another widget
  }
}

function fromKernel(model: AnyModel): Promise<Bundle | undefined> {
  return new Promise((resolve) => {
    model.on("change:_bundle", () => resolve(carried(model)));
    model.send({ name: "bundle" });
  });
}

export default {
  initialize({ model }) {
    carried(model); // not awaited: anywidget gives up on a model after two seconds
    // The notebook's file, from which a reloaded page starts, may hold an older picture.
    if (globalThis.nl2vizLab) model.send({ name: "picture" });
  },
  async render(props) {
    const { model, signal } = props;
    const bundle = (await carried(model)) ?? (await fromHolder(props)) ?? (await fromKernel(model));
    if (!signal?.aborted) bundle?.render(props);
  },
} satisfies AnyWidget;
