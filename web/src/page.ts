// What both pages share. Names from files only ever reach the page as text nodes.

export type Quality = Partial<Record<string, number>>;

export interface Finding {
  kind: string;
  text: string;
  joint?: string;
  time?: number;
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
