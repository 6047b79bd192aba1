// The pages in a headless browser, which browser.mjs chooses. $RIGBAKE is the program.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { pathToFileURL, URL, URLSearchParams } from "node:url";
import { launch, PROGRAM, PROJECT, settle } from "./browser.mjs";

/** For any one step, on a machine that is busy with other tests. */
const PATIENCE_MS = 120_000;
const HOSTILE = "</script><img src=x onerror=alert(1)>{{title}}$&";
const folder = mkdtempSync(join(tmpdir(), "rigbake-"));
const browser = await launch();
const context = await browser.newContext();
context.setDefaultTimeout(PATIENCE_MS);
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
  const page = await context.newPage();
  await page.setViewportSize(viewport);
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(dialog.message()));
  page.on("request", (request) => request.isNavigationRequest() || problems.push(request.url()));
  try {
    const [file, hash] = name.split("#");
    await page.goto(pathToFileURL(join(folder, file)).href + (hash ? `#${hash}` : ""));
    await settle(page);
    const result = await work(page);
    assert.deepEqual(problems, []);
    return result;
  } finally {
    await page.close();
  }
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
      const at = { clientX: view.x + 0.75 * view.width, clientY: view.y + 0.95 * view.height };
      await page.mouse.move(at.clientX, at.clientY);
      // Playwright's own double click reaches Firefox as two single ones.
      await page.evaluate(
        (at) => document.getElementById("view").dispatchEvent(new window.MouseEvent("dblclick", at)),
        at,
      );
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

/** The x and y of each of the view's pixels that is about this red, green and blue, as shares of its size. */
async function pixelsOf(page, colour, tolerance = 8) {
  await settle(page);
  const text = await page.evaluate(
    ([colour, tolerance]) => {
      const view = document.getElementById("view");
      const { width, height } = view;
      const pen = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
      pen.drawImage(view, 0, 0);
      const { data } = pen.getImageData(0, 0, width, height);
      const found = [];
      for (let i = 0; i < width * height; i++) {
        if (colour.every((value, c) => Math.abs(data[4 * i + c] - value) < tolerance))
          found.push([(i % width) / width, Math.floor(i / width) / height]);
      }
      return JSON.stringify(found);
    },
    [colour, tolerance],
  );
  return JSON.parse(text);
}

async function countPixels(page, colour) {
  return (await pixelsOf(page, colour)).length;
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

test("a trimmed, retimed and retargeted clip stays in step with its source", async () => {
  const trim = config("f.json", {
    layers: [
      { type: "trim", start: 0.3, end: 1.5 },
      { type: "retime", speed: 0.5 },
    ],
  });
  rigbake("bake", tall, "--clip", "walk", "--target", stocky, "-c", trim, "-o", "cut.glb", "--preview");
  await visit("cut.glb.html", async (page) => {
    await page.locator("#scrub").fill("30");
    await settle(page);
    assert.equal(await page.textContent("#before-caption"), "Before: tall.glb at 0.800 s");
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

const MARK = [255, 238, 0];
const ghostOf = (page) => pixelsOf(page, [240, 160, 80], 40);
const readJson = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));

/** The middle of the box round some pixels, and its height. */
function boxOf(pixels) {
  assert.ok(pixels.length > 50, `only ${pixels.length} pixels`);
  const [xs, ys] = [0, 1].map((axis) => pixels.map((pixel) => pixel[axis]).sort((a, b) => a - b));
  return { x: (xs[0] + xs.at(-1)) / 2, y: (ys[0] + ys.at(-1)) / 2, height: ys.at(-1) - ys[0] };
}

function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** The tall sample's walk as glTF, after `edit` has changed its document. */
function editedWalk(name, edit) {
  rigbake("bake", tall, "--clip", "walk", "-o", "plain.gltf");
  const document = readJson("plain.gltf");
  edit(document);
  return config(name, document);
}

/** A layer that turns a hand for one frame. */
function popAt(frame, degrees, joint) {
  const keys = [0, degrees, 0].map((own, i) => ({
    time: (frame - 1 + i) / 30,
    value: { axis: [1, 0, 0], degrees: own },
  }));
  return { type: "effector", joint, rotation: { keys } };
}

test("a page, its index, the report and check give the same findings", async () => {
  const layers = [popAt(30, 40, "left_hand"), { type: "effector", joint: "right_hand", position: [-3, 1, 0] }];
  const settings = config("g.json", { layers, output: { meshes: false, clip_name: "wait_{clip}" } });
  rigbake("bake", tall, "--clip", "idle", "-c", settings, "-o", "same", "--preview", "--report", "same.json");
  const checked = JSON.parse(spawnSync(PROGRAM, ["check", "same", "--json"], { cwd: folder, encoding: "utf8" }).stdout);
  const texts = (result) => result.files[0].clips[0].findings.map(({ text }) => text);
  assert.match(texts(checked).join(), /pops by/);
  assert.deepEqual(texts(readJson("same.json")), texts(checked));
  await visit("same/index.html", async (page) => {
    assert.deepEqual(await page.locator(".finding").allTextContents(), texts(checked));
    assert.match(await page.textContent("#rows"), /added by the bake.*"RightHand" is .* from its goal/);
    await page.click("#rows a");
    await page.waitForURL(/#clip=wait_idle&frame=/);
    assert.ok(await page.isHidden("#notice"));
    assert.deepEqual(await page.locator("#faults button").allTextContents(), texts(checked));
    assert.match(await page.textContent("#added"), /pops by/);
    assert.match(await page.textContent("#missed"), /RightHand/);
    assert.match(await page.textContent("#changes"), /lean.*knee/);
  });
});

test("only the report's body contacts are labelled, and no swinging foot", async () => {
  const flags = ["-c", join(PROJECT, "configs/walk_and_look.json"), "--preview", "--report", "readme.json"];
  rigbake("bake", tall, "--clip", "walk", "--target", stocky, "-o", "readme.glb", ...flags);
  const contacts = readJson("readme.json").files[0].clips[0].body_contacts ?? [];
  await visit("readme.glb.html#clip=walk&layout=after", async (page) => {
    for (let frame = 0; frame < 33; frame += 4) {
      await page.locator("#scrub").fill(String(frame));
      await settle(page);
      const due = contacts.filter((contact) => contact.start_frame <= frame && frame <= contact.end_frame);
      const label = await page.textContent("#touches");
      assert.equal(label, due.map(({ part, on }) => `${part} on ${on}`.replaceAll("_", " ")).join(" · "));
      assert.doesNotMatch(label, /foot/);
    }
  });
});

const OVERLAID = "#clip=walk&frame=8&layout=overlay&hide=pivots,gaze";

test("overlaid, a source shows on a target of its own colour, and faces as that does", async () => {
  const settings = config("h.json", { layers: [{ type: "root_motion", start_at_origin: true }] });
  // Its clip goes the other way than its rest pose faces.
  const turned = editedWalk("turned.gltf", ({ nodes, scenes, buffers, bufferViews, accessors, animations: [walk] }) => {
    const bytes = Buffer.from(new Float32Array([0, 0, 1, 0, 0]).buffer);
    const buffer =
      buffers.push({ byteLength: 20, uri: `data:application/octet-stream;base64,${bytes.toString("base64")}` }) - 1;
    const bufferView = bufferViews.push({ buffer, byteLength: 20 }) - 1;
    const common = { bufferView, componentType: 5126, count: 1 };
    const input = accessors.push({ ...common, type: "SCALAR", min: [0], max: [0] }) - 1;
    const output = accessors.push({ ...common, type: "VEC4", byteOffset: 4 }) - 1;
    scenes[0].nodes = [nodes.push({ name: "turntable", children: scenes[0].nodes }) - 1];
    const target = { node: scenes[0].nodes[0], path: "rotation" };
    walk.channels.push({ sampler: walk.samplers.push({ input, output }) - 1, target });
  });
  const ghosts = [];
  for (const source of ["plain.gltf", turned]) {
    rigbake("bake", source, "-c", settings, "-o", "over.glb", "--preview");
    ghosts.push(new Set((await visit(`over.glb.html${OVERLAID},skeleton`, ghostOf)).map(String)));
  }
  assert.ok(ghosts[0].size > 300, `only ${ghosts[0].size} pixels`);
  assert.ok([...ghosts[1]].filter((pixel) => ghosts[0].has(pixel)).length > 0.6 * ghosts[0].size);
});

test("overlaid, a bare skeleton shows through the mesh, at its size", async () => {
  const bare = config("i.json", { source: { height_m: 0.5 }, output: { meshes: false } });
  rigbake("bake", tall, "--clip", "walk", "-c", bare, "-o", "bare.glb");
  rigbake("bake", "bare.glb", "--target", stocky, "-o", "dressed.glb", "--preview");
  const own = await visit(`dressed.glb.html#clip=walk&frame=8&layout=after&hide=pivots,gaze,mesh`, (page) =>
    pixelsOf(page, [108, 182, 255], 50),
  );
  const [source, target] = [boxOf(await visit(`dressed.glb.html${OVERLAID}`, ghostOf)), boxOf(own)];
  assertNear(source.height, target.height, 0.07 * target.height);
  assertNear(source.y, target.y, 0.05 * target.height);
});

/** From its target, as the address has it. */
function cameraIn(url) {
  const [x, y, z, ...target] = new URLSearchParams(url.hash.slice(1)).get("camera")?.split(",").map(Number) ?? [];
  return [x - target[0], y - target[1], z - target[2]].map((value) => Math.sign(Math.round(100 * value)) + 0).join();
}

test("there are front and side views, and plots of knees and elbows with readings for Before", () =>
  visit("out/tall.glb.html#clip=walk&frame=20", async (page) => {
    await page.click("#front");
    await page.waitForURL((url) => cameraIn(url) === "0,0,1");
    await page.keyboard.press("3");
    await page.waitForURL((url) => cameraIn(url) === "1,0,0");
    const readings = await page.getAttribute("#charts", "aria-label");
    for (const plot of ["Knee bend, °", "Elbow bend, °", "Foot speed, cm/s"])
      assert.match(readings, new RegExp(`${plot}: L [\\d.]+ \\([\\d.]+\\), R [\\d.]+ \\([\\d.]+\\)`));
    const [, left, right] = /Knee bend, °: L ([\d.]+) .*?R ([\d.]+)/.exec(readings).map(Number);
    assert.notEqual(left, right);
    await page.selectOption("#plots", "limbs");
    await settle(page);
    assert.match(await page.getAttribute("#charts", "aria-label"), /^Knee bend[^;]*; Elbow bend[^;]*$/);
  }));

test("a link made with Follow off, or during play, opens on the same view and frame", async () => {
  const [hash, mark] = await visit("out/tall.glb.html#clip=walk&frame=0&mark=Head&layout=after", async (page) => {
    await page.uncheck("#follow");
    await page.locator("#scrub").fill("40");
    await page.waitForURL(/frame=40.*hide=follow/);
    return [new URL(page.url()).hash, boxOf(await pixelsOf(page, MARK))];
  });
  assert.ok(Math.abs(mark.x - 0.5) > 0.1);
  await visit(`out/tall.glb.html${hash}`, async (page) => {
    const again = boxOf(await pixelsOf(page, MARK));
    assertNear(again.x, mark.x, 0.01);
    assertNear(again.y, mark.y, 0.01);
    await page.click("#play");
    await page.waitForURL((url) => !url.hash.includes("frame=40&"));
    assert.equal(await page.textContent("#play"), "Pause");
    await page.click("#link");
    await settle(page);
    const [, time, frame] = /([\d.]+) s · frame (\d+)/.exec(await page.textContent("#clock"));
    assert.equal(time, (frame / 30).toFixed(3));
    assert.ok((await page.evaluate(() => window.location.hash)).includes(`frame=${frame}&`));
  });
});

test("Before is judged on the part that was kept, and F follows a joint of the source", async () => {
  const pops = config("j.json", { layers: [popAt(10, 60, "right_hand"), popAt(70, 30, "left_hand")] });
  rigbake("bake", tall, "--clip", "idle", "-c", pops, "-o", "pops.glb");
  const trim = config("k.json", { layers: [{ type: "trim", start: 1.5, end: 3 }] });
  rigbake("bake", "pops.glb", "--target", stocky, "-c", trim, "-o", "kept.glb", "--preview");
  rigbake("preview", "kept.glb", "--before", "pops.glb", "-o", "pair.html");
  for (const name of ["kept.glb.html", "pair.html"]) {
    await visit(name, async (page) => {
      assert.doesNotMatch(await page.textContent("#old-faults"), /RightHand/);
      await page.click('#old-faults >> text=/"LeftHand" pops/');
      await page.keyboard.press("f");
      await page.waitForURL(/frame=25&mark=LeftHand&focus=LeftHand/);
      assert.equal(await page.inputValue("#focus"), "hand_l");
      const rings = await pixelsOf(page, MARK);
      for (const middle of [0.25, 0.75]) {
        const ring = boxOf(rings.filter(([x]) => Math.abs(x - middle) < 0.25));
        assertNear(ring.x, middle, 0.01);
        assertNear(ring.y, 0.5, 0.02);
      }
    });
  }
});

test("the arrow keys and Space still work after a drop-down is used", () =>
  visit("out/tall.glb.html#clip=walk&frame=0", async (page) => {
    const choices = Object.entries({ layout: "overlay", speed: "0.5", focus: "Head", plots: "feet" });
    for (const [index, [id, value]] of choices.entries()) {
      await page.selectOption(`#${id}`, value);
      await page.focus(`#${id}`);
      await page.keyboard.press("ArrowRight");
      await page.waitForURL(new RegExp(`frame=${index + 1}&`));
      assert.equal(await page.inputValue(`#${id}`), value);
    }
    await page.focus("#layout");
    await page.keyboard.press("Space");
    assert.equal(await page.textContent("#play"), "Pause");
  }));

function scrollsSideways(page) {
  return page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll("#sheet")].some((own) => own.scrollWidth > own.clientWidth),
  );
}

test("a narrow page keeps its slider, and a black character can be seen", async () => {
  const black = editedWalk("black.gltf", ({ materials }) => {
    for (const material of materials) material.pbrMetallicRoughness = { baseColorFactor: [0, 0, 0, 1] };
  });
  rigbake("preview", black, "-o", "black.html");
  await visit(
    "black.html#clip=walk&hide=skeleton,pivots,gaze",
    async (page) => {
      assert.ok((await page.locator("#scrub").boundingBox()).width >= 140);
      assert.ok(!(await scrollsSideways(page)));
      // Lighter than the backdrop and its grid.
      assert.ok(boxOf(await pixelsOf(page, [175, 175, 175], 70)).height > 0.5);
    },
    { width: 683, height: 700 },
  );
});

test("the index fits 1280 pixels with every column, and keeps its order on Back", async () => {
  const keys = [...readFileSync(join(PROJECT, "web/src/page.ts"), "utf8").matchAll(/key: "(\w+)"/g)].map(
    ([, key]) => key,
  );
  const after = Object.fromEntries(keys.map((key) => [key, 1234.5]));
  const index = readFileSync(join(folder, "out/index.html"), "utf8");
  writeFileSync(join(folder, "out/full.html"), index.replace(/"after":\{[^}]*\}/, `"after":${JSON.stringify(after)}`));
  await visit(
    "out/full.html",
    async (page) => {
      assert.ok((await page.locator("th").count()) >= 20);
      assert.ok(!(await scrollsSideways(page)));
      await page.click("th >> text=Sinks, mm");
      const order = await page.locator("#rows a").allTextContents();
      await page.locator("#rows a").first().click();
      await page.waitForURL(/glb\.html#clip=.*frame=/);
      await page.evaluate(() => window.history.back());
      await page.waitForSelector("th[aria-sort] >> text=Sinks");
      assert.deepEqual(await page.locator("#rows a").allTextContents(), order);
    },
    { width: 1280, height: 700 },
  );
});

test("a filter finds words in any spelling, and says when it finds nothing", async () => {
  const names = ["Walk_Loop", "Walk_Start", ...Array.from({ length: 9 }, (_, i) => `Other ${i}`)];
  const ranges = names.map((name) => ({ name, end: 0.1 }));
  const settings = config("l.json", { layers: [{ type: "trim", ranges }], output: { meshes: false } });
  rigbake("bake", tall, "--clip", "idle", "-c", settings, "-o", "many", "--preview");
  for (const [name, items] of [
    ["tall.glb.html", "#clips button:visible > :first-child"],
    ["index.html", "#rows a"],
  ]) {
    await visit(`many/${name}`, async (page) => {
      await page.fill("#filter", "walk loop");
      assert.deepEqual(await page.locator(items).allTextContents(), ["Walk_Loop"]);
      assert.ok(await page.isHidden("#no-match"));
      await page.fill("#filter", "<b>swim");
      assert.match(await page.innerText("#no-match"), /No clip .*matches "<b>swim"/);
    });
  }
});
