// One character on the stage: its pose, mesh, skeleton and markers.

import * as THREE from "three";
import { floatsOf, frameAt, stageScale, type FigureData, type Packed, type Take, type Touch } from "./data";
import { Markers } from "./markers";
import { makeClay, makeGhost, makeSkin, type SkinPart } from "./skin";

export interface Shown {
  mesh: boolean;
  skeleton: boolean;
  pivots: boolean;
  gaze: boolean;
  contacts: boolean;
}

/** Overlaid, one figure is plain clay and the other a ghost that shows through it, whatever their own colours are. */
export type Look = "own" | "clay" | "ghost";

/** From a file's world to the stage. With `over`, it is moved along the ground to stand where that figure does. */
export interface Placement {
  scale: number;
  /** About the vertical. */
  turn: number;
  over?: Figure;
}

const UP = new THREE.Vector3(0, 1, 0);

export class Figure {
  readonly group = new THREE.Group();
  /** From the file's world to the stage, where every character is about as tall and stands on zero. */
  readonly toStage = new THREE.Matrix4();
  take: Take | null = null;

  private readonly worlds: THREE.Matrix4[];
  private readonly skin: SkinPart[];
  private readonly ground = new THREE.Vector4();
  private readonly terrain = new THREE.Mesh(
    new THREE.BufferGeometry(),
    new THREE.MeshLambertMaterial({ color: "#6e7f68", side: THREE.DoubleSide, transparent: true, opacity: 0.75 }),
  );
  private weights = new Map<number, Float32Array[]>();
  private readonly looks: THREE.Mesh["material"][];
  private readonly overlaid: Record<"clay" | "ghost", THREE.Material>;
  private readonly bones: [number, number][] = [];
  private readonly sticks: THREE.InstancedMesh;
  private readonly stickLook: THREE.MeshLambertMaterial;
  private readonly markers = new Markers();
  private tracks: Float32Array[][] = [];

  constructor(
    readonly data: FigureData,
    colour: string,
    onLoad: () => void,
  ) {
    this.worlds = data.joints.map(() => new THREE.Matrix4());
    this.skin = makeSkin(data, this.worlds, this.ground, onLoad);
    this.looks = this.skin.map(({ object }) => object.material);
    this.overlaid = { clay: makeClay(this.ground), ghost: makeGhost(colour) };
    data.joints.forEach((joint, index) => {
      let above = joint.parent;
      while (above >= 0 && !data.joints[above].drawn) above = data.joints[above].parent;
      if (joint.drawn && above >= 0) this.bones.push([above, index]);
    });
    this.stickLook = new THREE.MeshLambertMaterial({
      color: colour,
      emissive: colour,
      emissiveIntensity: 0.3,
      transparent: true,
    });
    const stick = new THREE.CylinderGeometry(0.45, 1, 1, 6).translate(0, 0.5, 0);
    this.sticks = new THREE.InstancedMesh(stick, this.stickLook, this.bones.length);
    Object.assign(this.sticks, { frustumCulled: false, castShadow: true, renderOrder: 1 });
    Object.assign(this.terrain, { matrixAutoUpdate: false, frustumCulled: false, receiveShadow: true });
    this.group.add(this.sticks, this.markers.group, this.terrain, ...this.skin.map(({ object }) => object));
  }

  setTake(take: Take | null, terrains: Packed[]): void {
    this.take = take;
    this.tracks = take?.tracks.map((track) => track.map(floatsOf)) ?? [];
    this.weights = new Map(take?.morphs.map(({ joint, weights }) => [joint, weights.map(floatsOf)]));
    this.markers.setTake(take, this.toStage);
    this.terrain.geometry.dispose();
    const corners = floatsOf(take?.terrain === undefined ? "" : terrains[take.terrain]);
    this.terrain.geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(corners, 3));
    this.terrain.geometry.computeVertexNormals();
  }

  jointNamed(name: string): number {
    return name === "" ? -1 : this.data.joints.findIndex((joint) => joint.name === name);
  }

  /** The joint that has this name; or else that plays the role which it, or the nearest above it, has on `other`. */
  jointLike(other: Figure, name: string): number {
    let found = this.jointNamed(name);
    for (let joint = other.jointNamed(name); joint >= 0 && found < 0; joint = other.data.joints[joint].parent)
      found = this.jointPlaying(other.data.joints[joint].role);
    return found;
  }

  /** From its right thigh to its left, as it is now posed. */
  across(): THREE.Vector3 | undefined {
    const [left, right] = [this.jointPlaying("left_upper_leg"), this.jointPlaying("right_upper_leg")];
    return left < 0 || right < 0 ? undefined : this.position(left).sub(this.position(right));
  }

  /** The middle of the body, as it is now posed. */
  centre(): THREE.Vector3 {
    return this.data.hips >= 0 ? this.position(this.data.hips) : this.bounds().getCenter(new THREE.Vector3());
  }

  touchesAt(time: number): Touch[] {
    return this.take?.touches.filter(({ start, end }) => start <= time + 1e-6 && time <= end + 1e-6) ?? [];
  }

  position(joint: number): THREE.Vector3 {
    return joint < 0 ? new THREE.Vector3() : new THREE.Vector3().setFromMatrixPosition(this.worlds[joint]);
  }

  /** Around its joints, as it is now posed. */
  bounds(): THREE.Box3 {
    const joints = this.bones.length > 0 ? this.bones.flat() : this.worlds.map((_, index) => index);
    return new THREE.Box3().setFromPoints(joints.map((joint) => this.position(joint)));
  }

  /** Moves its joints, but nothing that is drawn. */
  place(time: number, { scale, turn, over }: Placement = { scale: stageScale(this.data), turn: 0 }): void {
    if (!this.take) return;
    const frame = frameAt(this.take, time);
    const level = -scale * (this.take.floor?.point[1] ?? this.data.ground);
    this.toStage.makeRotationY(turn).scale(new THREE.Vector3().setScalar(scale)).setPosition(0, level, 0);
    this.solve(frame);
    if (!over) return;
    const offset = over.centre().sub(this.centre());
    this.toStage.setPosition(offset.x, level, offset.z);
    this.solve(frame);
  }

  /** `marked` is a joint, or -1. */
  pose(time: number, shown: Shown, look: Look, marked: number, placement?: Placement): void {
    const take = this.take;
    if (!take) return;
    const frame = frameAt(take, time);
    const asGhost = look === "ghost";
    this.place(time, placement);
    this.placeGround(take, time, asGhost, shown.contacts);
    const hasMesh = shown.mesh && this.skin.length > 0;
    this.skin.forEach(({ object, mesh }, i) => {
      const material = look === "own" ? this.looks[i] : this.overlaid[look];
      Object.assign(object, { visible: shown.mesh, material, castShadow: !asGhost, matrixWorldNeedsUpdate: true });
      if (mesh.morphs.length === 0) return;
      object.morphTargetInfluences = mesh.morphs.map(({ weight }, m) => {
        const values = this.weights.get(mesh.joint)?.[m] ?? [];
        const at = (index: number): number => values[Math.min(index, values.length - 1)] ?? weight;
        return THREE.MathUtils.lerp(at(Math.floor(frame)), at(Math.floor(frame) + 1), frame % 1);
      });
    });
    this.sticks.visible = shown.skeleton || !hasMesh;
    this.stickLook.depthTest = !hasMesh && !asGhost;
    this.placeSticks(hasMesh ? 0.006 : asGhost ? 0.016 : 0.024);
    const { head, face } = this.data;
    const gaze = new THREE.Ray(this.position(head), new THREE.Vector3(...face));
    if (head >= 0) gaze.direction.transformDirection(this.worlds[head]);
    this.markers.showGaze(shown.gaze && head >= 0 ? gaze : null, time);
    this.markers.showPivots(shown.pivots, time);
    const touches = shown.contacts ? this.touchesAt(time) : [];
    this.markers.showTouches(
      touches.map(({ joint, centre }) => new THREE.Vector3(...centre).applyMatrix4(this.worlds[joint])),
    );
    this.markers.flag(marked < 0 ? null : this.position(marked));
  }

  private jointPlaying(role: string): number {
    return role === "" ? -1 : this.data.joints.findIndex((joint) => joint.role === role);
  }

  /** A terrain is seen through, and marks nothing on the skin. */
  private placeGround(take: Take, time: number, asGhost: boolean, marks: boolean): void {
    const drift = new THREE.Vector3(...(take.ground?.velocity ?? [0, 0, 0])).multiplyScalar(time);
    this.terrain.matrix.makeTranslation(drift).premultiply(this.toStage);
    Object.assign(this.terrain, { visible: take.terrain !== undefined && !asGhost, matrixWorldNeedsUpdate: true });
    this.ground.set(0, 0, 0, 1);
    if (!take.floor || take.terrain !== undefined || !marks) return;
    const { normal, constant } = new THREE.Plane()
      .setFromNormalAndCoplanarPoint(
        new THREE.Vector3(...take.floor.normal),
        drift.add(new THREE.Vector3(...take.floor.point)),
      )
      .applyMatrix4(this.toStage);
    this.ground.set(normal.x, normal.y, normal.z, constant);
  }

  private solve(frame: number): void {
    const [first, share] = [Math.floor(frame), frame % 1];
    const [t, s, next] = [new THREE.Vector3(), new THREE.Vector3(), new THREE.Vector3()];
    const [r, nextR] = [new THREE.Quaternion(), new THREE.Quaternion()];
    const at = (values: Float32Array, width: number, index: number): number =>
      Math.min(index * width, values.length - width);
    const vector = (out: THREE.Vector3, values: Float32Array): void => {
      if (values.length > 0)
        out.fromArray(values, at(values, 3, first)).lerp(next.fromArray(values, at(values, 3, first + 1)), share);
    };
    this.data.joints.forEach(({ parent, rest }, j) => {
      const [translations, rotations, scales] = this.tracks[j];
      vector(t.fromArray(rest), translations);
      vector(s.fromArray(rest, 7), scales);
      r.fromArray(rest, 3);
      if (rotations.length > 0)
        r.fromArray(rotations, at(rotations, 4, first)).slerp(
          nextR.fromArray(rotations, at(rotations, 4, first + 1)),
          share,
        );
      this.worlds[j].compose(t, r, s).premultiply(parent < 0 ? this.toStage : this.worlds[parent]);
    });
  }

  private placeSticks(thickest: number): void {
    const matrix = new THREE.Matrix4();
    this.bones.forEach(([from, to], index) => {
      const along = this.position(to).sub(this.position(from));
      const length = along.length();
      const radius = Math.min(thickest, 0.16 * length);
      const turn = new THREE.Quaternion().setFromUnitVectors(UP, length > 0 ? along.normalize() : UP);
      this.sticks.setMatrixAt(
        index,
        matrix.compose(this.position(from), turn, new THREE.Vector3(radius, length, radius)),
      );
    });
    this.sticks.instanceMatrix.needsUpdate = true;
  }
}
