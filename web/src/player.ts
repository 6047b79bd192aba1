// The preview page: the playhead, and the controls that move it.

import { addressOf, readAddress, type Moment } from "./address";
import { Charts } from "./charts";
import { AFTER_COLOUR, BEFORE_COLOUR, frameAt, timeOf, type PageData, type Take } from "./data";
import { Figure } from "./figure";
import { find, make, pageData, type Finding } from "./page";
import { findingsOf, listClips, showClip, worstClip } from "./panel";
import { BeforePlacement } from "./placement";
import { Stage } from "./stage";
import { Timing } from "./timing";

const data = pageData() as PageData;
const layout = find("layout", HTMLSelectElement);
const speed = find("speed", HTMLSelectElement);
const plots = find("plots", HTMLSelectElement);
const scrub = find("scrub", HTMLInputElement);
const playButton = find("play", HTMLButtonElement);
const focus = find("focus", HTMLSelectElement);
const boxes = [...find("tools", HTMLElement).querySelectorAll("input")];
const names = data.clips.map(({ name }) => name);
/** `marked` and `focused` name a joint of either figure. */
const state = { clip: 0, time: 0, playing: false, marked: "", focused: "", lastTick: 0, drawQueued: false };
const saving = { timer: 0, last: -Infinity };
let timing = new Timing(data.clips[0]);
let placement: BeforePlacement | null = null;

/** Inside the page that bakes it plays at once, and has no address that anyone else could open. */
const isEmbedded = location.protocol === "blob:";

/** Browsers limit how often an address may change. */
const SAVE_INTERVAL_MS = 330;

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

const after = new Figure(data.after, AFTER_COLOUR, redraw);
const before = data.before && new Figure(data.before === "same" ? data.after : data.before, BEFORE_COLOUR, redraw);
const stage = makeStage();
const charts = new Charts(find("charts", HTMLCanvasElement), (time) =>
  goTo(Math.round(frameAt(leadTake(), Math.max(time, 0)))),
);

/** The take whose frames the controls count: the one that was baked, or else the longer. */
function leadTake(): Take {
  const clip = data.clips[state.clip];
  const leads = clip.timing !== undefined || (clip.after?.duration ?? -1) >= (clip.before?.duration ?? 0) - 1e-3;
  const take = leads ? clip.after : clip.before;
  if (!take) throw new Error("the clip is on neither side");
  return take;
}

function timeFor(figure: Figure): number {
  return figure === before ? timing.toBefore(state.time) : state.time;
}

/** The joint of `figure` that a name from either figure stands for, or -1. */
function jointOf(figure: Figure, name: string): number {
  return figure.jointLike(figure === after ? (before ?? after) : after, name);
}

function currentFrame(): number {
  return Math.round(frameAt(leadTake(), state.time));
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
  const isOverlaid = layout.value === "overlay" && before?.take != null && after.take !== null;
  const place = placement?.at(state.time, isOverlaid);
  after.pose(state.time, shown, isOverlaid ? "clay" : "own", jointOf(after, state.marked));
  if (!before) return;
  // Overlaid, two rings would hide the joint.
  const marked = isOverlaid && after.jointNamed(state.marked) >= 0 ? -1 : jointOf(before, state.marked);
  if (isOverlaid) before.pose(timeFor(before), { ...shown, pivots: false }, "ghost", marked, place);
  else before.pose(timeFor(before), shown, "own", marked, place);
}

function choiceOf(select: HTMLSelectElement): string {
  return select.selectedIndex > 0 ? select.value : "";
}

function choose(select: HTMLSelectElement, value = ""): void {
  select.value = value;
  select.selectedIndex = Math.max(select.selectedIndex, 0);
}

function currentMoment(): Moment {
  return {
    clip: state.clip,
    frame: currentFrame(),
    mark: state.marked,
    focus: state.focused,
    layout: choiceOf(layout),
    speed: choiceOf(speed),
    plots: choiceOf(plots),
    hide: boxes.filter((box) => !box.checked).map((box) => box.id),
    anchor: find("follow", HTMLInputElement).checked ? undefined : stage?.anchor,
    camera: stage?.camera,
  };
}

function cancelSave(): void {
  clearTimeout(saving.timer);
  saving.timer = 0;
}

function saveMoment(): void {
  cancelSave();
  const address = addressOf(names, currentMoment());
  if (address === location.hash) return;
  history.replaceState(null, "", address);
  saving.last = performance.now();
}

/** At once, or as soon as is allowed. */
function saveSoon(): void {
  const wait = saving.last + SAVE_INTERVAL_MS - performance.now();
  if (wait <= 0) saveMoment();
  else saving.timer ||= window.setTimeout(saveMoment, wait);
}

async function copyLink(): Promise<void> {
  play(false);
  saveMoment();
  const button = find("link", HTMLElement);
  try {
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Copy the address";
  }
  button.onblur = button.onpointerleave = () => (button.textContent = "Copy link");
}

function showCaptions(): void {
  const clip = data.clips[state.clip];
  const missing = (take: Take | null): string => (take ? "" : " has no such clip");
  const sourceTime = timing.start + timing.toBefore(state.time);
  const shifted = Math.abs(sourceTime - state.time) > 1e-3 ? ` at ${sourceTime.toFixed(3)} s` : "";
  const caption = find("before-caption", HTMLElement);
  caption.hidden = !before || layout.value === "after";
  caption.textContent = `Before: ${data.source ?? before?.data.file ?? ""}${missing(clip.before)}${shifted}`;
  find("after-caption", HTMLElement).textContent = `${before ? "After: " : ""}${data.after.file}${missing(clip.after)}`;
  const touches = after.touchesAt(state.time).map(({ part, on }) => `${part} on ${on}`.replace(/_/g, " "));
  find("touches", HTMLElement).textContent = touches.join(" · ");
}

function draw(now: number): void {
  state.drawQueued = false;
  const take = leadTake();
  if (state.playing && take.duration > 0) {
    state.time = (state.time + (Math.max(now - state.lastTick, 0) / 1000) * Number(speed.value)) % take.duration;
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
  stage?.draw(views, timeFor, find("follow", HTMLInputElement).checked, (figure) => jointOf(figure, state.focused));
  charts.draw(state.time, plots.value);
  scrub.value = String(currentFrame());
  showCaptions();
  find("clock", HTMLElement).textContent = `${state.time.toFixed(3)} s · frame ${currentFrame()} / ${take.frames - 1}`;
  saveSoon();
}

function redraw(): void {
  if (!state.drawQueued) requestAnimationFrame(draw);
  state.drawQueued = true;
}

/** It stops on a frame, since an address holds no less. */
function play(playing: boolean): void {
  if (!playing) state.time = timeOf(leadTake(), currentFrame());
  Object.assign(state, { playing, lastTick: performance.now() });
  playButton.textContent = playing ? "Pause" : "Play";
  redraw();
}

function goTo(frame: number): void {
  const take = leadTake();
  play(false);
  state.time = timeOf(take, (frame + take.frames) % take.frames);
}

function step(frames: number): void {
  goTo(currentFrame() + frames);
}

function jumpTo(finding: Finding, isBefore: boolean): void {
  state.marked = finding.joint ?? "";
  if (finding.time !== undefined) state.time = isBefore ? timing.toAfter(finding.time) : finding.time;
  play(false);
}

function leadFigure(): Figure {
  return after.take || !before ? after : before;
}

function resetView(): void {
  focus.value = state.focused = "";
  poseFigures();
  if (stage) stage.anchor = [];
  stage?.frame(leadFigure());
  redraw();
}

function lookFrom(angle: number): void {
  poseFigures();
  stage?.lookFrom(leadFigure(), angle);
}

function focusOn(name: string): void {
  if (jointOf(after, name) < 0 && (!before || jointOf(before, name) < 0)) return resetView();
  state.focused = name;
  choose(focus, after.data.joints[jointOf(after, name)]?.name);
  stage?.closeIn();
  redraw();
}

function openClip(index: number): void {
  const clip = data.clips[index];
  state.clip = index;
  after.setTake(clip.after, data.terrains);
  before?.setTake(clip.before, data.terrains);
  timing = new Timing(clip);
  placement = before && new BeforePlacement(before, after, clip.timing ? timing : null);
  scrub.max = String(leadTake().frames - 1);
  Object.assign(state, { time: timeOf(leadTake(), leadTake().calibration_frame ? 1 : 0), marked: "" });
  charts.setClip(timing, before, after, leadTake().duration, findingsOf(clip));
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
  cancelSave();
  const moment = readAddress(names, location.hash);
  openClip(moment.clip < 0 ? worstClip(data.clips) : moment.clip);
  const notice = find("notice", HTMLElement);
  notice.hidden = moment.wanted === null || moment.clip >= 0;
  notice.textContent = `The address names a clip "${moment.wanted ?? ""}", which this page does not have.`;
  choose(layout, moment.layout);
  choose(speed, moment.speed);
  choose(plots, moment.plots);
  for (const box of boxes) box.checked = !moment.hide?.includes(box.id);
  state.marked = moment.mark ?? "";
  const [difference] = data.clips[state.clip].differences.filter(({ kind }) => kind !== "duration");
  if (moment.clip >= 0 && moment.frame !== undefined) goTo(Math.min(Math.max(moment.frame, 0), leadTake().frames - 1));
  else if (difference) jumpTo(difference, false);
  resetView();
  if (moment.focus) focusOn(moment.focus);
  if (stage && moment.anchor) stage.anchor = moment.anchor;
  if (stage && moment.camera) stage.camera = moment.camera;
}

/**
 * A key is left to the browser when it has a modifier, or when the control that has the focus needs it. A drop-down does
 * not: it keeps Up, Down and Enter.
 */
function onKey(event: KeyboardEvent): void {
  const target = event.target;
  const isTaken =
    target instanceof HTMLInputElement &&
    (target.type === "search" || (target.type === "checkbox" && event.key === " "));
  if (isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
  const action = {
    " ": () => play(!state.playing),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    f: () => focusOn(state.marked),
    r: resetView,
    1: () => lookFrom(0),
    3: () => lookFrom(Math.PI / 2),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  if (target instanceof HTMLSelectElement) target.blur();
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
find("front", HTMLElement).onclick = () => lookFrom(0);
find("side", HTMLElement).onclick = () => lookFrom(Math.PI / 2);
Object.assign(find("link", HTMLElement), { onclick: copyLink, hidden: isEmbedded });
focus.onchange = () => focusOn(focus.value);
if (stage)
  find("view", HTMLElement).ondblclick = (event) => focusOn(after.data.joints[stage.jointAt(event, after)]?.name ?? "");
scrub.oninput = () => goTo(Number(scrub.value));
find("tools", HTMLElement).onchange = speed.onchange = plots.onchange = redraw;
Object.assign(window, { onkeydown: onKey, onpopstate: followAddress });
// The view also changes size when a row of controls wraps.
new ResizeObserver(redraw).observe(find("stage", HTMLElement));
followAddress();
if (isEmbedded && !matchMedia("(prefers-reduced-motion)").matches) play(true);
