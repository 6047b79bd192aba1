// The work is done on the calling thread, so a page that has to stay responsive calls these from a Web Worker.

import type { CharacterHandle, Core, CoreReport } from "./core.js";
import { loadCore, RigbakeError, valueOf } from "./engine.js";
import { coreConfig, coreFile } from "./files.js";
import type {
  BakeReport,
  Config,
  Files,
  Format,
  Inspection,
  Joint,
  Messages,
  Motion,
  OutputFile,
  Review,
  Source,
} from "./types.js";

export { RigbakeError, useWasm } from "./engine.js";
export type * from "./types.js";

export interface ReadOptions {
  config?: Config;
  /** For the config, and for each source that has none of its own. */
  files?: Files;
}

export interface BakeOptions extends ReadOptions {
  target?: Character | Source;
  /** By default the config's, or else "glb". */
  format?: Format;
  /** Patterns that select clips, in which * and ? are wildcards. */
  clips?: string | string[];
  fps?: number;
  /** Also give `previews`. */
  preview?: boolean;
  /** Also give `tracks`. */
  tracks?: boolean;
}

export interface BakeResult extends Messages {
  /** Those of the first file, which is the only one unless the format is "gltf" or the config splits the clips. */
  bytes: Uint8Array<ArrayBuffer>;
  files: OutputFile[];
  report: BakeReport;
  /** For each source, the HTML page of `rigbake bake --preview`. */
  previews: string[];
  tracks?: Motion;
}

/** A target that is read and fitted once, for any number of bakes. */
export class Character {
  #core: Core;
  #handle: CharacterHandle | undefined;

  private constructor(
    core: Core,
    handle: CharacterHandle,
    readonly joints: Joint[],
    readonly warnings: string[],
    readonly notes: string[],
  ) {
    this.#core = core;
    this.#handle = handle;
  }

  /** The `rig`, `character` and `rest_pose` of the config's `retarget` hold for every bake that gives none of them. */
  static async load(source: Source, { config, files }: ReadOptions = {}): Promise<Character> {
    const [file, settings] = [await coreFile(source, "character", files), await coreConfig(config, files)];
    const core = await loadCore();
    const { handle, joints, messages } = valueOf(file.name, () => core.loadCharacter(file, settings));
    return new Character(core, handle, joints, messages.warnings, messages.notes);
  }

  /** Frees its memory now, and not when the garbage collector gets to it. */
  dispose(): void {
    this.#handle?.delete();
    this.#handle = undefined;
  }

  /** @internal */
  handleIn(core: Core): CharacterHandle {
    if (this.#handle && this.#core === core) return this.#handle;
    throw new RigbakeError("the character was disposed of, or rigbake has restarted since; load it again", "usage");
  }
}

/** Retargets the clips if there is a target, and applies the config's layers. Several sources are merged. */
export async function bake(source: Source | Source[], options: BakeOptions = {}): Promise<BakeResult> {
  const { target, files, fps, format = "", clips = [], preview = false, tracks = false } = options;
  const sources = await Promise.all([source].flat().map((each) => coreFile(each, "clip", files)));
  const config = await coreConfig(options.config, files);
  const character =
    target === undefined || target instanceof Character ? target : await Character.load(target, options);
  try {
    const core = await loadCore();
    const request = {
      sources,
      target: character?.handleIn(core),
      config,
      clips: [clips].flat(),
      fps,
      format,
      preview,
      tracks,
    };
    const { report, messages, ...made } = valueOf(sources[0]?.name, () => core.bake(request));
    return { bytes: made.files[0].bytes, report: JSON.parse(report) as BakeReport, ...messages, ...made };
  } finally {
    if (character !== target) character?.dispose();
  }
}

function reviewOf<Report>({ json, passed, messages }: CoreReport): Review<Report> {
  return { passed, report: JSON.parse(json) as Report, ...messages };
}

async function review<Report>(
  command: "inspect" | "check",
  source: Source,
  options: ReadOptions,
): Promise<Review<Report>> {
  const [file, config] = [
    await coreFile(source, "clip", options.files),
    await coreConfig(options.config, options.files),
  ];
  const core = await loadCore();
  return reviewOf(valueOf(file.name, () => core[command](file, config)));
}

/** A file's roles, joints, clips and foot contacts. */
export function inspect(source: Source, options: ReadOptions = {}): Promise<Review<Inspection>> {
  return review("inspect", source, options);
}

/** Judges clips for slide, pops, seams and other faults. */
export function check(source: Source, options: ReadOptions = {}): Promise<Review> {
  return review("check", source, options);
}

/** Compares two files by their world poses. */
export async function diff(
  golden: Source,
  other: Source,
  { positionMm = 0.1, rotationDeg = 0.05 } = {},
): Promise<Review> {
  const [first, second] = [await coreFile(golden, "clip"), await coreFile(other, "clip")];
  const core = await loadCore();
  return reviewOf(valueOf(second.name, () => core.diff(first, second, positionMm, rotationDeg)));
}
