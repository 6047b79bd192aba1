// The pages in headless Chromium. $RIGBAKE is the program, and $CHROMIUM the browser if it is not on the path.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, PROGRAM, PROJECT, settle } from "./browser.mjs";

const HOSTILE = "</script><img src=x onerror=alert(1)>{{title}}$&";
const folder = mkdtempSync(join(tmpdir(), "rigbake-"));
const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function rigbake(...words) {
  const result = spawnSync(PROGRAM, words, { cwd: folder, encoding: "utf8" });
  assert.equal(result.status, 0, result.stderr);
}

/** Runs `work` on a page, which must not log an error, open a dialog or ask for anything. */
async function visit(name, work) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 700 } });
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
  await page.goto(pathToFileURL(join(folder, name)).href);
  await settle(page);
  await work(page);
  assert.deepEqual(problems, []);
  await page.close();
}

async function picture(page, id = "view") {
  await settle(page);
  return page.evaluate((id) => document.getElementById(id).toDataURL(), id);
}

const tall = join(PROJECT, "samples/tall.glb");
const stocky = join(PROJECT, "samples/stocky.glb");
rigbake("bake", tall, stocky, "-c", join(PROJECT, "configs/walk_and_look.json"), "-o", "out", "--preview");

test("it draws, and each control changes the picture", () =>
  visit("out/tall.glb.html", async (page) => {
    const seen = new Set([await picture(page)]);
    const charts = await picture(page, "charts");
    const actions = {
      scrub: () => page.locator("#scrub").fill("20"),
      step: () => page.click("#forward"),
      mesh: () => page.uncheck("#mesh"),
      pivots: () => page.uncheck("#pivots"),
      gaze: () => page.uncheck("#gaze"),
      overlay: () => page.selectOption("#layout", "overlay"),
      orbit: () => page.dragAndDrop("#view", "#after-caption", { force: true }),
      clip: () => page.click("#clips button:nth-child(2)"),
    };
    for (const [name, act] of Object.entries(actions)) {
      await act();
      const now = await picture(page);
      assert.ok(!seen.has(now), name);
      seen.add(now);
      if (name === "step") assert.equal(await page.textContent("#clock"), "0.700 s · frame 21 / 64");
    }
    assert.notEqual(await picture(page, "charts"), charts);
    await page.click("#play");
    await page.waitForFunction(() => document.getElementById("scrub").value !== "0");
  }));

test("names stay text, and a finding is a click from its frame", async () => {
  const output = { clip_name: "{clip}", root_name: HOSTILE };
  const trim = { type: "trim", start: 0, name: HOSTILE };
  const rotation = {
    keys: [0, 30, 0].map((degrees, i) => ({ time: (29 + i) / 30, value: { axis: [1, 0, 0], degrees } })),
  };
  writeFileSync(join(folder, "a.json"), JSON.stringify({ output, layers: [trim] }));
  writeFileSync(
    join(folder, "b.json"),
    JSON.stringify({ output, layers: [trim, { type: "effector", joint: "left_hand", rotation }] }),
  );
  for (const name of ["a", "b"])
    rigbake("bake", stocky, "--clip", "idle", "-c", `${name}.json`, "-o", `<b>${name}.glb`);
  rigbake("preview", "<b>b.glb", "--before", "<b>a.glb", "-o", "page.html");
  await visit("page.html", async (page) => {
    assert.equal(await page.title(), "<b>b.glb");
    assert.equal(await page.textContent("#clips button span"), HOSTILE);
    assert.deepEqual(await page.locator("#findings b").allTextContents(), ["check ", "diff "]);
    await page.click("#findings button:nth-child(2)");
    await settle(page);
    assert.match(await page.textContent("#clock"), /frame 30 /);
  });
});

test("the index sorts by the worst figure and leads to each clip", async () => {
  const rotation = {
    keys: [0, 40, 0].map((degrees, i) => ({ time: (29 + i) / 30, value: { axis: [1, 0, 0], degrees } })),
  };
  writeFileSync(
    join(folder, "c.json"),
    JSON.stringify({ layers: [{ type: "effector", clips: "idle", joint: "left_hand", rotation }] }),
  );
  rigbake("bake", tall, "-c", "c.json", "-o", "popped", "--preview");
  await visit("popped/index.html", async (page) => {
    assert.equal(await page.locator("#rows a").count(), 3);
    assert.equal(await page.locator("#rows a").first().textContent(), "idle");
    await page.click("text=run");
    assert.equal(await page.textContent("#clips [aria-current=true] span"), "run");
  });
});
