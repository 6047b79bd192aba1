// The page's side of the worker.

import type { BakeResult, Format } from "rigbake";
import { assets, unpack } from "./assets";
import type { Reply, Request, Setup } from "./worker";

const script = URL.createObjectURL(new Blob([assets.worker], { type: "text/javascript" }));
let wasm: Promise<Blob> | undefined;

/** Bakes with one setup, a request at a time. Once it is stopped, no promise of it settles. */
export class Baker {
  /** Rejects when the character cannot be used. */
  readonly ready: Promise<unknown>;
  readonly #worker = new Worker(script);
  #last: Promise<unknown>;

  constructor(setup: Setup) {
    this.ready = this.#last = (wasm ??= unpack(assets.wasm)).then((bytes) => this.#send({ wasm: bytes, setup }));
  }

  bake(sources: File[], format: Format, preview: boolean): Promise<BakeResult> {
    const result = Promise.allSettled([this.#last]).then(() => this.#send({ sources, format, preview }));
    this.#last = result;
    return result as Promise<BakeResult>;
  }

  stop(): void {
    this.#worker.terminate();
    this.#worker.onmessage = this.#worker.onerror = null;
  }

  #send(request: Request): Promise<BakeResult | undefined> {
    return new Promise((resolve, reject) => {
      this.#worker.onmessage = ({ data }: MessageEvent<Reply>) =>
        "error" in data ? reject(new Error(data.error)) : resolve(data.result);
      this.#worker.onerror = ({ message }) => reject(new Error(`This browser could not run rigbake: ${message}`));
      this.#worker.postMessage(request);
    });
  }
}
