// Builds the plugin as a prebuilt extension, laid out as in Jupyter's data folder.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const name = "nl2viz-widget";

export async function buildPlugin(dataFolder, options) {
  const { outputFiles } = await build({ ...options, entryPoints: ["lab/remote.ts"], write: false });
  const script = outputFiles[0].contents;
  // Browsers keep an extension's files for a year, so a changed script needs another name.
  const load = `static/${createHash("sha256").update(script).digest("hex").slice(0, 16)}.js`;
  const [, version] = readFileSync("../pyproject.toml", "utf8").match(/^version = "(.+)"/m);
  const files = {
    [load]: script,
    "package.json": JSON.stringify({
      name,
      version,
      jupyterlab: { _build: { load, extension: "./extension" } },
    }),
    "install.json": JSON.stringify({ packageManager: "python", packageName: name }),
  };
  const folder = `${dataFolder}/labextensions/${name}`;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(`${folder}/static`, { recursive: true });
  for (const [file, content] of Object.entries(files)) writeFileSync(`${folder}/${file}`, content);
}
