// load_in_clients.mjs NODE_MODULES JOINT SECONDS FILE...
// Prints, for each file and client, its clips and where the joint is at that time of the first, as JSON.

import fs from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [modules, joint, seconds, ...files] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(`${modules}/three/${path}`).href);
// Enough of a browser for the loaders to skip textures.
globalThis.self = globalThis;
const three = await load("build/three.module.js");
three.TextureLoader.prototype.load = () => new three.Texture();
const { GLTFLoader } = await load("examples/jsm/loaders/GLTFLoader.js");
const { FBXLoader } = await load("examples/jsm/loaders/FBXLoader.js");

async function inThree(file) {
  const bytes = new Uint8Array(fs.readFileSync(file)).buffer;
  const gltf = new GLTFLoader().register(() => ({ name: "no_textures", loadTexture: async () => null }));
  const loaded = file.endsWith(".fbx") ? new FBXLoader().parse(bytes, "") : await gltf.parseAsync(bytes, "");
  const scene = loaded.scene ?? loaded;
  const mixer = new three.AnimationMixer(scene);
  mixer.clipAction(loaded.animations[0]).play();
  mixer.update(Number(seconds));
  const metres = (scene.userData.unitScaleFactor ?? 100) / 100;
  return {
    clips: loaded.animations.map(({ name, duration, userData }) => ({ name, duration, extras: userData })),
    position: scene.getObjectByName(joint).getWorldPosition(new three.Vector3()).multiplyScalar(metres).toArray(),
  };
}

async function inBabylon(file) {
  const require = createRequire(`${modules}/`);
  const babylon = require("babylonjs");
  require("babylonjs-loaders");
  babylon.Logger.LogLevels = babylon.Logger.NoneLogLevel;
  const scene = new babylon.Scene(new babylon.NullEngine());
  scene.useRightHandedSystem = true;
  const options = { pluginExtension: ".glb", pluginOptions: { gltf: { skipMaterials: true, animationStartMode: 0 } } };
  await babylon.AppendSceneAsync(new Uint8Array(fs.readFileSync(file)), scene, options);
  const groups = scene.animationGroups;
  const rate = groups[0].targetedAnimations[0].animation.framePerSecond;
  groups[0].start().goToFrame(Number(seconds) * rate);
  const node = scene.getTransformNodeByName(joint);
  node.computeWorldMatrix(true);
  return {
    clips: groups.map(({ name, from, to }) => ({ name, duration: (to - from) / rate })),
    position: node.getAbsolutePosition().asArray(),
  };
}

const results = [];
for (const file of files) {
  results.push({ file, client: "three.js", ...(await inThree(file)) });
  if (file.endsWith(".glb")) results.push({ file, client: "Babylon.js", ...(await inBabylon(file)) });
}
process.stdout.write(`\n${JSON.stringify(results)}\n`, () => process.exit(0));
