// One character on the stage: its pose, mesh, skeleton and markers.

import * as THREE from "three";
import { floatsOf, frameAt, stageScale, type FigureData, type Take } from "./data";
import { Markers } from "./markers";
import { makeSkin } from "./skin";

export interface Shown {
  mesh: boolean;
  skeleton: boolean;
  pivots: boolean;
  gaze: boolean;
}

const UP = new THREE.Vector3(0, 1, 0);

export class Figure {
  readonly group = new THREE.Group();
  /** From the file's world to the stage, where every character is about as tall and stands on zero. */
  readonly toStage = new THREE.Matrix4();
  take: Take | null = null;

  private readonly worlds: THREE.Matrix4[];
  private readonly skin: THREE.Mesh[];
  private readonly looks: THREE.Mesh["material"][];
  private readonly ghost: THREE.Material;
  private readonly bones: [number, number][] = [];
  private readonly sticks: THREE.InstancedMesh;
  private readonly stickLook: THREE.MeshLambertMaterial;
  private readonly markers = new Markers();
  private tracks: Float32Array[][] = [];

  /** `turn` is about the vertical, so that two characters face the same way. */
  constructor(
    readonly data: FigureData,
    colour: string,
    private readonly turn: number,
    onLoad: () => void,
  ) {
    this.worlds = data.joints.map(() => new THREE.Matrix4());
    this.skin = makeSkin(data, this.worlds, onLoad);
    this.looks = this.skin.map((mesh) => mesh.material);
    this.ghost = new THREE.MeshLambertMaterial({ color: colour, transparent: true, opacity: 0.3, depthWrite: false });
    data.joints.forEach((joint, index) => {
      let above = joint.parent;
      while (above >= 0 && !data.joints[above].drawn) above = data.joints[above].parent;
      if (joint.drawn && above >= 0) this.bones.push([above, index]);
    });
    this.stickLook = new THREE.MeshLambertMaterial({ color: colour, emissive: colour, emissiveIntensity: 0.3 });
    const stick = new THREE.CylinderGeometry(0.45, 1, 1, 6).translate(0, 0.5, 0);
    this.sticks = new THREE.InstancedMesh(stick, this.stickLook, this.bones.length);
    Object.assign(this.sticks, { frustumCulled: false, castShadow: true, renderOrder: 1 });
    this.group.add(this.sticks, this.markers.group, ...this.skin);
  }

  setTake(take: Take | null): void {
    this.take = take;
    this.tracks = take?.tracks.map((track) => track.map(floatsOf)) ?? [];
    const scale = stageScale(this.data);
    const ground = this.skin.length > 0 ? this.data.ground : (take?.ground?.point[1] ?? 0);
    this.toStage
      .makeRotationY(this.turn)
      .scale(new THREE.Vector3().setScalar(scale))
      .setPosition(0, -ground * scale, 0);
    this.markers.setTake(take, this.toStage);
  }

  position(joint: number): THREE.Vector3 {
    return joint < 0 ? new THREE.Vector3() : new THREE.Vector3().setFromMatrixPosition(this.worlds[joint]);
  }

  /** Around its joints, as it is now posed. */
  bounds(): THREE.Box3 {
    const joints = this.bones.length > 0 ? this.bones.flat() : this.worlds.map((_, index) => index);
    return new THREE.Box3().setFromPoints(joints.map((joint) => this.position(joint)));
  }

  pose(time: number, shown: Shown, asGhost: boolean, flagged: string): void {
    if (!this.take) return;
    this.solve(frameAt(this.take, time));
    const hasMesh = shown.mesh && this.skin.length > 0;
    this.skin.forEach((mesh, i) => {
      Object.assign(mesh, {
        visible: shown.mesh,
        material: asGhost ? this.ghost : this.looks[i],
        castShadow: !asGhost,
      });
      mesh.matrixWorldNeedsUpdate = true;
    });
    this.sticks.visible = shown.skeleton || !hasMesh;
    this.stickLook.depthTest = !hasMesh;
    this.placeSticks(hasMesh ? 0.006 : 0.024);
    const { head, face, joints } = this.data;
    const gaze = new THREE.Ray(this.position(head), new THREE.Vector3(...face));
    if (head >= 0) gaze.direction.transformDirection(this.worlds[head]);
    this.markers.showGaze(shown.gaze && head >= 0 ? gaze : null, time);
    this.markers.showPivots(shown.pivots, time);
    const joint = joints.findIndex(({ name }) => flagged !== "" && name === flagged);
    this.markers.flag(joint < 0 ? null : this.position(joint));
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
