// node bundle_app.mjs PACKAGE OUTPUT: builds the page that bakes as one file, from the unpacked npm package. With all
// that it needs inside it, it runs from any host or from a disk, and its policy can forbid every connection.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const [packageFolder, output] = process.argv.slice(2);
const project = join(fileURLToPath(import.meta.url), "../..");
const NO_READY_CONFIGS = ["reference.json", "rig_names.json", "rigbake.schema.json"];

/** @param {string} name */
function bundled(name) {
  const { outputFiles } = buildSync({
    entryPoints: [join(project, "web/app", name)],
    alias: { rigbake: resolve(packageFolder, "index.js") },
    define: { "import.meta.url": '""' },
    loader: { ".png": "dataurl" },
    bundle: true,
    minify: true,
    target: "es2022",
    write: false,
  });
  return outputFiles.map((file) => file.text).join("");
}

/** @param {string} path */
function packed(path) {
  return gzipSync(readFileSync(path), { level: 9 }).toString("base64");
}

/** @type {import("./app/assets").Assets} */
const assets = {
  worker: bundled("worker.ts"),
  wasm: packed(join(packageFolder, "core.wasm")),
  configs: readdirSync(join(project, "configs"))
    .filter((name) => !NO_READY_CONFIGS.includes(name))
    .map((name) => ({ name, text: readFileSync(join(project, "configs", name), "utf8") })),
  samples: Object.fromEntries(
    readdirSync(join(project, "samples"))
      .filter((name) => /\.(glb|gltf)$/.test(name))
      .map((name) => [name, packed(join(project, "samples", name))]),
  ),
};
/** @type {Record<string, string>} */
const parts = {
  style: bundled("app.css"),
  script: bundled("app.ts"),
  data: JSON.stringify(assets).replaceAll("<", "\\u003c"),
};
const page = readFileSync(join(project, "web/app/index.html"), "utf8");
writeFileSync(
  output,
  page.replace(/{{(\w+)}}/g, (_, name) => parts[name]),
);
