// play_in_three.mjs NODE_MODULES SECONDS FILE...
// Prints, for each BVH or VRM animation, where three.js or three-vrm has its joints at that time, in metres.

import fs from "node:fs";
import { pathToFileURL } from "node:url";

const [modules, seconds, ...files] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(`${modules}/${path}`).href);
globalThis.self = globalThis;
const three = await load("three/build/three.module.js");

async function playBvh(file) {
  const { BVHLoader } = await load("three/examples/jsm/loaders/BVHLoader.js");
  const { skeleton, clip } = new BVHLoader().parse(fs.readFileSync(file, "utf8"));
  const bones = new Map(skeleton.bones.map((bone) => [bone.name, bone]));
  // The mixer would take the dot in a name such as "foot.l" for the start of a property.
  for (const track of clip.tracks) {
    const dot = track.name.lastIndexOf(".");
    const value = track.createInterpolant().evaluate(Number(seconds));
    bones.get(track.name.slice(0, dot))[track.name.slice(dot + 1)].fromArray(value);
  }
  const metres = (bone) => bone.getWorldPosition(new three.Vector3()).multiplyScalar(0.01).toArray();
  return Object.fromEntries(skeleton.bones.map((bone) => [bone.name, metres(bone)]));
}

async function playVrmAnimation(file) {
  const { GLTFLoader } = await load("three/examples/jsm/loaders/GLTFLoader.js");
  const { VRMAnimationLoaderPlugin } = await load("@pixiv/three-vrm-animation/lib/three-vrm-animation.module.js");
  const loader = new GLTFLoader().register((parser) => new VRMAnimationLoaderPlugin(parser));
  const loaded = await loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, "");
  const hips = loaded.userData.vrmAnimations[0].humanoidTracks.translation.get("hips");
  return { hips: [...hips.createInterpolant().evaluate(Number(seconds))] };
}

for (const file of files) {
  console.log("RESULT", JSON.stringify(await (file.endsWith(".bvh") ? playBvh : playVrmAnimation)(file)));
}
