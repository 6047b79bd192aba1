// The pages in headless Chromium. $RIGBAKE is the program, and $CHROMIUM the browser if it is not on the path.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
async function visit(name, work, viewport = { width: 1000, height: 700 }) {
  const page = await browser.newPage({ viewport });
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

function config(name, value) {
  writeFileSync(join(folder, name), JSON.stringify(value));
  return name;
}

/** What `diff` or `check` prints when it fails, and the words of the command that it gives to see why. */
function failure(...words) {
  const { status, stdout } = spawnSync(PROGRAM, words, { cwd: folder, encoding: "utf8" });
  assert.equal(status, 1, stdout);
  return { stdout, preview: /to see it: +rigbake (.*)/.exec(stdout)[1].split(" ") };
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
      orbit: () => page.dragAndDrop("#view", "#help", { force: true }),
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
    assert.match(await page.textContent("#differences button"), /turned|moved/);
    assert.match(await page.textContent("#faults button"), /pops by/);
    assert.match(await page.textContent("#clock"), /frame 30 /);
    await page.locator("#scrub").fill("3");
    await page.click("#faults button");
    await settle(page);
    assert.match(await page.textContent("#clock"), /frame 30 /);
    await page.keyboard.press("ArrowRight");
    await page.waitForURL(/frame=31&mark=hand_l/);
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
    await page.waitForURL(/tall\.glb\.html#clip=run/);
    assert.equal(await page.textContent("#clips [aria-current=true] span"), "run");
  });
  rigbake("bake", stocky, "-o", "popped", "--preview");
  await visit("popped/stocky.glb.html", async (page) => {
    await page.click("#index");
    await page.waitForURL(/index\.html$/);
    assert.equal(await page.locator("#rows a").count(), 6);
  });
});

test("the address holds the moment, and the view can be steered", () =>
  visit(
    "out/tall.glb.html",
    async (page) => {
      await page.click("#clips button:nth-child(2)");
      await page.locator("#scrub").fill("9");
      await page.locator("#mesh").press("Space");
      assert.ok(!(await page.isChecked("#mesh")));
      await page.keyboard.press("Alt+ArrowRight");
      await page.waitForURL(/#clip=run&frame=9&hide=mesh/);
      const whole = await picture(page);
      const view = await page.locator("#view").boundingBox();
      const captions = await page.locator("#captions").boundingBox();
      assert.ok(captions.y + captions.height <= view.y);
      await page.mouse.dblclick(view.x + 0.75 * view.width, view.y + 0.95 * view.height);
      await page.waitForURL(/focus=\w+(Foot|ToeBase).*,0,0,0$/);
      await page.mouse.wheel(0, -200);
      await page.waitForURL(/focus=.*,-0\.\d+,-?[\d.]+$/);
      const address = page.url();
      await page.click("#clips button:nth-child(3)");
      await page.goBack();
      // goBack() returns at the first change of address, which can be the page's own delayed save.
      await page.waitForURL((url) => url.href === address);
      await page.reload();
      await settle(page);
      assert.equal(page.url(), address);
      assert.equal(await page.textContent("#open-clip"), "run");
      assert.match(await page.textContent("#clock"), /frame 9 /);
      assert.notEqual(await picture(page), whole);
      await page.click("#reset");
      await page.waitForURL((url) => !url.hash.includes("focus"));
    },
    { width: 760, height: 560 },
  ));

test("an address that has not changed is not written again", () =>
  visit("out/tall.glb.html", async (page) => {
    await page.waitForURL(/#clip=/);
    await page.evaluate(() => {
      const replace = window.history.replaceState.bind(window.history);
      window.written = [];
      window.history.replaceState = (state, title, address) => {
        window.written.push(address);
        replace(state, title, address);
      };
    });
    // Choosing a clip first saves the moment that it leaves.
    await page.click("#clips button:nth-child(2)");
    assert.deepEqual(await page.evaluate(() => window.written), []);
  }));

test("the page agrees with the diff that printed its command", async () => {
  const nudge = (clips, degrees) => ({
    type: "effector",
    clips,
    joint: "left_hand",
    rotation: { axis: [1, 0, 0], degrees },
  });
  rigbake("bake", stocky, "-o", "golden/a.glb");
  rigbake(
    "bake",
    stocky,
    "-c",
    config("d.json", { layers: [nudge("run", 0.02), nudge("idle", 0.04)] }),
    "-o",
    "new/a.glb",
  );
  rigbake(...failure("diff", "golden", "new", "--rotation-deg", "0.01").preview);
  await visit("preview.html", async (page) => {
    assert.equal(await page.locator("#clips .differs").count(), 2);
    assert.equal(await page.textContent("#open-clip"), "idle");
    assert.deepEqual(await page.locator("#captions span").allTextContents(), [
      "Before: golden/a.glb",
      "After: new/a.glb",
    ]);
  });
});

/** How many of the view's pixels are about this red, green and blue. */
async function countPixels(page, colour) {
  await settle(page);
  return page.evaluate((colour) => {
    const view = document.getElementById("view");
    const pen = Object.assign(document.createElement("canvas"), { width: view.width, height: view.height }).getContext(
      "2d",
    );
    pen.drawImage(view, 0, 0);
    const { data } = pen.getImageData(0, 0, view.width, view.height);
    return data.filter((_, i) => i % 4 === 0 && colour.every((value, c) => Math.abs(data[i + c] - value) < 8)).length;
  }, colour);
}

test("a sunk foot is marked on the skin, and the plot gives the finding's number", async () => {
  rigbake("bake", tall, "--clip", "walk", "-o", "walk.glb");
  const { stdout, preview } = failure("check", "walk.glb", "-c", config("e.json", { check: { ground_m: 0.08 } }));
  rigbake(...preview);
  await visit("preview.html", async (page) => {
    await page.click("#faults >> text=under the ground");
    assert.ok((await countPixels(page, [255, 26, 26])) > 20);
    const depth = /under the ground by ([\d.]+)/.exec(stdout)[1];
    assert.ok((await page.getAttribute("#charts", "aria-label")).includes(` -${depth}`));
    await page.uncheck("#contacts");
    assert.equal(await countPixels(page, [255, 26, 26]), 0);
  });
});

test("a trimmed, retargeted clip stays in step with its source", async () => {
  const trim = config("f.json", { layers: [{ type: "trim", start: 0.3, end: 1.5 }] });
  rigbake("bake", tall, "--clip", "walk", "--target", stocky, "-c", trim, "-o", "cut.glb", "--preview");
  await visit("cut.glb.html", async (page) => {
    await page.locator("#scrub").fill("30");
    await settle(page);
    assert.equal(await page.textContent("#before-caption"), "Before: tall.glb at 1.300 s");
  });
});

test("a file with no clips, with a NaN key or with morph targets has a page", async () => {
  const features = JSON.parse(readFileSync(join(PROJECT, "tests/fuzz/features.gltf"), "utf8"));
  rigbake("bake", config("still.gltf", { ...features, animations: undefined }), "-o", "still.glb", "--preview");
  await visit("still.glb.html", async (page) => assert.equal(await page.textContent("#open-clip"), "rest pose"));

  // Only the morph weights move.
  const [clip] = features.animations;
  const channels = clip.channels.filter(({ target }) => target.path === "weights");
  rigbake("preview", config("morphs.gltf", { ...features, animations: [{ ...clip, channels }] }), "-o", "morphs.html");
  await visit("morphs.html", async (page) => {
    const first = await picture(page);
    await page.locator("#scrub").fill("15");
    assert.notEqual(await picture(page), first);
  });

  rigbake("bake", tall, "--clip", "walk", "-o", "nan.gltf");
  const { accessors, animations, bufferViews } = JSON.parse(readFileSync(join(folder, "nan.gltf"), "utf8"));
  const keys = animations[0].samplers.map(({ output }) => accessors[output]).find(({ count }) => count > 9);
  const bytes = readFileSync(join(folder, "nan.bin"));
  bytes.writeFloatLE(NaN, (bufferViews[keys.bufferView].byteOffset ?? 0) + (keys.byteOffset ?? 0) + 48);
  writeFileSync(join(folder, "nan.bin"), bytes);
  rigbake(...failure("check", "nan.gltf").preview);
  await visit("preview.html", async (page) => assert.match(await page.textContent("#faults button"), /NaN/));
});
