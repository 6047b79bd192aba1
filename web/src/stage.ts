// The 3D view: one orbit, drawn once for each side or once for both.

import * as THREE from "three";
import { OrbitControls } from "three/examples/jsm/controls/OrbitControls.js";
import { stageScale } from "./data";
import type { Figure } from "./figure";
import { facingOf, headingOf, squared } from "./placement";

const BACKDROP = "#2a3039";
const GRID_STEP = 0.5;
const GRID_REACH = 16;
const CLOSE_UP = 0.9;
/** A view that is narrower than this for its height zooms out, to keep the arms in it. */
const NARROWEST = 0.8;

/** Of short lines, since some renderers drop one that passes behind the camera. */
function makeGrid(): THREE.LineSegments {
  const points: number[] = [];
  for (let x = -GRID_REACH; x < GRID_REACH; x += GRID_STEP) {
    for (let z = -GRID_REACH; z < GRID_REACH; z += GRID_STEP)
      points.push(x, 0, z, x + GRID_STEP, 0, z, x, 0, z, x, 0, z + GRID_STEP);
  }
  const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(points, 3));
  return new THREE.LineSegments(geometry, new THREE.LineBasicMaterial({ color: "#4d5765" }));
}

export class Stage {
  private readonly renderer: THREE.WebGLRenderer;
  private readonly scene = new THREE.Scene();
  private readonly orbit = new THREE.PerspectiveCamera(32, 1, 0.02, 300);
  private readonly controls: OrbitControls;
  private readonly sun = new THREE.DirectionalLight("#ffffff", 2.2);
  private readonly floor = new THREE.Group();
  /** Where each view was looking when it last followed. */
  private readonly anchors = new Map<Figure, THREE.Vector3>();
  /** As they were last drawn, from left to right. */
  private views: { lead: Figure; camera: THREE.PerspectiveCamera }[] = [];

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly figures: Figure[],
    onChange: () => void,
  ) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, preserveDrawingBuffer: true });
    this.renderer.shadowMap.enabled = true;
    // Ahead of the controls' own zoom, which knows nothing of two views in one canvas.
    canvas.addEventListener("wheel", (event) => this.zoom(event), { capture: true, passive: false });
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
    this.controls.target.set(0, 0.5 * height, 0);
    this.orbit.position
      .setFromSphericalCoords(2.3 * height, 1.38, headingOf(figure.data) + 0.95)
      .add(this.controls.target);
    this.controls.update();
  }

  /** Looks level at the posed figure, from `angle` to the left of where it faces. */
  lookFrom(figure: Figure, angle: number): void {
    const heading = squared(facingOf(figure) ?? headingOf(figure.data), THREE.MathUtils.degToRad(20)) + angle;
    this.orbit.position
      .setFromSphericalCoords(this.controls.getDistance(), Math.PI / 2, heading)
      .add(this.controls.target);
    this.controls.update();
  }

  /** The x and z at which each figure's view last followed it. Without them, views start where the figures now are. */
  get anchor(): number[] {
    return this.figures.flatMap((figure) => {
      const { x, z } = this.anchors.get(figure) ?? figure.centre();
      return [x, z];
    });
  }

  set anchor(values: number[]) {
    this.anchors.clear();
    if (values.length !== 2 * this.figures.length) return;
    this.figures.forEach((figure, i) =>
      this.anchors.set(figure, new THREE.Vector3(values[2 * i], 0, values[2 * i + 1])),
    );
  }

  /** The camera's position and then its target, both from what it follows. */
  get camera(): number[] {
    return [...this.orbit.position.toArray(), ...this.controls.target.toArray()];
  }

  set camera(values: number[]) {
    this.orbit.position.fromArray(values);
    this.controls.target.fromArray(values, 3);
    this.controls.update();
  }

  /** For a camera that is about to follow a joint: it looks at that from close by, from the same side. */
  closeIn(): void {
    this.camera = [...this.orbit.position.clone().sub(this.controls.target).setLength(CLOSE_UP).toArray(), 0, 0, 0];
  }

  /** The joint of `figure` that is, or is like, the drawn one nearest to the pointer. */
  jointAt(event: MouseEvent, figure: Figure): number {
    const { lead, camera, pointer } = this.viewAt(event);
    const distances = lead.data.joints.map(({ drawn }, joint) => {
      const { x, y } = lead.position(joint).project(camera);
      return drawn ? Math.hypot((x - pointer.x) * camera.aspect, y - pointer.y) : Infinity;
    });
    return figure.jointLike(lead, lead.data.joints[distances.indexOf(Math.min(...distances))]?.name ?? "");
  }

  private viewAt({ offsetX, offsetY }: MouseEvent): Stage["views"][number] & { pointer: THREE.Vector2 } {
    const across = THREE.MathUtils.clamp(offsetX / this.canvas.clientWidth, 0, 0.999) * this.views.length;
    const pointer = new THREE.Vector2(2 * (across % 1) - 1, 1 - (2 * offsetY) / this.canvas.clientHeight);
    return { ...this.views[Math.floor(across)], pointer };
  }

  /** What is under the pointer, at the target's depth, stays under it. */
  private zoom(event: WheelEvent): void {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (this.views.length === 0) return;
    const { camera, pointer } = this.viewAt(event);
    const distance = this.controls.getDistance();
    const half = distance * Math.tan(THREE.MathUtils.degToRad(camera.getEffectiveFOV() / 2));
    const fixed = new THREE.Vector3(pointer.x * half * camera.aspect, pointer.y * half, 0)
      .applyQuaternion(camera.quaternion)
      .add(this.controls.target);
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
    const factor = THREE.MathUtils.clamp(distance * Math.exp(pixels / 600), 0.1, 100) / distance;
    for (const point of [this.orbit.position, this.controls.target]) point.sub(fixed).multiplyScalar(factor).add(fixed);
    this.controls.update();
  }

  /** Each inner list shares a view, which goes with its last figure, or with that one's `focus` joint. */
  draw(
    views: Figure[][],
    timeOf: (figure: Figure) => number,
    follow: boolean,
    focus: (figure: Figure) => number,
  ): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const size = this.renderer.getSize(new THREE.Vector2());
    if (size.x !== width || size.y !== height)
      this.renderer.setDrawingBufferSize(width, height, window.devicePixelRatio);
    this.renderer.setScissorTest(true);
    for (const figure of this.figures) {
      if (follow || !this.anchors.has(figure)) this.anchors.set(figure, figure.centre().setY(0));
    }
    this.views = views.map((view, index) => {
      const lead = view[view.length - 1];
      const centre = lead.centre().setY(0);
      const anchor = focus(lead) >= 0 ? lead.position(focus(lead)) : (this.anchors.get(lead) ?? centre);
      const camera = this.orbit.clone();
      camera.aspect = width / views.length / height;
      camera.zoom = Math.min(camera.aspect / NARROWEST, 1);
      camera.position.add(anchor);
      camera.updateProjectionMatrix();
      const distance = this.controls.getDistance();
      Object.assign(this.scene.fog ?? {}, { near: distance + 2, far: distance + 0.8 * GRID_REACH });
      this.sun.target.position.copy(centre);
      this.sun.position.set(3, 9, 5).add(centre);
      this.placeFloor(lead, anchor.clone().setY(0), timeOf(lead));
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
      return { lead, camera };
    });
  }

  /** The grid has no end, and runs backwards under an in-place clip. */
  private placeFloor(figure: Figure, anchor: THREE.Vector3, time: number): void {
    const drift = new THREE.Vector3(...(figure.take?.ground?.velocity ?? [0, 0, 0]))
      .multiplyScalar(time)
      .applyMatrix3(new THREE.Matrix3().setFromMatrix4(figure.toStage))
      .setY(0);
    this.floor.position.subVectors(anchor, drift).divideScalar(GRID_STEP).round().multiplyScalar(GRID_STEP).add(drift);
  }
}
