// node bundle.mjs FOLDER OUTPUT: builds both pages with the packages in FOLDER/node_modules, and writes them as lists of
// C++ strings.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const PIECE_LENGTH = 8000;
const packages = resolve(process.argv[2] ?? ".", "node_modules");
const source = join(fileURLToPath(import.meta.url), "../src");
/** @type {typeof import("esbuild")} */
const esbuild = createRequire(join(packages, "index.js"))("esbuild");

/** @param {string} name */
function bundled(name) {
  const { outputFiles } = esbuild.buildSync({
    entryPoints: [join(source, name)],
    nodePaths: [packages],
    bundle: true,
    minify: true,
    target: "es2020",
    lineLimit: 2000,
    legalComments: "eof",
    write: false,
  });
  return outputFiles.map((file) => file.text).join("");
}

/** @param {string} name */
function pageAsCpp(name) {
  const page = readFileSync(join(source, `${name}.html`), "utf8")
    .replace("{{style}}", () => bundled("style.css"))
    .replace("{{script}}", () => bundled(`${name}.ts`));
  const pieces = [];
  for (let at = 0; at < page.length; at += PIECE_LENGTH)
    pieces.push(`R"page(${page.slice(at, at + PIECE_LENGTH)})page"`);
  return `std::vector<const char*>{${pieces.join(",\n")}},\n`;
}

writeFileSync(process.argv[3] ?? "preview_pages.inc", pageAsCpp("player") + pageAsCpp("index"));
