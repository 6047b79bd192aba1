// The WebAssembly module, which the first call loads.

import createCore, { type Answer, type Core } from "./core.js";

/** Has the message that the program would print. */
export class RigbakeError extends Error {
  override name = "RigbakeError";

  /** `kind` is "usage" for a wrong option or config, and "file" for one that could not be read, baked or encoded. */
  constructor(
    message: string,
    readonly kind: "usage" | "file",
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

let readWasm: (() => Promise<BufferSource>) | undefined;
let loading: Promise<Core> | undefined;

/** Says how to get the bytes of core.wasm, for when it is not served beside the package's scripts. Call it first. */
export function useWasm(read: () => Promise<BufferSource>): void {
  readWasm = read;
}

/** @internal */
export async function loadCore(): Promise<Core> {
  loading ??= readWasm
    ? readWasm().then((wasmBinary) => createCore({ wasmBinary, locateFile: String }))
    : createCore({});
  try {
    return await loading;
  } catch (error) {
    loading = undefined;
    throw error;
  }
}

/** @internal A module that has trapped is not used again. */
export function valueOf<T>(name: string, call: () => Answer<T>): T {
  let answer: Answer<T>;
  try {
    answer = call();
  } catch (cause) {
    if (!(cause instanceof WebAssembly.RuntimeError || cause instanceof RangeError)) throw cause;
    loading = undefined;
    const mend = "it may be damaged, or too large for WebAssembly; export it again, or use the native program";
    throw new RigbakeError(`${name}: rigbake stopped on it (${cause.message}); ${mend}`, "file", { cause });
  }
  if ("error" in answer) throw new RigbakeError(answer.error, answer.kind);
  return answer.value;
}
