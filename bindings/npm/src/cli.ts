#!/usr/bin/env node
// The `rigbake` command. The module sets the exit code.

import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import runProgram from "./program.js";

// By default V8 optimises much code that one run hardly uses, which is three quarters of a short bake's work.
setFlagsFromString("--wasm-tiering-budget=100000000");

// The cache tells one build from another by its bytes.
const program = fileURLToPath(new URL("program.wasm", import.meta.url));
await runProgram({ arguments: process.argv.slice(2), preRun: [({ ENV }) => (ENV.RIGBAKE_PROGRAM = program)] });
