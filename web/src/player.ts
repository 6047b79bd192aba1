// The preview page: the playhead, and the controls that move it.

import { addressOf, readAddress, type Moment } from "./address";
import { Charts } from "./charts";
import {
  AFTER_COLOUR,
  BEFORE_COLOUR,
  frameAt,
  sourceTime,
  timeOf,
  type FigureData,
  type PageData,
  type Take,
} from "./data";
import { Figure } from "./figure";
import { find, make, pageData, type Finding } from "./page";
import { findingsOf, listClips, showClip, worstClip } from "./panel";
import { Stage } from "./stage";

const data = pageData() as PageData;
const layout = find("layout", HTMLSelectElement);
const scrub = find("scrub", HTMLInputElement);
const playButton = find("play", HTMLButtonElement);
const focus = find("focus", HTMLSelectElement);
const boxes = [...find("tools", HTMLElement).querySelectorAll("input")];
const names = data.clips.map(({ name }) => name);
const state = { clip: 0, time: 0, playing: false, marked: "", lastTick: 0, drawQueued: false, saving: 0 };

/** Browsers limit how often an address may change. */
const SAVE_DELAY_MS = 150;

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

/** The take whose frames the controls count: the one that was baked, or else the longer. */
function timing(): Take {
  const clip = data.clips[state.clip];
  const leads = clip.timing !== undefined || (clip.after?.duration ?? -1) >= (clip.before?.duration ?? 0) - 1e-3;
  const take = leads ? clip.after : clip.before;
  if (!take) throw new Error("the clip is on neither side");
  return take;
}

function timeFor(figure: Figure): number {
  return figure === before ? sourceTime(data.clips[state.clip], state.time) : state.time;
}

function currentFrame(): number {
  return Math.round(frameAt(timing(), state.time));
}

function poseFigures(): void {
  const isOn = (id: string): boolean => find(id, HTMLInputElement).checked;
  const shown = {
    mesh: isOn("mesh"),
    skeleton: isOn("skeleton"),
    pivots: isOn("pivots"),
    gaze: isOn("gaze"),
    contacts: isOn("contacts"),
  };
  const isGhost = layout.value === "overlay";
  after.pose(state.time, shown, false, state.marked);
  // Another character takes other strides, and would soon be left behind. The same one is shown where it really is.
  const isRetargeted = data.before !== "same" && data.clips[state.clip].timing !== undefined;
  before?.pose(
    timeFor(before),
    isGhost ? { ...shown, pivots: false } : shown,
    isGhost,
    state.marked,
    isGhost && isRetargeted ? after : undefined,
  );
}

function currentMoment(): Moment {
  return {
    clip: state.clip,
    frame: currentFrame(),
    mark: state.marked,
    focus: focus.value,
    layout: layout.selectedIndex > 0 ? layout.value : "",
    hide: boxes.filter((box) => !box.checked).map((box) => box.id),
    camera: stage?.camera,
  };
}

function saveMoment(): void {
  clearTimeout(state.saving);
  const address = addressOf(names, currentMoment());
  if (address !== location.hash) history.replaceState(null, "", address);
}

function showCaptions(): void {
  const clip = data.clips[state.clip];
  const missing = (take: Take | null): string => (take ? "" : " has no such clip");
  const shifted =
    Math.abs(sourceTime(clip, state.time) - state.time) > 1e-4
      ? ` at ${sourceTime(clip, state.time).toFixed(3)} s`
      : "";
  const caption = find("before-caption", HTMLElement);
  caption.hidden = !before || layout.value === "after";
  caption.textContent = `Before: ${data.source ?? before?.data.file ?? ""}${missing(clip.before)}${shifted}`;
  find("after-caption", HTMLElement).textContent = `${before ? "After: " : ""}${data.after.file}${missing(clip.after)}`;
  const touches = after.touchesAt(state.time).map(({ part, on }) => `${part} on ${on}`.replace(/_/g, " "));
  find("touches", HTMLElement).textContent = touches.join(" · ");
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
  stage?.draw(views, timeFor, find("follow", HTMLInputElement).checked, (figure) =>
    figure.jointLike(after, focus.value),
  );
  charts.draw(state.time);
  scrub.value = String(currentFrame());
  showCaptions();
  find("clock", HTMLElement).textContent = `${state.time.toFixed(3)} s · frame ${currentFrame()} / ${take.frames - 1}`;
  clearTimeout(state.saving);
  if (!state.playing) state.saving = window.setTimeout(saveMoment, SAVE_DELAY_MS);
}

function redraw(): void {
  if (!state.drawQueued) requestAnimationFrame(draw);
  state.drawQueued = true;
}

function play(playing: boolean): void {
  Object.assign(state, { playing, lastTick: performance.now() });
  playButton.textContent = playing ? "Pause" : "Play";
  redraw();
}

function goTo(frame: number): void {
  const take = timing();
  play(false);
  state.time = timeOf(take, (frame + take.frames) % take.frames);
}

function step(frames: number): void {
  goTo(currentFrame() + frames);
}

function jumpTo(finding: Finding, isBefore: boolean): void {
  const { start, speed } = (isBefore && data.clips[state.clip].timing) || { start: 0, speed: 1 };
  play(false);
  state.marked = finding.joint ?? "";
  if (finding.time !== undefined) state.time = Math.min(Math.max((finding.time - start) / speed, 0), timing().duration);
}

function resetView(): void {
  focus.value = "";
  poseFigures();
  stage?.forgetAnchors();
  stage?.frame(after.take || !before ? after : before);
  redraw();
}

function focusOn(name: string): void {
  if (!name) return resetView();
  focus.value = name;
  stage?.closeIn();
  redraw();
}

function openClip(index: number): void {
  const clip = data.clips[index];
  state.clip = index;
  after.setTake(clip.after, data.terrains);
  before?.setTake(clip.before, data.terrains);
  scrub.max = String(timing().frames - 1);
  Object.assign(state, { time: timeOf(timing(), timing().calibration_frame ? 1 : 0), marked: "" });
  charts.setClip(clip, before, after, timing().duration, findingsOf(clip));
  showClip(clip, index, before && data.source === undefined ? data.findings : null, jumpTo);
  find("notice", HTMLElement).hidden = true;
  redraw();
}

/** Each choice is a step in the browser's history. */
function chooseClip(index: number): void {
  saveMoment();
  const isNew = index !== state.clip;
  openClip(index);
  if (isNew) history.pushState(null, "", addressOf(names, currentMoment()));
}

/** Shows the moment that the address names, or else the worst difference. */
function followAddress(): void {
  clearTimeout(state.saving);
  const moment = readAddress(names, location.hash);
  openClip(moment.clip < 0 ? worstClip(data.clips) : moment.clip);
  const notice = find("notice", HTMLElement);
  notice.hidden = moment.wanted === null || moment.clip >= 0;
  notice.textContent = `The address names a clip "${moment.wanted ?? ""}", which this page does not have.`;
  layout.value = moment.layout ?? "";
  layout.selectedIndex = Math.max(layout.selectedIndex, 0);
  for (const box of boxes) box.checked = !moment.hide?.includes(box.id);
  state.marked = moment.mark ?? "";
  const [difference] = data.clips[state.clip].differences.filter(({ kind }) => kind !== "duration");
  if (moment.clip >= 0 && moment.frame !== undefined) goTo(Math.min(Math.max(moment.frame, 0), timing().frames - 1));
  else if (difference) jumpTo(difference, false);
  resetView();
  if (after.jointNamed(moment.focus ?? "") >= 0) focusOn(moment.focus ?? "");
  if (stage && moment.camera) stage.camera = moment.camera;
}

/** A key is left to the browser when it has a modifier, or when the control that has the focus uses it. */
function onKey(event: KeyboardEvent): void {
  const target = event.target;
  const isTaken =
    target instanceof HTMLSelectElement ||
    (target instanceof HTMLInputElement &&
      (target.type === "search" || (target.type === "checkbox" && event.key === " ")));
  if (isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
  const action = {
    " ": () => play(!state.playing),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    f: () => focusOn(state.marked),
    r: resetView,
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

find("title", HTMLElement).textContent = data.after.file;
Object.assign(find("index", HTMLAnchorElement), data.index ? { href: data.index } : { hidden: true });
layout.hidden = !before;
// The joints of the body come first.
for (const { name } of [true, false].flatMap((drawn) => data.after.joints.filter((joint) => joint.drawn === drawn))) {
  if (name) focus.append(new Option(name, name));
}
listClips(data.clips, chooseClip);
playButton.onclick = () => play(!state.playing);
find("back", HTMLElement).onclick = () => step(-1);
find("forward", HTMLElement).onclick = () => step(1);
find("reset", HTMLElement).onclick = resetView;
focus.onchange = () => focusOn(focus.value);
if (stage)
  find("view", HTMLElement).ondblclick = (event) => focusOn(after.data.joints[stage.jointAt(event, after)]?.name ?? "");
scrub.oninput = () => goTo(Number(scrub.value));
find("tools", HTMLElement).onchange = redraw;
Object.assign(window, { onkeydown: onKey, onresize: redraw, onpopstate: followAddress });
followAddress();
