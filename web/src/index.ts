// The index of a batch: a row for each clip, the worst first.

import { clipQuery } from "./address";
import { FIGURES, figuresIn, figureText, find, make, pageData, type Finding, type Quality } from "./page";

interface BakedClip {
  name: string;
  quality: { before?: Quality; after?: Quality };
  findings: Finding[];
}

interface BakedFile {
  input: string;
  page: string;
  error: string;
  clips: BakedClip[];
}

interface Row {
  file: BakedFile;
  clip: BakedClip;
  index: number;
}

const files = pageData() as BakedFile[];
const failed = files.filter((file) => file.error);
const rows: Row[] = files.flatMap((file) => file.clips.map((clip, index) => ({ file, clip, index })));

const columns = figuresIn(rows.flatMap(({ clip }) => [clip.quality.before, clip.quality.after]));

/** By one figure, or with none by findings and then by whichever figure is worst. */
function badness({ clip }: Row, key: string): number {
  const after = clip.quality.after ?? {};
  if (key) return after[key] ?? -1;
  const worst = Math.max(...FIGURES.map((figure) => (after[figure.key] ?? 0) / figure.notable));
  return worst + (clip.findings.length > 0 ? 1e6 : 0);
}

function clipRow({ file, clip, index }: Row): HTMLElement {
  const link = make("a", "", clip.name || "(no name)");
  link.href = `${file.page}#${clipQuery(
    file.clips.map(({ name }) => name),
    index,
  ).toString()}`;
  const cells = columns.map(({ key, kind }) => {
    const bad = clip.findings.some((finding) => finding.kind === kind);
    const before = make("span", "dim", `${figureText(clip.quality.before?.[key])} → `);
    return make("td", bad ? "bad" : "", before, figureText(clip.quality.after?.[key]));
  });
  return make("tr", "", make("td", "", link, make("div", "dim", file.input)), ...cells);
}

function show(sortKey: string): void {
  const heads = [{ key: "", label: "Clip, worst first" }, ...columns].map(({ key, label }) => {
    const button = make("button", "", key === sortKey ? `${label} ▾` : label);
    button.onclick = () => show(key);
    const head = make("th", "", button);
    if (key === sortKey) head.ariaSort = "descending";
    return head;
  });
  const table = find("rows", HTMLTableElement);
  table.replaceChildren(make("tr", "", ...heads));
  for (const file of failed) {
    const reason = make("td", "bad", file.error);
    reason.colSpan = Math.max(columns.length, 1);
    table.append(make("tr", "", make("td", "", file.input), reason));
  }
  for (const row of rows.sort((a, b) => badness(b, sortKey) - badness(a, sortKey))) table.append(clipRow(row));
}

const flagged = rows.filter((row) => row.clip.findings.length > 0).length;
find("summary", HTMLElement).textContent =
  `Files: ${files.length}, of which ${failed.length} failed. Clips: ${rows.length}, of which ${flagged} have findings. ` +
  "Figures are before → after; a heading sorts by its own.";
show("");
