// Emscripten makes core.js from module.cpp.

import type { Joint, Messages, Motion, OutputFile } from "./types.js";

export interface CoreFile {
  name: string;
  bytes: Uint8Array;
  /** A text says why the file could not be read. */
  read(name: string): Uint8Array | string | undefined;
}

export interface CharacterHandle {
  delete(): void;
}

export interface BakeRequest {
  sources: CoreFile[];
  target: CharacterHandle | undefined;
  config: CoreFile | undefined;
  clips: string[];
  fps: number | undefined;
  format: string;
  preview: boolean;
  tracks: boolean;
}

export interface CoreReport {
  json: string;
  passed: boolean;
  messages: Messages;
}

export type Answer<T> = { value: T } | { error: string; kind: "usage" | "file" };

export interface Core {
  loadCharacter(
    file: CoreFile,
    config: CoreFile | undefined,
  ): Answer<{ handle: CharacterHandle; joints: Joint[]; messages: Messages }>;
  bake(
    request: BakeRequest,
  ): Answer<{ files: OutputFile[]; report: string; previews: string[]; messages: Messages; tracks?: Motion }>;
  inspect(file: CoreFile, config: CoreFile | undefined): Answer<CoreReport>;
  check(file: CoreFile, config: CoreFile | undefined): Answer<CoreReport>;
  diff(golden: CoreFile, other: CoreFile, positionMm: number, rotationDeg: number): Answer<CoreReport>;
}

export default function createCore(options: {
  wasmBinary?: BufferSource;
  locateFile?: (name: string) => string;
}): Promise<Core>;
