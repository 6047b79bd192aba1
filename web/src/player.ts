// The preview page: the playhead, and the controls that move it.

import { Charts } from "./charts";
import { AFTER_COLOUR, BEFORE_COLOUR, frameAt, timeOf, type FigureData, type PageData, type Take } from "./data";
import { Figure } from "./figure";
import { find, make, pageData } from "./page";
import { findingsOf, listClips, showClip } from "./panel";
import { Stage } from "./stage";

const data = pageData() as PageData;
const layout = find("layout", HTMLSelectElement);
const scrub = find("scrub", HTMLInputElement);
const playButton = find("play", HTMLButtonElement);
const state = { time: 0, playing: false, flagged: "", lastTick: 0, drawQueued: false };

function headingOf({ forward }: FigureData): number {
  return Math.atan2(forward[0], forward[2]);
}

function makeBefore(figure: FigureData): Figure {
  const quarters = Math.round((headingOf(data.after) - headingOf(figure)) / (Math.PI / 2));
  return new Figure(figure, BEFORE_COLOUR, (quarters * Math.PI) / 2, redraw);
}

/** Without WebGL the plots and findings still work. */
function makeStage(): Stage | null {
  const canvas = find("view", HTMLCanvasElement);
  try {
    return new Stage(canvas, before ? [before, after] : [after], redraw);
  } catch {
    canvas.replaceWith(make("p", "bad", "This browser has no WebGL 2, which the 3D view needs."));
    return null;
  }
}

const after = new Figure(data.after, AFTER_COLOUR, 0, redraw);
const before = data.before && makeBefore(data.before === "same" ? data.after : data.before);
const stage = makeStage();
const charts = new Charts(find("charts", HTMLCanvasElement), (time) =>
  goTo(Math.round(frameAt(timing(), Math.max(time, 0)))),
);

/** The take whose frames the controls count: the longer one. */
function timing(): Take {
  const take = after.take && after.take.duration >= (before?.take?.duration ?? 0) - 1e-3 ? after.take : before?.take;
  if (!take) throw new Error("the clip is on neither side");
  return take;
}

function poseFigures(): void {
  const isOn = (id: string): boolean => find(id, HTMLInputElement).checked;
  const shown = { mesh: isOn("mesh"), skeleton: isOn("skeleton"), pivots: isOn("pivots"), gaze: isOn("gaze") };
  const isGhost = layout.value === "overlay";
  after.pose(state.time, shown, false, state.flagged);
  before?.pose(state.time, isGhost ? { ...shown, pivots: false } : shown, isGhost, state.flagged);
}

function draw(now: number): void {
  state.drawQueued = false;
  const take = timing();
  if (state.playing && take.duration > 0) {
    const speed = Number(find("speed", HTMLSelectElement).value);
    state.time = (state.time + (Math.max(now - state.lastTick, 0) / 1000) * speed) % take.duration;
    redraw();
  }
  state.lastTick = now;
  poseFigures();
  const views =
    !before || layout.value === "after"
      ? [[after]]
      : layout.value === "overlay"
        ? [after.take ? [before, after] : [before]]
        : [[before], [after]];
  stage?.draw(views, state.time, find("follow", HTMLInputElement).checked);
  charts.draw(state.time);
  const frame = Math.round(frameAt(take, state.time));
  scrub.value = String(frame);
  find("before-caption", HTMLElement).hidden = !before || layout.value === "after";
  find("clock", HTMLElement).textContent = `${state.time.toFixed(3)} s · frame ${frame} / ${take.frames - 1}`;
}

function redraw(): void {
  if (!state.drawQueued) requestAnimationFrame(draw);
  state.drawQueued = true;
}

function play(playing: boolean): void {
  Object.assign(state, { playing, flagged: "", lastTick: performance.now() });
  playButton.textContent = playing ? "Pause" : "Play";
  redraw();
}

function goTo(frame: number): void {
  const take = timing();
  play(false);
  state.time = timeOf(take, (frame + take.frames) % take.frames);
}

function step(frames: number): void {
  goTo(Math.round(frameAt(timing(), state.time)) + frames);
}

function choose(index: number): void {
  const clip = data.clips[index];
  after.setTake(clip.after);
  before?.setTake(clip.before);
  scrub.max = String(timing().frames - 1);
  Object.assign(state, { time: timeOf(timing(), timing().calibration_frame ? 1 : 0), flagged: "" });
  charts.setClip(before, after, findingsOf(clip));
  showClip(clip, index, data.findings, (finding) => {
    play(false);
    Object.assign(state, { time: finding.time ?? state.time, flagged: finding.joint ?? "" });
  });
  const missing = (take: Take | null): string => (take ? "" : " has no such clip");
  find("before-caption", HTMLElement).textContent =
    `Before: ${data.source ?? before?.data.file ?? ""}${missing(clip.before)}`;
  find("after-caption", HTMLElement).textContent = `${before ? "After: " : ""}${data.after.file}${missing(clip.after)}`;
  redraw();
}

find("title", HTMLElement).textContent = data.after.file;
layout.hidden = !before;
listClips(data.clips, choose);
playButton.onclick = () => play(!state.playing);
find("back", HTMLElement).onclick = () => step(-1);
find("forward", HTMLElement).onclick = () => step(1);
scrub.oninput = () => goTo(Number(scrub.value));
find("tools", HTMLElement).onchange = redraw;
window.onkeydown = (event) => {
  const action = { " ": () => play(!state.playing), ArrowLeft: () => step(-1), ArrowRight: () => step(1) }[event.key];
  if (!action || event.target === find("filter", HTMLElement)) return;
  event.preventDefault();
  action();
};

if (data.clips.length > 0) {
  // It opens on the clip that the address names, or else on the first with a finding.
  const named = Number(new URLSearchParams(location.hash.slice(1)).get("clip") ?? NaN);
  choose(
    named in data.clips
      ? named
      : Math.max(
          data.clips.findIndex((clip) => findingsOf(clip).length > 0),
          0,
        ),
  );
  poseFigures();
  stage?.frame(after.take || !before ? after : before);
  window.onresize = redraw;
}
