// The timeline of contact phases, and the plots under it. They share one time axis and playhead.

import { floatsOf, frameAt, PHASE_COLOURS, STANDARD_LEG, type Take } from "./data";
import type { Figure } from "./figure";
import { figureText, type Finding } from "./page";

const GUTTER = 196;
const MARGIN = 12;
const TIMELINE_HEIGHT = 60;
const SIDE_COLOURS = ["#56d4dd", "#f778ba"];
const DIM = "#97a1ae";

interface Series {
  name: string;
  colour: string;
  values: Float32Array;
  take: Take;
  isBefore: boolean;
}

interface Plot {
  title: string;
  series: Series[];
  low: number;
  high: number;
}

function footSeries(figure: Figure, key: "heights" | "speeds", isBefore: boolean): Series[] {
  const take = figure.take;
  if (!take) return [];
  const toCm = (100 * STANDARD_LEG) / figure.data.leg;
  return take.feet.map((foot, side) => ({
    name: "LR"[side],
    colour: SIDE_COLOURS[side],
    values: floatsOf(foot[key]).map((value) => value * toCm),
    take,
    isBefore,
  }));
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

function makePlot(title: string, series: Series[], leastSpan: number, most: number): Plot {
  let [low, high] = [0, leastSpan];
  for (const { values, take } of series) {
    for (const value of values.subarray(take.calibration_frame ? 1 : 0))
      [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return { title, series, low: Math.max(low, -most), high: Math.min(high, most) };
}

export class Charts {
  private plots: Plot[] = [];
  private takes: { take: Take; isBefore: boolean }[] = [];
  private marks: number[] = [];
  private duration = 1;
  /** All but the playhead and the readings, drawn once for each clip and size. */
  private backdrop: HTMLCanvasElement | null = null;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    onScrub: (time: number) => void,
  ) {
    const scrub = (event: PointerEvent): void => {
      if (event.buttons !== 1) return;
      canvas.setPointerCapture(event.pointerId);
      onScrub(((event.offsetX - GUTTER) / this.span()) * this.duration);
    };
    canvas.onpointerdown = canvas.onpointermove = scrub;
  }

  setClip(before: Figure | null, after: Figure, findings: Finding[]): void {
    const figures = before ? [before, after] : [after];
    const gather = <K>(read: (figure: Figure, key: K, isBefore: boolean) => Series[], key: K): Series[] =>
      figures.flatMap((figure) => read(figure, key, figure === before));
    // Heights and speeds are cut off where a foot is plainly in the air, to show what it does near the ground.
    this.plots = [
      makePlot("Sole height, cm", gather(footSeries, "heights" as const), 3, 12),
      makePlot("Foot speed, cm/s", gather(footSeries, "speeds" as const), 10, 50),
      makePlot("Spine yaw, °", gather(spineSeries, "yaws" as const), 5, 180),
      makePlot("Spine pitch, °", gather(spineSeries, "pitches" as const), 5, 90),
    ];
    this.takes = figures.flatMap((figure) => (figure.take ? [{ take: figure.take, isBefore: figure === before }] : []));
    this.duration = Math.max(...this.takes.map(({ take }) => take.duration), 1e-3);
    this.marks = findings.flatMap((finding) => finding.time ?? []);
    this.backdrop = null;
  }

  draw(time: number): void {
    const ratio = window.devicePixelRatio;
    const [width, height] = [Math.round(this.canvas.clientWidth * ratio), Math.round(this.canvas.clientHeight * ratio)];
    if (this.backdrop?.width !== width || this.backdrop.height !== height) {
      this.backdrop = Object.assign(document.createElement("canvas"), { width, height });
      const pen = this.penFor(this.backdrop);
      this.drawTimeline(pen);
      this.plots.forEach((plot, row) => this.drawPlot(pen, plot, row));
    }
    const pen = this.penFor(Object.assign(this.canvas, { width, height }));
    pen.drawImage(this.backdrop, 0, 0, width / ratio, height / ratio);
    this.plots.forEach((plot, row) => {
      plot.series
        .filter((series) => series.name && !series.isBefore)
        .forEach(({ name, colour, values, take }, i) => {
          pen.fillStyle = colour;
          pen.fillText(
            `${name} ${figureText(values[Math.round(frameAt(take, time))])}`,
            MARGIN + 76 * i,
            this.rowTop(row) + 27,
          );
        });
    });
    pen.fillStyle = "#ffffff";
    pen.fillRect(this.x(time) - 0.5, 0, 1, height);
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
    return this.canvas.clientWidth - GUTTER - MARGIN;
  }

  private x(time: number): number {
    return GUTTER + (time / this.duration) * this.span();
  }

  private rowTop(row: number): number {
    return TIMELINE_HEIGHT + (row * (this.canvas.clientHeight - TIMELINE_HEIGHT)) / this.plots.length;
  }

  private drawTimeline(pen: CanvasRenderingContext2D): void {
    Object.entries(PHASE_COLOURS).forEach(([phase, colour], i) => {
      pen.fillStyle = colour;
      pen.fillText(phase, MARGIN + 30 * i, 40);
    });
    pen.fillStyle = DIM;
    pen.fillText("Contacts", MARGIN, 24);
    if (this.takes.length > 1) pen.fillText("Before is thin or dashed", MARGIN, 9);
    pen.fillText("L", GUTTER - 14, 25);
    pen.fillText("R", GUTTER - 14, 45);
    const step = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60].find((s) => this.duration / s < this.span() / 60) ?? 600;
    for (let tick = 0; this.x(tick * step) < GUTTER + this.span() - 30; tick++) {
      pen.fillRect(this.x(tick * step), 4, 1, 10);
      pen.fillText(`${Number((tick * step).toFixed(2))} s`, this.x(tick * step) + 4, 9);
    }
    for (const { take, isBefore } of this.takes) {
      for (const contact of take.contacts ?? []) {
        for (const { phase, start, end } of contact.phases) {
          pen.fillStyle = PHASE_COLOURS[phase];
          pen.fillRect(
            this.x(start),
            (contact.foot === "left" ? 18 : 38) + (isBefore ? 0 : 4),
            this.x(end) - this.x(start),
            isBefore ? 2 : 11,
          );
        }
      }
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
    pen.fillRect(GUTTER, Math.round(y(0)), this.span(), 1);
    pen.fillStyle = DIM;
    pen.fillText(plot.title, MARGIN, top + 12);
    pen.save();
    pen.textAlign = "right";
    pen.fillText(String(Math.round(plot.high)), GUTTER - 6, top + 9);
    pen.fillText(String(Math.round(plot.low)), GUTTER - 6, bottom - 7);
    pen.clip(new Path2D(`M${GUTTER} ${top + 2}h${this.span()}V${bottom}H${GUTTER}z`));
    for (const { colour, values, take, isBefore } of plot.series) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: isBefore ? 1 : 1.5, globalAlpha: isBefore ? 0.65 : 1 });
      pen.setLineDash(isBefore ? [3, 3] : []);
      pen.beginPath();
      values.forEach((value, frame) => pen.lineTo(this.x(Math.min(frame / take.fps, take.duration)), y(value)));
      pen.stroke();
    }
    pen.restore();
  }
}
