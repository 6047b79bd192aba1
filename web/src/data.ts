// What lib/rigbake/report/preview_data.cpp writes. Lengths are metres and times seconds.

import type { Finding, Quality, Verdict } from "./page";

/** Little-endian numbers in base64: 32-bit floats unless it says otherwise. */
export type Packed = string;
export type Triple = [number, number, number];

export interface MeshData {
  joint: number;
  positions: Packed;
  normals: Packed;
  uvs: Packed;
  bones: number[];
  /** For each bone, its inverse bind matrix as three axes and a position. */
  binds: Packed;
  /** Four 16-bit indices into `bones` a vertex. */
  indices: Packed;
  weights: Packed;
  /** `vertices` are 32-bit indices, each with three numbers of `offsets`. */
  morphs: { weight: number; vertices: Packed; offsets: Packed }[];
  /** Corners are 32-bit indices. */
  parts: { material: number; corners: Packed }[];
}

export interface FigureData {
  file: string;
  leg: number;
  height: number;
  /** From the ankles up to the head joint, which a skeleton has with or without a skin. Zero if it has no head. */
  stature: number;
  ground: number;
  forward: Triple;
  hips: number;
  head: number;
  /** The way the face looks, in the head's axes. */
  face: Triple;
  /** Parents come first. `rest` is translation, rotation and scale. */
  joints: { name: string; parent: number; drawn: boolean; role: string; rest: number[] }[];
  meshes: MeshData[];
  materials: { colour: Triple; image: number }[];
  /** PNG or JPEG files. */
  images: Record<string, Packed>;
}

export type Phase = "heel" | "flat" | "ball" | "toe";

export interface Span {
  start: number;
  end: number;
}

/** A part of the body on the ground or on another part. `centre` is the part's, in the joint's space. */
export interface Touch extends Span {
  part: string;
  on: string;
  joint: number;
  centre: Triple;
}

export interface Take extends Verdict {
  frames: number;
  fps: number;
  duration: number;
  calibration_frame: boolean;
  ground?: { point: Triple; velocity: Triple };
  /** The plane that `heights` are measured from, where there is no terrain. */
  floor?: { point: Triple; normal: Triple };
  /** An index into the page's `terrains`. */
  terrain?: number;
  /** In the millimetres of `check`: the feet, the hands, then the rest of the body. None if it was not judged so. */
  heights: Packed[];
  touches: Touch[];
  /** For the meshes of a joint, each target's weights: one, or one a frame. */
  morphs: { joint: number; weights: Packed[] }[];
  quality?: { after?: Quality; change?: Quality };
  /** Left and right: the bend in degrees on each frame, or none. */
  knees: Packed[];
  elbows: Packed[];
  /** Left, right, then any front paws. `pivots` has the heel, the ball and the tip on each frame. Speeds are cm/s. */
  feet: { pivots: Packed; speeds: Packed; phases: (Span & { phase: Phase })[] }[];
  spine: { joint: number; yaws: Packed; pitches: Packed }[];
  /** One for each frame after any calibration frame. */
  targets: Packed;
  /** For each joint its translations, rotations and scales: none, one, or one a frame. */
  tracks: [Packed, Packed, Packed][];
}

export interface ClipData {
  name: string;
  before: Take | null;
  after: Take | null;
  differences: Finding[];
  /** The worst difference, as a multiple of its tolerance. */
  excess?: number;
  /**
   * Set when `after` was made from `before`, which is then the part of its source from `start` on that `after` shows.
   * `times` has the source's time for each frame of `after`, or one for all, or none where they are the same.
   */
  timing?: { start: number; times: Packed };
}

export interface PageData {
  after: FigureData;
  before: FigureData | "same" | null;
  source?: string;
  /** The address of the batch's index. */
  index?: string;
  /** Three corners a triangle. */
  terrains: Packed[];
  findings: Finding[];
  clips: ClipData[];
}

export const PHASE_COLOURS: Record<Phase, string> = {
  heel: "#ff7b72",
  flat: "#8fa0b3",
  ball: "#f2cc60",
  toe: "#7ee787",
};
export const BEFORE_COLOUR = "#f0a050";
export const AFTER_COLOUR = "#6cb6ff";

export const TOUCH_COLOUR = "#56d4dd";

/** Characters are drawn at this length of leg. */
const STANDARD_LEG = 0.9;

export function bytesOf(packed: Packed): ArrayBuffer {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

export function floatsOf(packed: Packed): Float32Array {
  return new Float32Array(bytesOf(packed));
}

export function timeOf(take: Take, frame: number): number {
  return Math.min(frame / take.fps, take.duration);
}

/** With a fraction. The last step may be shorter than the others. */
export function frameAt(take: Take, time: number): number {
  if (time >= take.duration) return take.frames - 1;
  const before = Math.min(Math.floor(time * take.fps + 1e-6), take.frames - 2);
  return (
    before +
    Math.max(time - timeOf(take, before), 0) /
      (take.duration - timeOf(take, before) < 1 / take.fps ? take.duration - timeOf(take, before) : 1 / take.fps)
  );
}

/** What makes a character the size of a person. One on four legs is sized by its length. */
export function stageScale({ height, leg }: FigureData): number {
  return (2 * STANDARD_LEG) / Math.max(height, 1.5 * leg);
}
