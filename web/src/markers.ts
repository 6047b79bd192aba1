// What is drawn over a character: pivots with their trails, the aim target, the gaze, body contacts and a marked joint.

import * as THREE from "three";
import { floatsOf, frameAt, PHASE_COLOURS, timeOf, TOUCH_COLOUR, type Take } from "./data";

const TRAIL_S = 1.2;
const TRAIL_POINTS = 145;
const GAZE_POINTS = 33;
/** A target that is given by angles is infinitely far, and is drawn at this distance. */
const FAR_TARGET = 2.5;
const MARK_COLOUR = "#ffee00";
const PIVOTS = ["heel", "ball", "toe"] as const;

function makeDot(colour: string, radius: number, opacity = 1): THREE.Mesh {
  const look = new THREE.MeshBasicMaterial({ color: colour, depthTest: false, transparent: true, opacity });
  return Object.assign(new THREE.Mesh(new THREE.SphereGeometry(radius, 14, 10), look), { renderOrder: 2 });
}

function makeLine(colour: string, points: number): THREE.Line {
  const geometry = new THREE.BufferGeometry().setAttribute(
    "position",
    new THREE.BufferAttribute(new Float32Array(3 * points), 3),
  );
  const look = new THREE.LineBasicMaterial({ color: colour, transparent: true, opacity: 0.85 });
  return Object.assign(new THREE.Line(geometry, look), { frustumCulled: false });
}

/** A bright ring with a dark edge, which shows on any colour and has one size at any distance. */
function makeRing(): THREE.Points {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  const pen = canvas.getContext("2d");
  for (const [strokeStyle, lineWidth] of [
    ["#000000", 14],
    [MARK_COLOUR, 8],
  ] as const) {
    if (pen)
      Object.assign(pen, { strokeStyle, lineWidth }).stroke(new Path2D("M8 32a24 24 0 1 0 48 0a24 24 0 1 0-48 0"));
  }
  const map = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
  const look = { map, size: 36, sizeAttenuation: false, depthTest: false, transparent: true, fog: false };
  const point = new THREE.BufferGeometry().setFromPoints([new THREE.Vector3()]);
  return Object.assign(new THREE.Points(point, new THREE.PointsMaterial(look)), { renderOrder: 3 });
}

export class Markers {
  readonly group = new THREE.Group();
  private readonly dots = [0, 1, 2, 3].map(() => PIVOTS.map((pivot) => makeDot(PHASE_COLOURS[pivot], 0.008)));
  private readonly trails = [0, 1, 2, 3].map(() => PIVOTS.map((pivot) => makeLine(PHASE_COLOURS[pivot], TRAIL_POINTS)));
  private readonly target = makeDot("#d2a8ff", 0.045);
  private readonly gaze = makeLine("#d2a8ff", GAZE_POINTS);
  private readonly flagged = makeRing();
  private readonly touches: THREE.Mesh[] = [];
  private take: Take | null = null;
  private toStage = new THREE.Matrix4();
  private pivots: Float32Array[] = [];
  private targets: Float32Array = new Float32Array();

  constructor() {
    this.group.add(...this.dots.flat(), ...this.trails.flat(), this.target, this.gaze, this.flagged);
  }

  setTake(take: Take | null, toStage: THREE.Matrix4): void {
    this.take = take;
    this.toStage = toStage;
    this.pivots = take?.feet.map((foot) => floatsOf(foot.pivots)) ?? [];
    this.targets = floatsOf(take?.targets ?? "");
  }

  /** The pivot that is in use is drawn larger. Trails lie on the ground, which moves under an in-place clip. */
  showPivots(shown: boolean, time: number): void {
    const take = this.take;
    this.dots.forEach((dots, foot) => {
      for (const object of [...dots, ...this.trails[foot]]) object.visible = shown && foot < this.pivots.length;
    });
    if (!take || !shown) return;
    const drift = new THREE.Vector3(...(take.ground?.velocity ?? [0, 0, 0]));
    this.pivots.forEach((points, side) => {
      const phase = take.feet[side].phases.find((span) => span.start <= time && time <= span.end)?.phase;
      PIVOTS.forEach((pivot, p) => {
        const pointAt = (then: number): THREE.Vector3 => {
          const frame = frameAt(take, then);
          const on = (index: number): THREE.Vector3 => new THREE.Vector3().fromArray(points, 9 * index + 3 * p);
          const point = on(Math.floor(frame)).lerp(on(Math.min(Math.floor(frame) + 1, take.frames - 1)), frame % 1);
          return point.addScaledVector(drift, time - then).applyMatrix4(this.toStage);
        };
        const dot = this.dots[side][p];
        dot.position.copy(pointAt(time));
        dot.scale.setScalar(phase === pivot || (phase === "flat" && pivot === "ball") ? 2.2 : 1);
        const trail = Array.from({ length: TRAIL_POINTS }, (_, i) =>
          pointAt(Math.max(time - (TRAIL_S * i) / (TRAIL_POINTS - 1), 0)),
        );
        this.trails[side][p].geometry.setFromPoints(trail);
      });
    });
  }

  showGaze(gaze: THREE.Ray | null, time: number): void {
    const take = this.take;
    this.gaze.visible = gaze !== null;
    this.target.visible = gaze !== null && this.targets.length > 0;
    if (!take || !gaze) return;
    let length = 0.5;
    if (this.target.visible) {
      const skipped = take.calibration_frame ? 1 : 0;
      const frame = frameAt(take, Math.max(time, timeOf(take, skipped))) - skipped;
      const on = (index: number): THREE.Vector3 =>
        new THREE.Vector3().fromArray(this.targets, Math.min(3 * Math.max(index, 0), this.targets.length - 3));
      const offset = on(Math.floor(frame))
        .lerp(on(Math.floor(frame) + 1), frame % 1)
        .applyMatrix4(this.toStage)
        .sub(gaze.origin);
      length = offset.length() > 1000 ? FAR_TARGET : offset.length();
      this.target.position.copy(gaze.origin).add(offset.setLength(length));
    }
    this.gaze.geometry.setFromPoints(
      Array.from({ length: GAZE_POINTS }, (_, i) => gaze.at((length * i) / (GAZE_POINTS - 1), new THREE.Vector3())),
    );
  }

  showTouches(positions: THREE.Vector3[]): void {
    while (this.touches.length < positions.length) {
      this.touches.push(makeDot(TOUCH_COLOUR, 0.03, 0.7));
      this.group.add(this.touches[this.touches.length - 1]);
    }
    this.touches.forEach((dot, i) => {
      dot.visible = i < positions.length;
      if (dot.visible) dot.position.copy(positions[i]);
    });
  }

  flag(position: THREE.Vector3 | null): void {
    this.flagged.visible = position !== null;
    if (position) this.flagged.position.copy(position);
  }
}
