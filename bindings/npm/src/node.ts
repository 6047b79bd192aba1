// The entry point for Node.js, whose `fetch` reads no file.

import { readFile } from "node:fs/promises";
import { useWasm } from "./engine.js";

useWasm(() => readFile(new URL("core.wasm", import.meta.url)));

export * from "./index.js";
