// The page's address, which holds all that is needed to see the same moment again.

export interface Moment {
  clip: number;
  frame?: number;
  /** The joint that is marked, and the one that the camera follows. */
  mark?: string;
  focus?: string;
  /** What the drop-downs of these names hold, unless it is their first choice. */
  layout?: string;
  speed?: string;
  plots?: string;
  /** The checkboxes that are cleared. */
  hide?: string[];
  /** The camera's position, then its target. */
  camera?: number[];
  /** What the camera is placed from while it follows nothing. */
  anchor?: number[];
}

/** A clip goes by its name, and by `nth` among those that share one. */
export function clipQuery(names: string[], clip: number): URLSearchParams {
  const nth = names.slice(0, clip + 1).filter((name) => name === names[clip]).length;
  return new URLSearchParams({ clip: names[clip], ...(nth > 1 && { nth: String(nth) }) });
}

export function addressOf(names: string[], moment: Moment): string {
  const query = clipQuery(names, moment.clip);
  const [camera, anchor] = [moment.camera, moment.anchor].map((values) =>
    values?.map((value) => Number(value.toFixed(3))),
  );
  const { frame, mark, focus, layout, speed, plots, hide } = moment;
  for (const [key, value] of Object.entries({ frame, mark, focus, layout, speed, plots, hide, anchor, camera })) {
    if (value !== undefined && String(value) !== "") query.set(key, String(value));
  }
  return `#${query.toString().replace(/%2C/g, ",")}`;
}

/** `clip` is -1 when the address names none of `names`. */
export function readAddress(names: string[], hash: string): Moment & { wanted: string | null } {
  const query = new URLSearchParams(hash.slice(1));
  const wanted = query.get("clip");
  const namesakes = names.flatMap((name, index) => (name === wanted ? [index] : []));
  // Older indexes link to a clip by its number.
  const numbered = wanted && /^\d+$/.test(wanted) && Number(wanted) < names.length ? Number(wanted) : -1;
  const [camera, anchor] = ["camera", "anchor"]
    .map((key) => query.get(key)?.split(",").map(Number))
    .map((values) => (values?.every(Number.isFinite) ? values : undefined));
  const frame = Number(query.get("frame") ?? NaN);
  return {
    wanted,
    clip: namesakes[Number(query.get("nth") ?? 1) - 1] ?? numbered,
    frame: Number.isFinite(frame) ? Math.round(frame) : undefined,
    mark: query.get("mark") ?? "",
    focus: query.get("focus") ?? "",
    layout: query.get("layout") ?? "",
    speed: query.get("speed") ?? "",
    plots: query.get("plots") ?? "",
    anchor,
    hide: query.get("hide")?.split(",") ?? [],
    camera: camera?.length === 6 ? camera : undefined,
  };
}
