// The index of a batch: a row for each clip, the worst first.

import { clipQuery } from "./address";
import {
  faultsOf,
  FIGURES,
  figuresIn,
  figureText,
  find,
  flawsOf,
  make,
  matchesFilter,
  pageData,
  type Quality,
  type Verdict,
} from "./page";

interface BakedClip extends Verdict {
  name: string;
  quality: { before?: Quality; after?: Quality };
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

const filter = find("filter", HTMLInputElement);
const columns = figuresIn(rows.flatMap(({ clip }) => [clip.quality.before, clip.quality.after]));

/** By one figure, or with none by what `--strict` fails on, by findings, and then by whichever figure is worst. */
function badness({ clip }: Row, key: string): number {
  const after = clip.quality.after ?? {};
  if (key) return after[key] ?? -1;
  const worst = Math.max(...FIGURES.map((figure) => (after[figure.key] ?? 0) / figure.notable));
  return worst + (flawsOf(clip).length > 0 ? 2e6 : faultsOf(clip).length > 0 ? 1e6 : 0);
}

function wideCell(...children: (Node | string)[]): HTMLElement {
  return Object.assign(make("td", "", ...children), { colSpan: columns.length + 1 });
}

/** Its figures, and under them what is said of it. */
function clipRows({ file, clip, index }: Row): HTMLElement {
  const link = make("a", "", clip.name || "(no name)");
  link.href = `${file.page}#${clipQuery(
    file.clips.map(({ name }) => name),
    index,
  ).toString()}`;
  const cells = columns.map(({ key, kind }) => {
    const bad = clip.findings?.some((finding) => finding.kind === kind);
    const before = make("div", "dim", figureText(clip.quality.before?.[key]));
    return make("td", bad ? "bad" : "", figureText(clip.quality.after?.[key]), before);
  });
  const lines = faultsOf(clip).map(({ kind, text }) => {
    const isAdded = clip.added_faults?.some((fault) => fault.kind === kind);
    const isFinding = clip.findings?.some((finding) => finding.kind === kind);
    const own = make("span", isFinding ? "bad finding" : "flaw", text);
    return make("div", "", own, make("span", "flaw", isAdded ? " · added by the bake" : ""));
  });
  lines.push(...(clip.excused ?? []).map(({ text }) => make("div", "dim", text)));
  const figures = make("tr", "", make("td", "", link, make("div", "dim", file.input)), ...cells);
  return make("tbody", "", figures, ...(lines.length > 0 ? [make("tr", "", wideCell(...lines))] : []));
}

/** The address holds the order and the filter, so that Back returns to them. */
function remember(key: "sort" | "filter", value: string): void {
  const query = new URLSearchParams(location.hash.slice(1));
  query.set(key, value);
  history.replaceState(null, "", `#${query.toString()}`);
  show();
}

function show(): void {
  const query = new URLSearchParams(location.hash.slice(1));
  const sortKey = columns.find(({ key }) => key === query.get("sort"))?.key ?? "";
  filter.value = query.get("filter") ?? "";
  const heads = [{ key: "", label: "Clip, worst first" }, ...columns].map(({ key, label }) => {
    const button = make("button", "", key === sortKey ? `${label} ▾` : label);
    button.onclick = () => remember("sort", key);
    const head = make("th", "", button);
    if (key === sortKey) head.setAttribute("aria-sort", "descending");
    return head;
  });
  const table = find("rows", HTMLTableElement);
  table.replaceChildren(make("thead", "", make("tr", "", ...heads)));
  for (const { input, error } of failed.filter((file) => matchesFilter(filter.value, file.input)))
    table.append(make("tbody", "", make("tr", "", wideCell(input, make("div", "bad", error)))));
  const shown = rows.filter(({ file, clip }) => matchesFilter(filter.value, `${clip.name} ${file.input}`));
  for (const row of shown.sort((a, b) => badness(b, sortKey) - badness(a, sortKey))) table.append(clipRows(row));
  const notice = find("no-match", HTMLElement);
  notice.hidden = table.tBodies.length > 0 || filter.value === "";
  notice.textContent = `No clip or file matches "${filter.value}".`;
}

const flagged = rows.filter(({ clip }) => clip.findings?.length).length;
const flawed = rows.filter(({ clip }) => flawsOf(clip).length > 0).length;
find("summary", HTMLElement).textContent =
  `Files: ${files.length}, of which ${failed.length} failed. Clips: ${rows.length}, of which ${flagged} have findings, ` +
  `and ${flawed} a fault or a missed goal from the bake. Under each figure is its source's; a heading sorts by its own.`;
filter.oninput = () => remember("filter", filter.value);
window.onhashchange = show;
show();
