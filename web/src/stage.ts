// The 3D view: one orbit, drawn once for each side or once for both.

import * as THREE from "three";
import { OrbitControls } from "three/examples/jsm/controls/OrbitControls.js";
import { stageScale } from "./data";
import type { Figure } from "./figure";

const BACKDROP = "#22272e";
const GRID_STEP = 0.5;
const GRID_REACH = 16;

/** Of short lines, since some renderers drop one that passes behind the camera. */
function makeGrid(): THREE.LineSegments {
  const points: number[] = [];
  for (let x = -GRID_REACH; x < GRID_REACH; x += GRID_STEP) {
    for (let z = -GRID_REACH; z < GRID_REACH; z += GRID_STEP)
      points.push(x, 0, z, x + GRID_STEP, 0, z, x, 0, z, x, 0, z + GRID_STEP);
  }
  const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(points, 3));
  return new THREE.LineSegments(geometry, new THREE.LineBasicMaterial({ color: "#444d59" }));
}

export class Stage {
  private readonly renderer: THREE.WebGLRenderer;
  private readonly scene = new THREE.Scene();
  private readonly orbit = new THREE.PerspectiveCamera(32, 1, 0.05, 300);
  private readonly controls: OrbitControls;
  private readonly sun = new THREE.DirectionalLight("#ffffff", 2.2);
  private readonly floor = new THREE.Group();
  /** Where each view was looking when it last followed. */
  private readonly anchors = new Map<Figure, THREE.Vector3>();

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly figures: Figure[],
    onChange: () => void,
  ) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, preserveDrawingBuffer: true });
    this.renderer.shadowMap.enabled = true;
    this.controls = new OrbitControls(this.orbit, canvas);
    this.controls.addEventListener("change", onChange);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(1024);
    Object.assign(this.sun.shadow.camera, { left: -3, right: 3, top: 3, bottom: -3 });
    const shade = new THREE.Mesh(
      new THREE.PlaneGeometry(12, 12).rotateX(-Math.PI / 2),
      new THREE.ShadowMaterial({ opacity: 0.4, depthWrite: false }),
    );
    shade.receiveShadow = true;
    this.floor.add(shade, makeGrid());
    this.scene.background = new THREE.Color(BACKDROP);
    this.scene.fog = new THREE.Fog(BACKDROP);
    this.scene.add(new THREE.HemisphereLight("#ffffff", "#505868", 1.5), this.sun, this.sun.target, this.floor);
    this.scene.add(...figures.map((figure) => figure.group));
  }

  /** Looks at the posed figure from ahead and to its left. */
  frame(figure: Figure): void {
    const box = figure.bounds();
    const standing = figure.data.height * stageScale(figure.data);
    const height = Math.max(box.max.y * 1.12, standing * 1.05, box.getSize(new THREE.Vector3()).length() * 0.7, 0.5);
    const [x, , z] = figure.data.forward;
    this.controls.target.set(0, 0.5 * height, 0);
    this.orbit.position.setFromSphericalCoords(2.3 * height, 1.38, Math.atan2(x, z) + 0.95).add(this.controls.target);
    this.controls.update();
  }

  /** Each inner list shares a view, which goes with its last figure. */
  draw(views: Figure[][], time: number, follow: boolean): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const size = this.renderer.getSize(new THREE.Vector2());
    if (size.x !== width || size.y !== height)
      this.renderer.setDrawingBufferSize(width, height, window.devicePixelRatio);
    this.renderer.setScissorTest(true);
    views.forEach((view, index) => {
      const lead = view[view.length - 1];
      const centre = (
        lead.data.hips >= 0 ? lead.position(lead.data.hips) : lead.bounds().getCenter(new THREE.Vector3())
      ).setY(0);
      if (follow) this.anchors.set(lead, centre);
      const anchor = this.anchors.get(lead) ?? centre;
      const camera = this.orbit.clone();
      camera.aspect = width / views.length / height;
      camera.position.add(anchor);
      camera.updateProjectionMatrix();
      const distance = this.controls.getDistance();
      Object.assign(this.scene.fog ?? {}, { near: distance + 2, far: distance + 0.8 * GRID_REACH });
      this.sun.target.position.copy(centre);
      this.sun.position.set(3, 9, 5).add(centre);
      this.placeFloor(lead, anchor, time);
      for (const figure of this.figures) figure.group.visible = view.includes(figure) && figure.take !== null;
      const area = new THREE.Vector4(
        (index * width) / views.length + index,
        0,
        width / views.length - 1 + index,
        height,
      );
      this.renderer.setViewport(area);
      this.renderer.setScissor(area);
      this.renderer.render(this.scene, camera);
    });
  }

  /** The grid has no end, and runs backwards under an in-place clip. */
  private placeFloor(figure: Figure, anchor: THREE.Vector3, time: number): void {
    const drift = new THREE.Vector3(...(figure.take?.ground?.velocity ?? [0, 0, 0]))
      .multiplyScalar(time)
      .applyMatrix4(figure.toStage)
      .setY(0);
    this.floor.position.subVectors(anchor, drift).divideScalar(GRID_STEP).round().multiplyScalar(GRID_STEP).add(drift);
  }
}
