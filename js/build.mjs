// Builds the loader, the JupyterLab plugin, and one gzipped script for each file in entries/.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { parse } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { copyFonts } from "./export/fonts.mjs";
import { buildPlugin } from "./lab/build.mjs";

const folder = "../nl2viz_widget/static";
const shared = { bundle: true, minify: true, target: "es2022", loader: { ".css": "text" } };
const wanted = process.argv.slice(2);

mkdirSync(folder, { recursive: true });
if (!wanted.length || wanted.includes("still")) await copyFonts(`${folder}/fonts`);
await build({
  ...shared,
  entryPoints: ["shell/loader.ts"],
  format: "esm",
  outfile: `${folder}/loader.js`,
});
await buildPlugin(`${folder}/jupyter`, shared);
for (const file of readdirSync("entries")) {
  const { name } = parse(file);
  if (wanted.length && !wanted.includes(name)) continue;
  const { outputFiles } = await build({
    ...shared,
    entryPoints: [`entries/${file}`],
    globalName: "nl2viz",
    define: { "process.env.NODE_ENV": '"production"' },
    write: false,
  });
  writeFileSync(`${folder}/${name}.js.gz`, gzipSync(outputFiles[0].contents, { level: 9 }));
}
