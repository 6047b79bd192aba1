// dist/web/ in a headless browser, against the native program. scripts/test_packages runs this.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, PROJECT } from "./browser.mjs";
import { CORPUS, folder, HERO, needsCorpus, rigbake, serve, STOCKY, TALL, WALK } from "./packages.mjs";

cpSync(join(PROJECT, "dist/web"), join(folder, "site/tools"), { recursive: true });
const hosted = `${await serve(join(folder, "site"))}tools/`;
const browser = await launch();
after(() => browser.close());

/** Runs `work` on the page, which must not log an error, open a dialog or ask for anything. */
async function visit(work, address = hosted) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 760 }, reducedMotion: "reduce" });
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  context.on(
    "request",
    (request) => request.url() === address || /^(blob|data):/.test(request.url()) || problems.push(request.url()),
  );
  try {
    await page.goto(address);
    await work(page);
    assert.deepEqual(problems, []);
  } finally {
    await context.close();
  }
}

async function drop(page, selector, ...paths) {
  const files = paths.map((path) => [basename(path), readFileSync(path).toString("base64")]);
  await page.locator(selector).evaluate((target, dropped) => {
    const dataTransfer = new window.DataTransfer();
    for (const [name, bytes] of dropped)
      dataTransfer.items.add(new window.File([Uint8Array.from(window.atob(bytes), (c) => c.charCodeAt(0))], name));
    target.dispatchEvent(new window.DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, files);
}

async function download(page, format) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.click(`#${format}`)]);
  await file.saveAs(join(folder, `page.${format}`));
  return `page.${format}`;
}

function whenBaked(page, count) {
  return page.waitForFunction((wanted) => document.querySelectorAll("#clips .done").length === wanted, count);
}

test("the samples play before and after, from a host and from a disk", async () => {
  for (const address of [hosted, pathToFileURL(join(folder, "site/tools/index.html")).href]) {
    await visit(async (page) => {
      await page.click("#samples");
      await whenBaked(page, 2);
      const preview = page.frameLocator("iframe");
      await preview.getByText("Before: tall.glb").waitFor();
      await preview.getByRole("button", { name: "Play" }).waitFor();
      await page.getByRole("button", { name: "whole_body.glb", exact: true }).click();
      await preview.locator("#clips").getByText("sleep").click();
      assert.equal(await preview.locator("#open-clip").textContent(), "sleep");
      // Unless the user has asked for less motion, it plays at once.
      await page.emulateMedia({ reducedMotion: "no-preference" });
      await page.getByRole("button", { name: "tall.glb", exact: true }).click();
      await preview.getByRole("button", { name: "Pause" }).waitFor();
    }, address);
  }
});

test("a real clip and character download as the program bakes them", needsCorpus, () =>
  visit(async (page) => {
    await drop(page, "#character-drop", HERO);
    await drop(page, "#clips-drop", WALK);
    await whenBaked(page, 1);
    for (const format of ["glb", "fbx"]) {
      rigbake("bake", WALK, "--target", HERO, "-o", `program.${format}`);
      rigbake("diff", `program.${format}`, await download(page, format));
    }
  }),
);

test("a ready config, a config of one's own and a merge are the program's", () =>
  visit(async (page) => {
    await page.setInputFiles("#character-input", STOCKY);
    await page.setInputFiles("#clips-input", TALL);
    await page.selectOption("#config", "stairs.json");
    assert.match(await page.textContent("#about-config"), /onto a mesh of the ground/);
    await whenBaked(page, 1);
    rigbake("bake", TALL, "--target", STOCKY, "-c", join(PROJECT, "configs/stairs.json"), "-o", "program.glb");
    rigbake("diff", "program.glb", await download(page, "glb"));

    const [config, other] = [join(folder, "mine.json"), join(PROJECT, "samples/whole_body.glb")];
    writeFileSync(config, '{ "layers": [{ "type": "mirror" }] }');
    await drop(page, "main", config, other);
    await whenBaked(page, 2);
    await page.check("#merge");
    writeFileSync(config, '{ "layers": [{ "type": "mirror" }], "retarget": { "merge": true } }');
    rigbake("bake", TALL, other, "--target", STOCKY, "-c", config, "-o", "program.glb");
    rigbake("diff", "program.glb", await download(page, "glb"));
  }));

test("a bad file is explained as text, and the others are still baked", () =>
  visit(async (page) => {
    const name = "<img src=x onerror=alert(1)>.glb";
    writeFileSync(join(folder, name), readFileSync(TALL).subarray(0, 5000));
    await drop(page, "main", join(folder, name), TALL, STOCKY);
    await page.getByRole("button", { name: "Use stocky.glb as the character" }).click();
    await page.waitForSelector("#character .done");
    await whenBaked(page, 1);
    assert.match(await page.textContent("#problem-text"), /^<img src=x onerror=alert\(1\)>\.glb: .*truncated/);
    assert.ok(await page.isDisabled("#glb"));
    await drop(page, "#character-drop", join(PROJECT, "samples/stairs.gltf"));
    await page.getByText("stairs.gltf could not be used as the character").waitFor();
    await page.getByRole("button", { name: "Remove stairs.gltf" }).click();
    await whenBaked(page, 1);
    writeFileSync(join(folder, "wrong.json"), '{ "layer": [] }');
    await drop(page, "#character-drop", STOCKY, join(folder, "wrong.json"));
    await page.getByText("The config wrong.json cannot be used").waitFor();
  }));

test("a missing buffer is asked for, and used once it is dropped", needsCorpus, () =>
  visit(async (page) => {
    const fox = join(CORPUS, "khronos/fox");
    await drop(page, "#clips-drop", join(fox, "fox.gltf"));
    await page.getByText('"Fox.bin" is missing').waitFor();
    await drop(
      page,
      "main",
      ...readdirSync(fox)
        .filter((name) => name !== "fox.gltf")
        .map((name) => join(fox, name)),
    );
    await whenBaked(page, 1);
    assert.ok(readFileSync(join(folder, await download(page, "glb"))).includes(readFileSync(join(fox, "Texture.png"))));
  }),
);

test("it shows progress, and can be stopped and resumed while it bakes", () =>
  visit(async (page) => {
    await page.setInputFiles("#character-input", STOCKY);
    // The page itself clicks, as soon as it says that the first bake is under way.
    const said = page.evaluate(
      () =>
        new Promise((done) => {
          const status = document.getElementById("status");
          const observer = new window.MutationObserver(() => {
            if (!status.textContent.startsWith("Baking")) return;
            observer.disconnect();
            done(status.textContent);
            window.setTimeout(() => document.getElementById("stop").click());
          });
          observer.observe(status, { childList: true });
        }),
    );
    await page.setInputFiles("#clips-input", [TALL, STOCKY]);
    assert.equal(await said, "Baking tall.glb (1 of 2)");
    await page.getByRole("button", { name: "Resume" }).click();
    await whenBaked(page, 2);
    assert.ok(await page.isHidden("#work"));
  }));
