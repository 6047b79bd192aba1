// What has been dropped on the page, and what has come of it.

import type { BakeResult } from "rigbake";
import { assets, type ConfigText } from "./assets";

export interface Entry {
  file: File;
  status: "waiting" | "baking" | "stopped" | "done" | "failed";
  result?: BakeResult;
  /** The address of its preview. */
  page?: string;
  error?: string;
}

export const state = {
  character: undefined as Entry | undefined,
  clips: [] as Entry[],
  selected: undefined as Entry | undefined,
  sideFiles: [] as File[],
  configs: [...assets.configs],
  config: undefined as ConfigText | undefined,
  /** While a download is made, its format. */
  saving: "",
  /** What the last download had to say that its bake had not. */
  saveMessages: [] as string[],
};

export function baked(): Entry[] {
  return state.clips.filter(({ status }) => status === "done");
}

export function reset(entry: Entry): void {
  if (entry.page) URL.revokeObjectURL(entry.page);
  Object.assign(entry, { status: "waiting", result: undefined, page: undefined, error: undefined });
}
