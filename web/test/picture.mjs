// Makes preview.png and page.png in docs/images/: `scripts/package web && node web/test/picture.mjs`.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch, PROGRAM, PROJECT, settle } from "./browser.mjs";

const bake =
  "bake samples/tall.glb --target samples/stocky.glb -c configs/walk_and_look.json -o out/stocky.glb --preview";
execFileSync(PROGRAM, bake.split(" "), { cwd: PROJECT });
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1200, height: 760 } });
await page.goto(pathToFileURL(join(PROJECT, "out/stocky.glb.html")).href);
await page.locator("#scrub").fill("38");
await page.locator("#scrub").blur();
await page.uncheck("#skeleton");
await settle(page);
await page.screenshot({ path: join(PROJECT, "docs/images/preview.png") });

await page.setViewportSize({ width: 1440, height: 800 });
await page.emulateMedia({ reducedMotion: "reduce" });
await page.goto(pathToFileURL(join(PROJECT, "dist/web/index.html")).href);
await page.click("#samples");
await page.waitForSelector("#glb:enabled");
await page.frameLocator("iframe").locator("#scrub").fill("22");
await settle(page);
await page.screenshot({ path: join(PROJECT, "docs/images/page.png") });
await browser.close();
