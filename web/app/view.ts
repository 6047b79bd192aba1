// Draws the state. Names and messages only ever reach the page as text nodes.

import { find, make } from "../src/page";
import type { ConfigText } from "./assets";
import { baked, state, type Entry } from "./state";

export interface Actions {
  select(entry: Entry): void;
  remove(entry: Entry): void;
  useAsCharacter(entry: Entry): void;
}

const element = (id: string): HTMLElement => find(id, HTMLElement);

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function summaryOf({ status, result }: Entry): string {
  if (status !== "done")
    return { waiting: "Waiting", baking: "Working…", stopped: "Stopped", failed: "Failed" }[status];
  if (!result) return "Ready";
  const clips = result.report.files.flatMap((file) => file.clips);
  const findings = clips.flatMap((clip) => clip.findings ?? []).length;
  const warnings = result.warnings.length > 0 ? ` · ${counted(result.warnings.length, "warning")}` : "";
  if (clips.length === 0) return `No clips in it${warnings}`;
  return `${counted(clips.length, "clip")} · ${findings > 0 ? counted(findings, "finding") : "no findings"}${warnings}`;
}

function button(className: string, label: string, onclick: () => void, ...children: (Node | string)[]): HTMLElement {
  return Object.assign(make("button", className, ...children), { title: label, ariaLabel: label, onclick });
}

function rowOf(entry: Entry, actions: Actions): HTMLElement {
  const { name } = entry.file;
  const text = [make("b", "", name), make("small", "", summaryOf(entry))];
  const isClip = entry !== state.character;
  const row = make(
    "li",
    entry.status,
    isClip ? button("name", name, () => actions.select(entry), ...text) : make("span", "name", ...text),
  );
  if (isClip && !state.character)
    row.append(button("use", `Use ${name} as the character`, () => actions.useAsCharacter(entry), "Use as character"));
  row.append(button("remove", `Remove ${name}`, () => actions.remove(entry), "×"));
  row.ariaCurrent = String(entry === state.selected);
  return row;
}

/** A ready config opens with a comment that says what it is for. */
function descriptionOf(config: ConfigText | undefined): string {
  if (!config) {
    return state.character || state.clips.length === 0
      ? "Puts the clips on the character, with feet planted, hands on the floor and arms out of the body."
      : "With no character this only converts the clips. Add a character, or choose a config.";
  }
  return /^(\/\/.*\n)+/.exec(config.text)?.[0].replace(/^\/\/ ?/gm, "") ?? "Your own config.";
}

function showConfigs(): void {
  const select = find("config", HTMLSelectElement);
  const titleOf = (name: string): string =>
    name[0].toUpperCase() +
    name
      .slice(1)
      .replace(/\.json$/, "")
      .replaceAll("_", " ");
  // Rebuilding the list would close it under the pointer.
  for (const { name } of state.configs.slice(select.length - 1)) select.append(new Option(titleOf(name), name));
  select.selectedIndex = state.config ? state.configs.indexOf(state.config) + 1 : 0;
  element("about-config").textContent = descriptionOf(state.config);
}

function showProgress(): void {
  const all = [state.character ?? [], state.clips].flat();
  const current = all.find(({ status }) => status === "baking");
  const finished = all.filter(({ status }) => status === "done" || status === "failed").length;
  const isStopped = all.some(({ status }) => status === "stopped");
  const place = current ? `${state.clips.indexOf(current) + 1} of ${state.clips.length}` : "";
  const work =
    current === state.character ? `Fitting ${current?.file.name}` : `Baking ${current?.file.name} (${place})`;
  element("status").textContent = state.saving
    ? `Writing ${state.saving.toUpperCase()}`
    : current
      ? work
      : isStopped
        ? "Stopped"
        : "";
  element("work").hidden = !current && !state.saving && !isStopped;
  Object.assign(find("progress", HTMLProgressElement), { max: all.length, value: finished + (current ? 0.5 : 0) });
  element("stop").textContent = isStopped ? "Resume" : "Stop";
}

function placeholderText(): string {
  if (state.clips.length === 0) return "Now add some clips to put on this character.";
  return state.selected?.status === "stopped" ? "The bake was stopped." : "Baking…";
}

function problemTitle(failed: Entry): string {
  const { config, character } = state;
  if (config && failed.error?.startsWith(`${config.name}: `)) return `The config ${config.name} cannot be used`;
  return `${failed.file.name} could not be ${failed === character ? "used as the character" : "baked"}`;
}

function showResult(): void {
  const { character, selected } = state;
  const isEmpty = !character && state.clips.length === 0;
  const failed = [character, selected].find((entry) => entry?.error);
  element("welcome").hidden = !isEmpty;
  element("problem").hidden = !failed;
  element("problem-title").textContent = failed ? problemTitle(failed) : "";
  element("problem-text").textContent = failed?.error ?? "";
  element("placeholder").hidden = isEmpty || !!failed || !!selected?.page;
  element("placeholder").textContent = placeholderText();
  const warnings = selected?.result?.warnings ?? [];
  element("warnings").hidden = warnings.length === 0;
  element("warning-count").textContent = counted(warnings.length, "warning");
  element("warning-list").replaceChildren(...warnings.map((text) => make("li", "", text)));
  // A new frame each time keeps the previews out of the browser's history.
  const frame = element("preview").querySelector("iframe");
  if (frame?.src === selected?.page) return;
  frame?.remove();
  if (selected?.page)
    element("preview").append(Object.assign(make("iframe", ""), { title: "Before and after", src: selected.page }));
}

export function mergesClips(): boolean {
  return !element("merge-row").hidden && find("merge", HTMLInputElement).checked;
}

function showDownloads(): void {
  element("merge-row").hidden = !state.character || baked().length < 2;
  element("merge-text").textContent = `Merge the ${baked().length} baked files into one`;
  const isBusy = state.saving !== "" || state.clips.some(({ status }) => status !== "done" && status !== "failed");
  const hasOutput = mergesClips() || state.selected?.status === "done";
  for (const id of ["glb", "fbx"]) find(id, HTMLButtonElement).disabled = isBusy || !hasOutput;
  element("save-messages").replaceChildren(...state.saveMessages.map((text) => make("li", "", text)));
}

export function draw(actions: Actions): void {
  const focused = document.activeElement?.ariaLabel;
  element("character").replaceChildren(...(state.character ? [rowOf(state.character, actions)] : []));
  element("character-drop").classList.toggle("filled", !!state.character);
  element("clips").replaceChildren(...state.clips.map((entry) => rowOf(entry, actions)));
  element("clips-drop").classList.toggle("filled", state.clips.length > 0);
  if (focused)
    [...document.querySelectorAll<HTMLElement>("li button")].find(({ ariaLabel }) => ariaLabel === focused)?.focus();
  element("side-files").hidden = state.sideFiles.length === 0;
  element("side-files").textContent = `Buffers and textures: ${state.sideFiles.map(({ name }) => name).join(", ")}`;
  showConfigs();
  showProgress();
  showResult();
  showDownloads();
}
