// The side panel: clips, findings and figures.

import type { ClipData } from "./data";
import { FIGURES, figureText, find, make, type Finding } from "./page";

export function findingsOf(clip: ClipData): Finding[] {
  return [...clip.differences, ...(clip.after?.findings ?? [])];
}

export function listClips(clips: ClipData[], onChoose: (index: number) => void): void {
  const buttons = clips.map((clip, index) => {
    const count = findingsOf(clip).length;
    const duration = (clip.after ?? clip.before)?.duration ?? 0;
    const note = count > 0 ? make("span", "bad", `● ${count}`) : make("span", "dim", `${duration.toFixed(2)} s`);
    const button = make("button", "", make("span", "", clip.name || "(no name)"), note);
    button.title = clip.name;
    button.onclick = () => onChoose(index);
    return button;
  });
  find("clips", HTMLElement).append(...buttons);
  const filter = find("filter", HTMLInputElement);
  filter.hidden = clips.length < 10;
  filter.oninput = () =>
    buttons.forEach((button, i) => (button.hidden = !clips[i].name.toLowerCase().includes(filter.value.toLowerCase())));
}

export function showClip(clip: ClipData, index: number, ofFile: Finding[], onJump: (finding: Finding) => void): void {
  [...find("clips", HTMLElement).children].forEach((button, i) => (button.ariaCurrent = String(i === index)));
  const button = (finding: Finding, className: string, label: string): HTMLElement => {
    const element = make("button", className, make("b", "", `${label} `), finding.text);
    element.onclick = () => onJump(finding);
    return element;
  };
  const buttons = [
    ...(clip.after?.findings ?? []).map((finding) => button(finding, "", "check")),
    ...[...clip.differences, ...ofFile].map((finding) => button(finding, "", "diff")),
    ...(clip.before?.findings ?? []).map((finding) => button(finding, "before", "before")),
  ];
  find("findings", HTMLElement).replaceChildren(...(buttons.length > 0 ? buttons : [make("span", "dim", "None")]));

  const takes = clip.before ? [clip.before, clip.after] : [clip.after];
  const heads = clip.before
    ? [make("tr", "", make("th", ""), make("th", "before", "Before"), make("th", "after", "After"))]
    : [];
  const rows = FIGURES.map(({ key, kind, label }) => {
    const cells = takes.map((take) =>
      make(
        "td",
        take?.findings?.some((finding) => finding.kind === kind) ? "bad" : "",
        figureText(take?.quality?.after?.[key]),
      ),
    );
    return make("tr", "", make("th", "", label), ...cells);
  });
  find("figures", HTMLElement).replaceChildren(...heads, ...rows);
}
