// The side panel: clips, findings and figures.

import type { ClipData } from "./data";
import { figuresIn, figureText, find, make, type Finding } from "./page";

/** Differences come first, since a page with any was made to show them. */
export function findingsOf(clip: ClipData): Finding[] {
  return [...clip.differences, ...(clip.after?.missed ?? []), ...(clip.after?.findings ?? [])];
}

/** The clip with the worst difference, or else with the most findings. */
export function worstClip(clips: ClipData[]): number {
  const badness = (clip: ClipData): number =>
    clip.differences.length > 0 ? 1e3 + (clip.excess ?? 0) : findingsOf(clip).length;
  return clips.reduce((worst, clip, index) => (badness(clip) > badness(clips[worst]) ? index : worst), 0);
}

export function listClips(clips: ClipData[], onChoose: (index: number) => void): void {
  const buttons = clips.map((clip, index) => {
    const faults = findingsOf(clip).length - clip.differences.length;
    const duration = (clip.after ?? clip.before)?.duration ?? 0;
    const note = make("span", "");
    if (clip.differences.length > 0) note.append(make("span", "differs", "≠ differs "));
    note.append(faults > 0 ? make("span", "bad", `● ${faults}`) : make("span", "dim", `${duration.toFixed(2)} s`));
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

/** `ofFile` are the differences that belong to no clip, or null when two files were not compared. */
export function showClip(
  clip: ClipData,
  index: number,
  ofFile: Finding[] | null,
  onJump: (finding: Finding, isBefore: boolean) => void,
): void {
  const clipButtons = [...find("clips", HTMLElement).children];
  clipButtons.forEach((button, i) => button.setAttribute("aria-current", String(i === index)));
  find("open-clip", HTMLElement).textContent = clip.name || "(no name)";
  const list = (id: string, findings: Finding[], className: string, shownIfEmpty: boolean): void => {
    const buttons = findings.map((finding) => {
      const button = make("button", className, finding.text);
      button.onclick = () => onJump(finding, className === "before");
      return button;
    });
    const section = find(id, HTMLElement);
    section.hidden = findings.length === 0 && !shownIfEmpty;
    section.replaceChildren(section.children[0], ...(buttons.length > 0 ? buttons : [make("span", "dim", "None")]));
  };
  list("differences", [...clip.differences, ...(ofFile ?? [])], "differs", ofFile !== null);
  list("missed", clip.after?.missed ?? [], "", false);
  list("faults", clip.after?.findings ?? [], "", true);
  list("old-faults", clip.before?.findings ?? [], "before", false);

  const takes = clip.before ? [clip.before, clip.after] : [clip.after];
  const heads = clip.before
    ? [make("tr", "", make("th", ""), make("th", "before", "Before"), make("th", "after", "After"))]
    : [];
  const rows = figuresIn(takes.map((take) => take?.quality?.after)).map(({ key, kind, label }) => {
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
  clipButtons[index].scrollIntoView({ block: "nearest" });
}
