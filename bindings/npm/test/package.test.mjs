// The tarball in dist/, installed in an empty folder, against the native program. scripts/test_packages runs this.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { TextDecoder } from "node:util";
import { launch, PROGRAM, PROJECT, settle } from "../../../web/test/browser.mjs";
import {
  CORPUS,
  folder,
  HERO,
  needsCorpus,
  rigbake,
  run,
  serve,
  STOCKY,
  TALL,
  WALK,
} from "../../../web/test/packages.mjs";

const tools = join(PROJECT, "web/node_modules");
const tarball = readdirSync(join(PROJECT, "dist")).find((name) => /^rigbake-.*\.tgz$/.test(name));
const write = (name, contents) => writeFileSync(join(folder, name), contents);
const read = (name) => readFileSync(join(folder, name));
const npx = (words, options) => run("npx", ["--no", "--offline", "--", "rigbake", ...words], options);
write("package.json", '{ "type": "module" }');
run("npm", ["install", "--offline", "--no-audit", "--no-fund", join(PROJECT, "dist", tarball)]);
write("entry.js", 'export * from "rigbake";');
const { bake, Character, check, diff, inspect } = await import(pathToFileURL(join(folder, "entry.js")));
const [tall, stocky] = [TALL, STOCKY].map((path) => readFileSync(path));
rigbake("bake", TALL, "--clip", "walk", "-o", "walk.fbx");
write("hero.glb", stocky);

test("it has no install step, no dependency and no native code", () => {
  const { scripts, dependencies, version } = JSON.parse(read("node_modules/rigbake/package.json"));
  assert.deepEqual([scripts, dependencies], [undefined, undefined]);
  assert.equal(npx(["--version"]).stdout, `rigbake ${version}\n`);
  const files = readdirSync(join(folder, "node_modules/rigbake"));
  assert.deepEqual(
    files.filter((name) => /\.(?!js|d\.ts|wasm|md)/.test(name.replace(".d.ts", ""))),
    [],
  );
});

test("real files bake as in the program", needsCorpus, async () => {
  const pairs = [
    [WALK, HERO],
    ["cmu-bvh/131_01_start_walk_stop.bvh", "rocketbox/male_adult_17.fbx"].map((name) => join(CORPUS, name)),
  ];
  for (const [source, character] of pairs) {
    const target = await Character.load(readFileSync(character));
    for (const format of ["glb", "fbx"]) {
      const { bytes } = await bake({ name: source, bytes: readFileSync(source) }, { target, format });
      write(`call.${format}`, bytes);
      rigbake("bake", source, "--target", character, "-o", `program.${format}`);
      rigbake("diff", `program.${format}`, `call.${format}`);
    }
    npx(["bake", source, "--target", character, "-o", "command.glb"]);
    rigbake("diff", "program.glb", "command.glb");
  }
});

test("every ready config bakes as in the program", async () => {
  const files = (name) => readFileSync(name);
  for (const name of readdirSync(join(PROJECT, "configs")).filter((own) => !/^(reference|rig)/.test(own))) {
    const path = join(PROJECT, "configs", name);
    rigbake("bake", TALL, "-c", path, "-o", "program.glb");
    const { bytes } = await bake(tall, { config: { name: path, bytes: files(path) }, files });
    const { passed, report } = await diff(read("program.glb"), bytes);
    assert.ok(passed, `${name}: ${JSON.stringify(report)}`);
  }
});

test("each format is written, and read again", async () => {
  for (const format of ["glb", "gltf", "fbx", "bvh", "vrma"]) {
    const { bytes, files } = await bake(tall, { format, clips: "walk" });
    const { report } = await inspect(bytes, { files: new Map(files.map((file) => [file.name, file.bytes])) });
    assert.deepEqual([report.body, report.clips.length], ["humanoid", 1], format);
  }
});

test("a VRM character stays one", async () => {
  const path = join(PROJECT, "tests/fuzz/features.gltf");
  rigbake("bake", path, "-o", "program.vrm");
  const { bytes, files } = await bake(read("program.vrm"), { format: "vrm" });
  assert.equal(files[0].name, "clip.vrm");
  assert.match(new TextDecoder().decode(bytes), /"VRMC_vrm"/);
  assert.ok((await diff(read("program.vrm"), bytes)).passed);
});

test("a bake gives its report, and tracks when asked", async () => {
  const { report, tracks } = await bake(read("walk.fbx"), { target: stocky, tracks: true });
  const [clip] = report.files[0].clips;
  assert.ok(clip.contacts.length > 1);
  assert.equal(tracks.clips[0].rotations.length, clip.frames * tracks.joints.length * 4);
  assert.equal((await check(tall, { config: { check: { ground_m: 0.5 } } })).passed, false);
});

test("errors are the program's, and leave it working", async () => {
  write("cut.glb", tall.subarray(0, 5000));
  const message = run(PROGRAM, ["bake", "cut.glb", "-o", "a.glb"], { code: 3 }).stderr.slice("error: ".length, -1);
  await assert.rejects(bake({ name: "cut.glb", bytes: read("cut.glb") }), {
    name: "RigbakeError",
    kind: "file",
    message,
  });
  await assert.rejects(bake(tall, { config: { layers: [{ type: "foot_rol" }] } }), {
    kind: "usage",
    message: /did you mean "foot_roll"/,
  });
  await assert.rejects(bake({ name: "a.dae", bytes: tall.subarray(1) }), /a\.dae: \.dae files need Assimp/);
  await assert.rejects(bake("walk.fbx"), /give its contents/);
  const files = () => assert.fail("offline");
  await assert.rejects(bake(tall, { config: { extends: "a.json" }, files }), /a\.json: cannot read it: .*offline/);
  const target = await Character.load(stocky);
  assert.ok((await bake(tall, { target, clips: "idle" })).bytes.length > 0);
  target.dispose();
  await assert.rejects(bake(tall, { target }), /load it again/);
});

test("the command has the program's flags, cache and exit codes", () => {
  assert.equal(npx(["bake", "--help"]).stdout, rigbake("bake", "--help").stdout);
  const words = [
    "bake",
    "*.fbx",
    "-c",
    "-",
    "-o",
    "out é/",
    "--format",
    "gltf",
    "--preview",
    "-j",
    "2",
    "--clip",
    "walk",
  ];
  const input = '{ "layers": [{ "type": "mirror" }] }';
  assert.match(npx(words, { input }).stderr, /baked walk\.fbx/);
  assert.match(npx(words, { input }).stderr, /up to date|1 cached/);
  assert.equal(JSON.parse(npx(["diff", "walk.fbx", "out é/walk.gltf", "--json"], { code: 1 }).stdout).version, 1);
  assert.match(npx(["bake", "walk.fbx", "-o", "./walk.fbx"], { code: 2 }).stderr, /would overwrite an input/);
  assert.match(npx(["inspect", "absent.glb"], { code: 3 }).stderr, /^error: absent\.glb: cannot read it/);
});

test("the manual's examples run and have the right types", () => {
  const manual = readFileSync(join(PROJECT, "docs/javascript.md"), "utf8");
  const code = [...manual.matchAll(/```js\n(.*?)```/gs)].map((match) => match[1]).join("\n");
  write("manual.js", code);
  run("node", ["manual.js"]);
  write("manual.ts", `${code}\n// @ts-expect-error\nawait bake(walk, { format: "obj" });`);
  const types = ["--typeRoots", join(tools, "@types"), "--types", "node"];
  run(join(tools, ".bin/tsc"), [
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    ...types,
    "manual.ts",
  ]);
});

test("a bundler takes it for a browser", () => {
  const { stdout } = run(join(tools, ".bin/esbuild"), ["entry.js", "--bundle", "--format=esm", "--platform=browser"]);
  assert.match(stdout, /new URL\("core\.wasm", import\.meta\.url\)/);
});

test("the example plays in three.js", async (t) => {
  cpSync(join(folder, "node_modules/rigbake/example"), folder, { recursive: true });
  symlinkSync(join(tools, "three"), join(folder, "node_modules/three"));
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 400, height: 300 } });
  page.setDefaultTimeout(120_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  await page.goto(await serve(folder));
  await page.waitForSelector("canvas");
  await settle(page);
  const [first, second] = [await page.screenshot(), await page.screenshot()];
  assert.deepEqual(problems, []);
  assert.ok(!first.equals(second), "it moves");
});
