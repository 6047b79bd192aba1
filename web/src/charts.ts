// The timeline of contact phases, and the plots under it. They share one time axis and playhead.

import { floatsOf, frameAt, PHASE_COLOURS, TOUCH_COLOUR, type Span, type Take } from "./data";
import type { Figure } from "./figure";
import { figureText, type Finding } from "./page";
import type { Timing } from "./timing";

const WIDEST_GUTTER = 290;
const MARGIN = 12;
const TIMELINE_HEIGHT = 60;
const SIDE_COLOURS = ["#56d4dd", "#f778ba", "#2f8f96", "#a8527f"];
const BODY_COLOUR = "#f2cc60";
/** A part that is higher than this was not measured. */
const UNKNOWN_MM = 1e5;
const DIM = "#97a1ae";

interface Series {
  name: string;
  colour: string;
  values: Float32Array;
  take: Take;
  isBefore: boolean;
}

interface Plot {
  /** The choice of plots that it belongs to. */
  group: string;
  title: string;
  series: Series[];
  low: number;
  high: number;
}

/** The very numbers that `check` read. All but the feet is one line. */
function heightSeries({ take }: Figure, isBefore: boolean): Series[] {
  if (!take || take.heights.length === 0) return [];
  const heights = take.heights.map(floatsOf);
  const others = heights.slice(2);
  const body = others[0].map((_, frame) => Math.min(...others.map((values) => values[frame])));
  return [heights[0], heights[1], body].map((values, i) => ({
    name: ["L", "R", "rest"][i],
    colour: i < 2 ? SIDE_COLOURS[i] : BODY_COLOUR,
    values,
    take,
    isBefore,
  }));
}

function speedSeries({ take }: Figure, isBefore: boolean): Series[] {
  if (!take) return [];
  return take.feet.map((foot, i) => ({
    name: ["L", "R"][i] ?? "",
    colour: SIDE_COLOURS[i],
    values: floatsOf(foot.speeds),
    take,
    isBefore,
  }));
}

function bendSeries({ take }: Figure, key: "knees" | "elbows", isBefore: boolean): Series[] {
  if (!take) return [];
  return take[key]
    .map((bends, i) => ({ name: ["L", "R"][i], colour: SIDE_COLOURS[i], values: floatsOf(bends), take, isBefore }))
    .filter(({ values }) => values.length > 0);
}

/** The higher a joint, the brighter its line. Only the chest and the head are named, or shown for before. */
function spineSeries(figure: Figure, key: "yaws" | "pitches", isBefore: boolean): Series[] {
  const take = figure.take;
  if (!take) return [];
  const series = take.spine.map((joint, i) => {
    const fromTop = take.spine.length - 1 - i;
    return {
      name: ["head", "chest"][fromTop] ?? "",
      colour: ["#d2a8ff", "#6cb6ff"][fromTop] ?? "#41668f",
      values: floatsOf(joint[key]),
      take,
      isBefore,
    };
  });
  return isBefore ? series.slice(-2) : series;
}

function makePlot(group: string, title: string, series: Series[], leastSpan: number, most: number): Plot {
  let [low, high] = [0, leastSpan];
  for (const { values, take } of series) {
    for (const value of values.subarray(take.calibration_frame ? 1 : 0))
      [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return { group, title, series, low, high: Math.min(high, most) };
}

export class Charts {
  private plots: Plot[] = [];
  private group = "";
  private takes: { take: Take; isBefore: boolean }[] = [];
  private marks: number[] = [];
  private duration = 1;
  private timing: Timing | null = null;
  /** All but the playhead and the readings, drawn once for each clip and size. */
  private backdrop: HTMLCanvasElement | null = null;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    onScrub: (time: number) => void,
  ) {
    const scrub = (event: PointerEvent): void => {
      if (event.buttons !== 1) return;
      canvas.setPointerCapture(event.pointerId);
      onScrub(((event.offsetX - this.gutter()) / this.span()) * this.duration);
    };
    canvas.onpointerdown = canvas.onpointermove = scrub;
  }

  setClip(timing: Timing, before: Figure | null, after: Figure, duration: number, findings: Finding[]): void {
    const figures = before ? [before, after] : [after];
    const gather = (read: (figure: Figure, isBefore: boolean) => Series[]): Series[] =>
      figures.flatMap((figure) => read(figure, figure === before));
    // Heights and speeds are cut off where a foot is plainly in the air, to show what it does near the ground.
    const floats = after.take?.quality?.after?.floating_mm ?? 0;
    this.plots = [
      makePlot("feet", "Height above ground, mm", gather(heightSeries), 30, 120 + floats),
      makePlot("feet", "Foot speed, cm/s", gather(speedSeries), 10, 50),
      makePlot(
        "limbs",
        "Knee bend, °",
        gather((figure, isBefore) => bendSeries(figure, "knees", isBefore)),
        10,
        180,
      ),
      makePlot(
        "limbs",
        "Elbow bend, °",
        gather((figure, isBefore) => bendSeries(figure, "elbows", isBefore)),
        10,
        180,
      ),
      makePlot(
        "spine",
        "Spine yaw, °",
        gather((figure, isBefore) => spineSeries(figure, "yaws", isBefore)),
        5,
        180,
      ),
      makePlot(
        "spine",
        "Spine pitch, °",
        gather((figure, isBefore) => spineSeries(figure, "pitches", isBefore)),
        5,
        90,
      ),
    ];
    this.timing = timing;
    this.takes = figures.flatMap((figure) => (figure.take ? [{ take: figure.take, isBefore: figure === before }] : []));
    this.duration = Math.max(duration, 1e-3);
    this.marks = findings.flatMap((finding) => finding.time ?? []);
    this.backdrop = null;
  }

  /** With a `group`, only its plots are drawn, and so larger. */
  draw(time: number, group: string): void {
    if (group !== this.group) Object.assign(this, { group, backdrop: null });
    const ratio = window.devicePixelRatio;
    const [width, height] = [Math.round(this.canvas.clientWidth * ratio), Math.round(this.canvas.clientHeight * ratio)];
    if (this.backdrop?.width !== width || this.backdrop.height !== height) {
      this.backdrop = Object.assign(document.createElement("canvas"), { width, height });
      const pen = this.penFor(this.backdrop);
      this.drawTimeline(pen);
      this.shown().forEach((plot, row) => this.drawPlot(pen, plot, row));
    }
    const pen = this.penFor(Object.assign(this.canvas, { width, height }));
    pen.drawImage(this.backdrop, 0, 0, width / ratio, height / ratio);
    const readings = this.shown().map((plot, row) => {
      let x = MARGIN;
      const texts = this.readingsOf(plot, time).map(({ text, colour }) => {
        pen.fillStyle = colour;
        if (x + pen.measureText(text).width < this.gutter()) pen.fillText(text, x, this.rowTop(row) + 23);
        x += pen.measureText(text).width + 8;
        return text;
      });
      return `${plot.title}: ${texts.join(", ")}`;
    });
    this.canvas.setAttribute("aria-label", readings.join("; "));
    pen.fillStyle = "#ffffff";
    pen.fillRect(this.x(time) - 0.5, 0, 1, height);
  }

  private shown(): Plot[] {
    return this.plots.filter(({ group }) => this.group === "" || group === this.group);
  }

  /** Each named line's value, and in brackets that of Before. */
  private readingsOf({ series }: Plot, time: number): { text: string; colour: string }[] {
    const read = (name: string, isBefore: boolean): number | undefined => {
      const line = series.find((own) => own.name === name && own.isBefore === isBefore);
      const then = isBefore ? (this.timing?.toBefore(time) ?? time) : time;
      const value = line?.values[Math.round(frameAt(line.take, then))];
      return value !== undefined && value < UNKNOWN_MM ? value : undefined;
    };
    const colours = new Map(series.filter(({ name }) => name).map(({ name, colour }) => [name, colour]));
    return [...colours].flatMap(([name, colour]) => {
      const [now, old] = [read(name, false), read(name, true)];
      if (now === undefined && old === undefined) return [];
      return [{ text: `${name} ${figureText(now)}${old === undefined ? "" : ` (${figureText(old)})`}`, colour }];
    });
  }

  private gutter(): number {
    return Math.min(WIDEST_GUTTER, this.canvas.clientWidth / 2);
  }

  private penFor(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
    const pen = canvas.getContext("2d");
    if (!pen) throw new Error("this browser has no 2D canvas");
    pen.scale(window.devicePixelRatio, window.devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    return pen;
  }

  private span(): number {
    return this.canvas.clientWidth - this.gutter() - MARGIN;
  }

  private x(time: number): number {
    return this.gutter() + (time / this.duration) * this.span();
  }

  /** A time of either side, on the shared axis. */
  private timeIn(time: number, isBefore: boolean): number {
    return isBefore && this.timing ? this.timing.toAfter(time) : time;
  }

  private rowTop(row: number): number {
    return TIMELINE_HEIGHT + (row * (this.canvas.clientHeight - TIMELINE_HEIGHT)) / this.shown().length;
  }

  private drawTimeline(pen: CanvasRenderingContext2D): void {
    Object.entries({ ...PHASE_COLOURS, body: TOUCH_COLOUR }).forEach(([phase, colour], i) => {
      pen.fillStyle = colour;
      pen.fillText(phase, MARGIN + 30 * i, 40);
    });
    pen.fillStyle = DIM;
    pen.fillText("Contacts", MARGIN, 24);
    if (this.takes.length > 1) pen.fillText("Before is thin, dashed or (in brackets)", MARGIN, 9);
    pen.fillText("L", this.gutter() - 14, 24);
    pen.fillText("R", this.gutter() - 14, 41);
    const step = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60].find((s) => this.duration / s < this.span() / 60) ?? 600;
    for (let tick = 0; this.x(tick * step) < this.gutter() + this.span() - 30; tick++) {
      pen.fillRect(this.x(tick * step), 4, 1, 10);
      pen.fillText(`${Number((tick * step).toFixed(2))} s`, this.x(tick * step) + 4, 9);
    }
    for (const { take, isBefore } of this.takes) {
      const bar = ({ start, end }: Span, colour: string, top: number, height: number): void => {
        const left = Math.max(this.x(this.timeIn(start, isBefore)), this.gutter());
        pen.fillStyle = colour;
        pen.fillRect(left, top, Math.max(this.x(this.timeIn(end, isBefore)) - left, 0), height);
      };
      // An animal's front paws share their side's row.
      const height = take.feet.length > 2 ? 5 : 11;
      take.feet.forEach((foot, i) => {
        const top = 16 + 17 * (i % 2);
        for (const span of isBefore && i > 1 ? [] : foot.phases)
          bar(span, PHASE_COLOURS[span.phase], isBefore ? top : top + (i > 1 ? 9 : 3), isBefore ? 2 : height);
      });
      for (const touch of take.touches) bar(touch, `${TOUCH_COLOUR}80`, 51, 6);
    }
    pen.fillStyle = "#ff7b72";
    for (const time of this.marks) pen.fill(new Path2D(`M${this.x(time) - 5} 3h10l-5 10z`));
  }

  private drawPlot(pen: CanvasRenderingContext2D, plot: Plot, row: number): void {
    const [top, bottom] = [this.rowTop(row), this.rowTop(row + 1)];
    const y = (value: number): number =>
      bottom - 4 - ((value - plot.low) / (plot.high - plot.low)) * (bottom - top - 8);
    pen.fillStyle = "#30363f";
    pen.fillRect(0, Math.round(top), this.canvas.clientWidth, 1);
    pen.fillRect(this.gutter(), Math.round(y(0)), this.span(), 1);
    pen.fillStyle = DIM;
    pen.fillText(plot.title, MARGIN, top + 10);
    pen.save();
    pen.textAlign = "right";
    pen.fillText(String(Math.round(plot.high)), this.gutter() - 6, top + 9);
    if (bottom - top > 45) pen.fillText(String(Math.round(plot.low)), this.gutter() - 6, bottom - 7);
    pen.clip(new Path2D(`M${this.gutter()} ${top + 2}h${this.span()}V${bottom}H${this.gutter()}z`));
    const [left, span] = [this.gutter(), this.span()];
    for (const { colour, values, take, isBefore } of plot.series) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: isBefore ? 1 : 1.5, globalAlpha: isBefore ? 0.65 : 1 });
      pen.setLineDash(isBefore ? [3, 3] : []);
      pen.beginPath();
      values.forEach((value, frame) => {
        const x = left + (span * this.timeIn(Math.min(frame / take.fps, take.duration), isBefore)) / this.duration;
        pen.lineTo(x, Math.max(y(value), top - 500));
      });
      pen.stroke();
    }
    pen.restore();
  }
}
