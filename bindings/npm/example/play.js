import { bake } from "rigbake";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [hero, walk] = await Promise.all(["hero.glb", "walk.fbx"].map(async (url) => (await fetch(url)).arrayBuffer()));
const { bytes } = await bake(walk, { target: hero });
const { scene, animations } = await new GLTFLoader().parseAsync(bytes.buffer, "");
const mixer = new THREE.AnimationMixer(scene);
mixer.clipAction(animations[0]).play();

scene.add(new THREE.HemisphereLight(0xffffff, 0x445566, 3), new THREE.GridHelper(20, 20));
const camera = new THREE.PerspectiveCamera(40, window.innerWidth / window.innerHeight);
camera.position.set(6, 2, 3);
camera.lookAt(0, 1, 0);
const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(window.innerWidth, window.innerHeight);
document.body.append(renderer.domElement);
renderer.setAnimationLoop((milliseconds) => {
  mixer.setTime(milliseconds / 1000);
  renderer.render(scene, camera);
});
