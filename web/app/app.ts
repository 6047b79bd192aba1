// The page that bakes: what each control does. Every change bakes again whatever it affects.

import type { Format, OutputFile } from "rigbake";
import { find } from "../src/page";
import { assets, sample } from "./assets";
import { Baker } from "./baker";
import { baked, reset, state, type Entry } from "./state";
import { draw, mergesClips, type Actions } from "./view";

type Zone = "character" | "clips" | "anywhere";

const SIDE_FILE = /\.(bin|png|jpe?g|tga|bmp|webp|ktx2|dds|tiff?)$/i;
/** The meshes that ready configs name. */
const props = Promise.all(
  Object.keys(assets.samples)
    .filter((name) => name.endsWith(".gltf"))
    .map(sample),
);
let baker: Baker | undefined;

const actions: Actions = {
  select(entry) {
    state.selected = entry;
    draw(actions);
  },
  remove(entry) {
    const isInUse = entry.status === "baking";
    if (entry === state.character) {
      state.character = undefined;
      return startOver();
    }
    forget(entry);
    if (isInUse) halt("waiting");
    void work();
  },
  useAsCharacter(entry) {
    forget(entry);
    state.character = entry;
    startOver();
  },
};

function forget(entry: Entry): void {
  reset(entry);
  state.clips = state.clips.filter((other) => other !== entry);
  if (state.selected === entry) state.selected = state.clips[0];
}

function entries(): Entry[] {
  return [state.character ?? [], state.clips].flat();
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Ends the worker, and gives all that is unfinished this status. */
function halt(status: "waiting" | "stopped"): void {
  baker?.stop();
  baker = undefined;
  state.saving = "";
  for (const entry of entries()) if (entry.status !== "done" && entry.status !== "failed") entry.status = status;
}

function startOver(): void {
  halt("waiting");
  entries().forEach(reset);
  state.saveMessages = [];
  void work();
}

function currentBaker(propFiles: File[]): Baker {
  const config = state.config && new File([state.config.text], state.config.name);
  return (baker ??= new Baker({
    character: state.character?.file,
    config,
    sideFiles: [...propFiles, ...state.sideFiles],
  }));
}

/** Bakes what is waiting, in turn, unless that is going on already. */
async function work(): Promise<void> {
  const propFiles = await props;
  const entry = entries().find(({ status }) => status === "waiting");
  const isHeld = state.character?.status === "failed" || entries().some(({ status }) => status === "baking");
  if (!entry || isHeld) return draw(actions);
  entry.status = "baking";
  draw(actions);
  try {
    const own = currentBaker(propFiles);
    await own.ready;
    if (entry !== state.character) {
      const result = await own.bake([entry.file], "glb", true);
      entry.page = URL.createObjectURL(new Blob(result.previews.splice(0), { type: "text/html" }));
      entry.result = result;
    }
    entry.status = "done";
  } catch (error) {
    Object.assign(entry, { status: "failed", error: messageOf(error) });
    // A file that crashed the module has taken the fitted character with it.
    if (entry !== state.character) halt("waiting");
  }
  await work();
}

async function add(files: File[], zone: Zone): Promise<void> {
  const configs = files.filter(({ name }) => /\.json$/i.test(name));
  const sideFiles = files.filter(({ name }) => SIDE_FILE.test(name));
  const models = files.filter((file) => !configs.includes(file) && !sideFiles.includes(file));
  for (const file of configs) state.configs.push((state.config = { name: file.name, text: await file.text() }));
  state.sideFiles.push(...sideFiles);
  const isFirst = zone === "anywhere" && entries().length === 0 && models.length === 1;
  const character = zone === "character" || isFirst ? models.shift() : undefined;
  if (character) state.character = { file: character, status: "waiting" };
  const added = models.map((file): Entry => ({ file, status: "waiting" }));
  state.clips.push(...added);
  state.selected = added[0] ?? state.selected;
  if (character || configs.length + sideFiles.length > 0) startOver();
  else await work();
}

function offer({ name, bytes }: OutputFile): void {
  const KEPT_MS = 60_000;
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

async function download(format: Format): Promise<void> {
  const chosen = mergesClips() ? baked() : baked().filter((entry) => entry === state.selected);
  const said = chosen.flatMap(({ result }) => result?.warnings ?? []);
  Object.assign(state, { saving: format, saveMessages: [] });
  draw(actions);
  try {
    const own = currentBaker(await props);
    await own.ready;
    const { files, warnings } = await own.bake(
      chosen.map(({ file }) => file),
      format,
      false,
    );
    // One file would have the name of its source. Split clips have the names that the config gives them.
    if (files.length === 1) files[0].name = files[0].name.replace(/\.\w+$/, "_baked$&");
    files.forEach(offer);
    state.saveMessages = warnings.filter((text) => !said.includes(text));
  } catch (error) {
    state.saveMessages = [messageOf(error)];
  }
  state.saving = "";
  draw(actions);
}

async function trySamples(): Promise<void> {
  const [character, ...clips] = await Promise.all(["stocky.glb", "tall.glb", "whole_body.glb"].map(sample));
  await add([character, ...clips], "character");
}

function zoneOf(event: DragEvent): HTMLElement | null {
  return event.target instanceof Element ? event.target.closest<HTMLElement>("[data-zone]") : null;
}

function markZone(event?: DragEvent): void {
  document.body.classList.toggle("dragging", !!event);
  for (const zone of document.querySelectorAll("[data-zone]"))
    zone.classList.toggle("over", !!event && zone === zoneOf(event));
}

for (const zone of ["character", "clips"] as const) {
  const input = find(`${zone}-input`, HTMLInputElement);
  input.onchange = () => {
    void add([...(input.files ?? [])], zone);
    input.value = "";
  };
}
document.ondragover = (event) => {
  event.preventDefault();
  markZone(event);
};
document.ondragleave = (event) => event.relatedTarget ?? markZone();
document.ondrop = (event) => {
  event.preventDefault();
  markZone();
  void add([...(event.dataTransfer?.files ?? [])], (zoneOf(event)?.dataset.zone ?? "anywhere") as Zone);
};
// A drag that enters over the preview would otherwise end with the browser opening the file.
find("preview", HTMLElement).addEventListener(
  "load",
  ({ target }) => (target as HTMLIFrameElement).contentDocument?.addEventListener("dragenter", markZone),
  true,
);
const config = find("config", HTMLSelectElement);
config.onchange = () => {
  state.config = state.configs[config.selectedIndex - 1];
  startOver();
};
find("stop", HTMLElement).onclick = () => {
  halt(entries().some(({ status }) => status === "stopped") ? "waiting" : "stopped");
  void work();
};
find("samples", HTMLElement).onclick = trySamples;
find("merge", HTMLElement).onchange = () => draw(actions);
for (const format of ["glb", "fbx"] as const) find(format, HTMLElement).onclick = () => download(format);
draw(actions);
