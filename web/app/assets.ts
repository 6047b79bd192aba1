// What bundle_app.mjs puts inside the page.

import { pageData } from "../src/page";

export interface ConfigText {
  name: string;
  text: string;
}

/** Binary files are gzip, in base64. */
export interface Assets {
  worker: string;
  wasm: string;
  configs: ConfigText[];
  samples: Record<string, string>;
}

export const assets = pageData() as Assets;

export function unpack(packed: string): Promise<Blob> {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}

export async function sample(name: string): Promise<File> {
  return new File([await unpack(assets.samples[name])], name);
}
