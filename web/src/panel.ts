// The side panel: clips, findings and figures.

import type { ClipData } from "./data";
import { CHANGES, faultsOf, figuresIn, figureText, find, make, matchesFilter, type Finding } from "./page";

/** Differences come first, since a page with any was made to show them. */
export function findingsOf(clip: ClipData): Finding[] {
  return [...clip.differences, ...faultsOf(clip.after)];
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
  find("clips", HTMLElement).style.minHeight = `${2 * Math.min(clips.length, 5)}em`;
  const filter = find("filter", HTMLInputElement);
  filter.hidden = clips.length < 10;
  filter.oninput = () => {
    buttons.forEach((button, i) => (button.hidden = !matchesFilter(filter.value, clips[i].name)));
    const notice = find("no-match", HTMLElement);
    notice.hidden = buttons.some((button) => !button.hidden);
    notice.textContent = `No clip matches "${filter.value}".`;
  };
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
      const button = make("button", finding.fails === false ? "minor" : className, finding.text);
      button.onclick = () => onJump(finding, className === "before");
      return button;
    });
    const section = find(id, HTMLElement);
    section.hidden = findings.length === 0 && !shownIfEmpty;
    section.replaceChildren(section.children[0], ...(buttons.length > 0 ? buttons : [make("span", "dim", "None")]));
  };
  list("differences", [...clip.differences, ...(ofFile ?? [])], "differs", ofFile !== null);
  list("added", clip.after?.added_faults ?? [], "", clip.after?.quality?.change !== undefined);
  list("excused", clip.after?.excused ?? [], "minor", false);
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

  const change = clip.after?.quality?.change ?? {};
  const changes = CHANGES.filter(({ key }) => key in change).map(({ key, kind, label }) => {
    const isFault = clip.after?.added_faults?.some((fault) => fault.kind === kind);
    return make("tr", "", make("th", "", label), make("td", isFault ? "bad" : "", figureText(change[key])));
  });
  find("changes", HTMLElement).replaceChildren(...changes);
  find("change", HTMLElement).hidden = changes.length === 0;

  // Only the list scrolls: on a narrow screen it is under the view.
  const clips = find("clips", HTMLElement);
  const [own, whole] = [clipButtons[index].getBoundingClientRect(), clips.getBoundingClientRect()];
  clips.scrollTop += Math.min(own.top - whole.top, 0) + Math.max(own.bottom - whole.bottom, 0);
}
