// What may be given as a file or a config, in the form that the module takes.

import type { CoreFile } from "./core.js";
import type { Bytes, Config, Files, Source } from "./types.js";

function isBytes(value: unknown): value is Bytes {
  return value instanceof ArrayBuffer || ArrayBuffer.isView(value);
}

function bytesOf(value: unknown, name: string): Uint8Array {
  if (!isBytes(value)) throw new TypeError(`${name}: give its contents, as a Uint8Array or an ArrayBuffer`);
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
}

function readerOf(files: Files = {}): CoreFile["read"] {
  return (name) => {
    // An exception must not unwind through the module.
    try {
      const found =
        typeof files === "function"
          ? files(name)
          : files instanceof Map
            ? files.get(name)
            : Object.hasOwn(files, name)
              ? files[name]
              : undefined;
      return found === undefined || found === null ? undefined : bytesOf(found, name);
    } catch (error) {
      return String(error);
    }
  };
}

/** @internal `name` is for a source that has none. */
export async function coreFile(source: Source, name: string, files?: Files): Promise<CoreFile> {
  if (source instanceof Blob) {
    const own = "name" in source && typeof source.name === "string" ? source.name : name;
    return { name: own, bytes: new Uint8Array(await source.arrayBuffer()), read: readerOf(files) };
  }
  if (typeof source === "object" && source !== null && "bytes" in source) {
    const own = source.name ?? name;
    return { name: own, bytes: bytesOf(source.bytes, own), read: readerOf(source.files ?? files) };
  }
  return { name, bytes: bytesOf(source, name), read: readerOf(files) };
}

/** @internal */
export async function coreConfig(config: Config | undefined, files?: Files): Promise<CoreFile | undefined> {
  if (config === undefined || config === null) return undefined;
  const isFile = typeof config === "object" && (isBytes(config) || config instanceof Blob || "bytes" in config);
  if (isFile) return coreFile(config as Source, "config", files);
  return coreFile(
    new TextEncoder().encode(typeof config === "string" ? config : JSON.stringify(config)),
    "config",
    files,
  );
}
