#!/usr/bin/env node
// The `rigbake` command. The module sets the exit code.

import { fileURLToPath } from "node:url";
import runProgram from "./program.js";

// The cache tells one build from another by its bytes.
const program = fileURLToPath(new URL("program.wasm", import.meta.url));
await runProgram({ arguments: process.argv.slice(2), preRun: [({ ENV }) => (ENV.RIGBAKE_PROGRAM = program)] });
