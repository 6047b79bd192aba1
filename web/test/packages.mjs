// What the tests of the npm package and of the page that bakes share.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import process from "node:process";
import { after } from "node:test";
import { PROGRAM, PROJECT } from "./browser.mjs";

export const [TALL, STOCKY] = ["tall.glb", "stocky.glb"].map((name) => join(PROJECT, "samples", name));
export const CORPUS = join(process.env.RIGBAKE_SHARED ?? "unset", "corpus");
export const [WALK, HERO] = ["cmu-fbx/07_01_walk.fbx", "mesh2motion/human_male.glb"].map((name) => join(CORPUS, name));
export const needsCorpus = { skip: !existsSync(CORPUS) && "set RIGBAKE_SHARED to the folder that holds the corpus" };

/** Empty at first, and outside the checkout. */
export const folder = mkdtempSync(join(tmpdir(), "rigbake-"));
after(() => rmSync(folder, { recursive: true }));

export function run(command, words, { code = 0, ...options } = {}) {
  const result = spawnSync(command, words, { cwd: folder, encoding: "utf8", ...options });
  assert.equal(result.status, code, result.stdout + result.stderr);
  return result;
}

/** The native program. */
export function rigbake(...words) {
  return run(PROGRAM, words);
}

/** A static host on this machine, which sends no header but the type. Gives its address. */
export async function serve(root) {
  const types = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
  const server = createServer(({ url }, response) => {
    const file = join(root, url.endsWith("/") ? `${url}index.html` : url);
    if (!existsSync(file)) return response.writeHead(404).end();
    response
      .writeHead(200, { "Content-Type": types[extname(file)] ?? "application/octet-stream" })
      .end(readFileSync(file));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  server.unref();
  return `http://127.0.0.1:${server.address().port}/`;
}
