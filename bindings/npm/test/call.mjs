// node call.mjs PACKAGE SOURCE TARGET ROUNDS: the same as `rigbake_bench_call encode`, through the unpacked package.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [folder, sourcePath, targetPath, rounds] = process.argv.slice(2);
const { bake, Character } = await import(pathToFileURL(join(folder, "node.js")));
const [source, target] = [readFileSync(sourcePath), await Character.load(readFileSync(targetPath))];
for (let round = 0; round < Number(rounds); round++) {
  const start = process.cpuUsage();
  await bake(source, { target });
  const { user, system } = process.cpuUsage(start);
  process.stdout.write(`${(user + system) / 1e6}\n`);
}
