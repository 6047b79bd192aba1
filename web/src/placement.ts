// Where Before is put, so that it can be compared with After.

import * as THREE from "three";
import { stageScale, type FigureData } from "./data";
import type { Figure, Placement } from "./figure";
import type { Timing } from "./timing";

const LOOKS = 16;
/** Hips that face this much otherwise are a change to be seen, and no turn of the whole clip. */
const SAME_HEADING = THREE.MathUtils.degToRad(10);
/** Likewise, on the stage, for their place. */
const SAME_PLACE = 0.25;

export function headingOf({ forward }: FigureData): number {
  return Math.atan2(forward[0], forward[2]);
}

/** The nearest whole number of quarter turns, if it is `within` that. */
export function squared(angle: number, within: number): number {
  const square = Math.round(angle / (Math.PI / 2)) * (Math.PI / 2);
  return Math.abs(angle - square) <= within ? square : angle;
}

/** Of the hips, as a figure is posed. */
export function facingOf(figure: Figure): number | undefined {
  const left = figure.across();
  return left && Math.atan2(-left.z, left.x);
}

export class BeforePlacement {
  private turn: number;
  /** A layer took the clip's turning away, so no one turn fits. */
  private turnsAlong = false;
  /** It would soon be left behind: it is another character, with other strides, or a layer has moved the clip. */
  private goesAlong = false;

  /** Without a `timing`, After was not made from Before, and each is shown where it is. */
  constructor(
    private readonly before: Figure,
    private readonly after: Figure,
    private readonly timing: Timing | null,
  ) {
    this.turn = squared(headingOf(after.data) - headingOf(before.data), Math.PI);
    if (!timing || !after.take || !before.take) return;
    const turns = new THREE.Vector2();
    this.goesAlong = before.data !== after.data;
    for (let look = 1; look <= LOOKS; look++) {
      const turn = this.turnAt((look / LOOKS) * after.take.duration);
      turns.add(new THREE.Vector2(Math.cos(turn), Math.sin(turn)));
      this.goesAlong ||= before.centre().setY(0).distanceTo(after.centre().setY(0)) > SAME_PLACE;
    }
    this.turn = squared(turns.angle(), SAME_HEADING);
    this.turnsAlong = turns.length() < Math.cos(2 * SAME_HEADING) * LOOKS;
    this.goesAlong ||= this.turnsAlong || Math.cos(this.turn) < 0.999;
  }

  /** For the moment that After shows at `time`. It moves both figures, so they are to be posed after it. */
  at(time: number, isOverlaid: boolean): Placement {
    const [own, other] = [this.before.data, this.after.data];
    // A bare skeleton's height is a guess, and a hat is no part of a pose.
    const byJoints = own.stature > 0 && other.stature > 0 && (isOverlaid || !own.meshes.length || !other.meshes.length);
    return {
      scale: byJoints ? (stageScale(other) * other.stature) / own.stature : stageScale(own),
      turn: isOverlaid && this.turnsAlong ? this.turnAt(time) : this.turn,
      over: isOverlaid && this.goesAlong ? this.after : undefined,
    };
  }

  private turnAt(time: number): number {
    this.after.place(time);
    this.before.place(this.timing?.toBefore(time) ?? time);
    const [wanted, own] = [facingOf(this.after), facingOf(this.before)];
    return wanted === undefined || own === undefined ? this.turn : wanted - own;
  }
}
