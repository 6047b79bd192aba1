// What both pages share. Names from files only ever reach the page as text nodes.

export type Quality = Partial<Record<string, number>>;

export interface Finding {
  kind: string;
  text: string;
  joint?: string;
  time?: number;
  /** Of a missed goal: whether it is past its limit. */
  fails?: boolean;
}

/** What is said of one clip. A bake's report has the same. */
export interface Verdict {
  /** Those of `check`, and those that a word of the clip's name excuses. */
  findings?: Finding[];
  excused?: Finding[];
  /** What only a bake can know. */
  added_faults?: Finding[];
  missed?: Finding[];
}

/** Why `bake --strict` fails on the clip. */
export function flawsOf(verdict: Verdict | null): Finding[] {
  return [...(verdict?.added_faults ?? []), ...(verdict?.missed ?? []).filter(({ fails }) => fails)];
}

/** The findings and the flaws, each once. */
export function faultsOf(verdict: Verdict | null): Finding[] {
  const findings = verdict?.findings ?? [];
  return [...findings, ...flawsOf(verdict).filter((flaw) => !findings.some(({ kind }) => kind === flaw.kind))];
}

/** Whether each word of `filter` is in `text`, whatever its case and whatever stands between them. */
export function matchesFilter(filter: string, text: string): boolean {
  const words = filter.toLowerCase().split(/[\s_.|-]+/);
  return words.every((word) => text.toLowerCase().includes(word));
}

/** The figures of `rigbake check`, each with a size that is roughly as bad as the others'. */
export const FIGURES = [
  { key: "slide_cm_s", kind: "slide", label: "Slide, cm/s", notable: 5 },
  { key: "drag_mm", kind: "drag", label: "Drag, mm", notable: 200 },
  { key: "hand_slide_cm_s", kind: "hand_slide", label: "Hand slide, cm/s", notable: 10 },
  { key: "penetration_mm", kind: "penetration", label: "Sinks, mm", notable: 30 },
  { key: "floating_mm", kind: "floating", label: "Floats, mm", notable: 30 },
  { key: "inside_percent", kind: "inside", label: "Inside, %", notable: 10 },
  { key: "tear_mm", kind: "tear", label: "Tear, mm", notable: 150 },
  { key: "pop_deg", kind: "pop", label: "Pop, °", notable: 15 },
  { key: "jitter_deg", kind: "jitter", label: "Jitter, °", notable: 4 },
  { key: "jump_mm", kind: "jump", label: "Jump, mm", notable: 50 },
  { key: "shake_mm", kind: "shake", label: "Shake, mm", notable: 10 },
  { key: "scale_pop_percent", kind: "scale_pop", label: "Scale pop, %", notable: 10 },
  { key: "seam_deg", kind: "seam", label: "Seam, °", notable: 5 },
  { key: "stretch_percent", kind: "stretch", label: "Stretch, %", notable: 2 },
  { key: "range_deg", kind: "range", label: "Past range, °", notable: 30 },
  { key: "twist_flip_deg", kind: "twist_flip", label: "Twist flip, °", notable: 45 },
  { key: "root_lift_mm", kind: "root_lift", label: "Root lift, mm", notable: 250 },
  { key: "root_spin_deg", kind: "root_spin", label: "Root spin, °", notable: 90 },
  { key: "cloth_mm", kind: "cloth", label: "Cloth sinks, mm", notable: 200 },
];

/** What a bake did to its source's performance. */
export const CHANGES = [
  { key: "lean_deg", kind: "lean", label: "Trunk's lean, °" },
  { key: "limb_deg", kind: "limb", label: "A limb's direction, °" },
  { key: "knee_deg", kind: "knee", label: "A knee's bend, °" },
  { key: "snap_deg", kind: "snap", label: "Fastest turn, °" },
];

/** The figures that are worth a row or a column: those that are not nothing everywhere. */
export function figuresIn(qualities: (Quality | undefined)[]): typeof FIGURES {
  return FIGURES.filter(({ key }) => qualities.some((quality) => (quality?.[key] ?? 0) >= 0.05));
}

export function find<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

export function pageData(): unknown {
  return JSON.parse(find("data", HTMLScriptElement).text);
}

export function figureText(value: number | undefined): string {
  return value === undefined ? "–" : (Math.round(10 * value) / 10 + 0).toFixed(1);
}
