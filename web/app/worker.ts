// Bakes away from the page's own thread. It is sent one request at a time.

import { bake, Character, useWasm, type BakeResult, type Format, type ReadOptions } from "rigbake";

/** What every bake shares. */
export interface Setup {
  character?: File;
  config?: File;
  /** Buffers and textures. They are found by name alone, since a drop has no folders; a later one comes first. */
  sideFiles: File[];
}

export type Request = { wasm: Blob; setup: Setup } | { sources: File[]; format: Format; preview: boolean };
export type Reply = { error: string } | { result?: BakeResult };

let options: ReadOptions = {};
let target: Character | undefined;

async function prepare({ character, config, sideFiles }: Setup): Promise<void> {
  const contents = new Map<string, ArrayBuffer>();
  for (const file of sideFiles) contents.set(file.name.toLowerCase(), await file.arrayBuffer());
  options = { config, files: (path) => contents.get(path.slice(path.lastIndexOf("/") + 1).toLowerCase()) };
  target?.dispose();
  target = undefined;
  target = character && (await Character.load(character, options));
}

async function answer(request: Request): Promise<Reply> {
  try {
    if ("sources" in request) return { result: await bake(request.sources, { ...options, ...request, target }) };
    useWasm(() => request.wasm.arrayBuffer());
    await prepare(request.setup);
    return {};
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

self.onmessage = async ({ data }: MessageEvent<Request>) => {
  const reply = await answer(data);
  const files = "result" in reply ? (reply.result?.files ?? []) : [];
  self.postMessage(reply, { transfer: files.map(({ bytes }) => bytes.buffer) });
};
