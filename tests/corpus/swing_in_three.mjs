// swing_in_three.mjs NODE_MODULES FILE CLIP NODE
// Plays a clip of a VRM with three-vrm's spring bones at 60 steps a second, and prints where a node is on each.

import fs from "node:fs";
import { pathToFileURL } from "node:url";

const [modules, file, clipName, nodeName] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(`${modules}/${path}`).href);
globalThis.self = globalThis;
const three = await load("three/build/three.module.js");
const { GLTFLoader } = await load("three/examples/jsm/loaders/GLTFLoader.js");
const { VRMSpringBoneLoaderPlugin } = await load("@pixiv/three-vrm-springbone/lib/three-vrm-springbone.module.js");

const loader = new GLTFLoader().register((parser) => new VRMSpringBoneLoaderPlugin(parser));
const { scene, animations, userData } = await loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, "");
const springs = userData.vrmSpringBoneManager;
const clip = animations.find(({ name }) => name === clipName);
const mixer = new three.AnimationMixer(scene);
mixer.clipAction(clip).play();

function step(seconds) {
  mixer.setTime(seconds);
  scene.updateMatrixWorld(true);
  springs.update(1 / 60);
  scene.updateMatrixWorld(true);
  return scene.getObjectByName(nodeName).getWorldPosition(new three.Vector3()).toArray();
}

for (let i = 0; i < 300; ++i) step(0);
console.log(JSON.stringify(Array.from({ length: Math.floor(clip.duration * 60) }, (_, i) => step(i / 60))));
