// Which moment of Before goes with which of After, through any cut or change of speed.

import { floatsOf, frameAt, timeOf, type ClipData } from "./data";

export class Timing {
  /** The second of the source at which Before starts. */
  readonly start: number;
  private readonly times: Float32Array;

  constructor(private readonly clip: ClipData) {
    this.start = clip.timing?.start ?? 0;
    this.times = floatsOf(clip.timing?.times ?? "").map((time) => time - this.start);
  }

  toBefore(time: number): number {
    if (!this.clip.after || this.times.length === 0) return time;
    const frame = frameAt(this.clip.after, time);
    const at = (index: number): number => this.times[Math.min(index, this.times.length - 1)];
    return Math.max(at(Math.floor(frame)) * (1 - (frame % 1)) + at(Math.floor(frame) + 1) * (frame % 1), 0);
  }

  toAfter(time: number): number {
    const { times } = this;
    if (!this.clip.after || times.length < 2) return time;
    const way = times[0] <= times[times.length - 1] ? 1 : -1;
    let [low, high] = [0, times.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (way * times[middle] <= way * time) low = middle;
      else high = middle;
    }
    const share = Math.min(Math.max((time - times[low]) / (times[high] - times[low]) || 0, 0), 1);
    return timeOf(this.clip.after, low) * (1 - share) + timeOf(this.clip.after, high) * share;
  }
}
