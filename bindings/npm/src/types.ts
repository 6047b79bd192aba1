export type Bytes = ArrayBufferView | ArrayBuffer;

/** The files that another file names, by name: buffers, textures, or a config's meshes. */
export type Files = Record<string, Bytes> | Map<string, Bytes> | ((name: string) => Bytes | undefined);

/** Bytes with a name, which messages use and clips may be named after. */
export interface NamedFile {
  name: string;
  bytes: Bytes;
  files?: Files;
}

export type Source = Bytes | Blob | NamedFile;

/** The config as an object, as its JSON text, or as a file. */
export type Config = Record<string, unknown> | string | Source;

export type Format = "glb" | "gltf" | "fbx" | "bvh" | "vrm" | "vrma";

/** Each line starts with the file that it is about. */
export interface Messages {
  warnings: string[];
  notes: string[];
}

export interface OutputFile {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

/** A node at rest, in its parent's space. Metres, right-handed with +Y up. */
export interface Joint {
  name: string;
  /** An earlier joint, or -1. */
  parent: number;
  translation: [number, number, number];
  rotation: [number, number, number, number];
  scale: [number, number, number];
}

/** Local transforms by frame and then by joint. A rotation is x, y, z, w. */
export interface Clip {
  name: string;
  fps: number;
  frames: number;
  duration: number;
  translations: Float32Array;
  rotations: Float32Array;
  scales: Float32Array;
}

export interface Motion {
  joints: Joint[];
  clips: Clip[];
}

export interface Finding {
  kind: string;
  text: string;
  joint?: string;
  time?: number;
  size?: number;
}

export interface Span {
  start: number;
  end: number;
  start_frame: number;
  end_frame: number;
}

export interface ClipReport {
  name: string;
  frames: number;
  fps: number;
  duration: number;
  loops: boolean;
  contacts?: (Span & { foot: "left" | "right"; position: [number, number, number] })[];
  body_contacts?: (Span & { part: string; on: string })[];
  missed_goals?: { layer: string; joint: string; size: number; unit: string; time: number; fails: boolean }[];
  findings?: Finding[];
  added_faults?: Finding[];
  quality?: Partial<Record<"before" | "after" | "change", Record<string, number>>>;
  [key: string]: unknown;
}

/** What `rigbake bake --report` writes. */
export interface BakeReport {
  version: number;
  files: { input: string; output: string; status: string; warnings: string[]; clips: ClipReport[] }[];
}

/** What `rigbake inspect --json` prints. */
export interface Inspection {
  format: string;
  body: "humanoid" | "quadruped" | "other";
  height_m: number;
  rig: Record<string, string | string[]>;
  clips: ClipReport[];
  joints: { name: string; parent: number | null }[];
  [key: string]: unknown;
}

export interface Review<Report = Record<string, unknown>> extends Messages {
  /** Whether the command would exit with 0. */
  passed: boolean;
  /** What it prints with --json. */
  report: Report;
}
