// What lib/rigbake/report/preview_data.cpp writes. Lengths are metres and times seconds.

import type { Finding, Quality } from "./page";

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
  /** Corners are 32-bit indices. */
  parts: { material: number; corners: Packed }[];
}

export interface FigureData {
  file: string;
  leg: number;
  height: number;
  ground: number;
  forward: Triple;
  hips: number;
  head: number;
  /** The way the face looks, in the head's axes. */
  face: Triple;
  /** Parents come first. `rest` is translation, rotation and scale. */
  joints: { name: string; parent: number; drawn: boolean; rest: number[] }[];
  meshes: MeshData[];
  materials: { colour: Triple; image: number }[];
  /** PNG or JPEG files. */
  images: Record<string, Packed>;
}

export type Phase = "heel" | "flat" | "ball" | "toe";

export interface Contact {
  foot: "left" | "right";
  start: number;
  end: number;
  phases: { phase: Phase; start: number; end: number }[];
}

export interface Take {
  frames: number;
  fps: number;
  duration: number;
  calibration_frame: boolean;
  ground?: { point: Triple; velocity: Triple };
  contacts?: Contact[];
  quality?: { after?: Quality };
  findings?: Finding[];
  /** Left, then right. `pivots` has the heel, the ball and the tip on each frame. */
  feet: { pivots: Packed; heights: Packed; speeds: Packed }[];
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
}

export interface PageData {
  after: FigureData;
  before: FigureData | "same" | null;
  source?: string;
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

/** Characters are drawn, and their feet plotted, at this length of leg. */
export const STANDARD_LEG = 0.9;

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
