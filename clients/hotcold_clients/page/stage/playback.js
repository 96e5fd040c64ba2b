// Which beats of which round are on the stage now. A live round is shown as it comes. A finished
// one is played at the pace that the server sends with it, and gives its number away last.

import { redraw } from "../ui/frame.js";

export class Playback {
  /** @type {Stage | undefined} */
  stage;
  /** How many of its beats have landed. */
  shown = 0;
  revealed = false;

  /** @type {Stage[]} */
  #waiting = [];
  /** The rounds that were added, since each new subscription sends the last one again. */
  #seen = new Set();
  #timer = 0;
  #onreveal;

  /** @param {(stage: Stage) => void} [onreveal] */
  constructor(onreveal) {
    this.#onreveal = onreveal;
  }

  get playing() {
    return this.#timer !== 0;
  }

  /** @param {Stage} stage */
  add(stage) {
    const live = this.stage?.live ? this.stage : undefined;
    if (stage.live) {
      const kept = live?.round === stage.round ? live.beats.slice(0, stage.first ?? 0) : [];
      this.stop();
      this.#put({ ...stage, beats: [...kept, ...stage.beats] });
      this.shown = kept.length + stage.beats.length;
      return;
    }
    const identity = `${stage.round} ${stage.ms}`;
    if (this.#seen.has(identity) || (live && live.round > stage.round)) return;
    this.#seen.add(identity);
    if (live?.round === stage.round) this.#reveal(stage);
    else if (this.#waiting.push(stage) && !this.playing) this.#playNext();
  }

  /** Goes to the end of all that is here. */
  skip() {
    const last = this.#waiting.at(-1) ?? this.stage;
    if (last && !last.live) this.#reveal(last);
    this.stop();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#waiting = [];
    redraw();
  }

  /** @param {Stage} stage */
  #put(stage) {
    this.stage = stage;
    this.shown = 0;
    this.revealed = false;
  }

  #playNext() {
    const stage = this.#waiting.shift();
    if (!stage) return this.stop();
    this.#put(stage);
    const { waits_ms: waits, hurry } = stage.pace;
    const step = () =>
      this.#after(waits[this.shown] / (1 + hurry * this.#waiting.length), () => {
        if (this.shown === stage.beats.length) return this.#reveal(stage);
        this.shown++;
        step();
      });
    step();
  }

  /** @param {Stage} stage */
  #reveal(stage) {
    if (!this.revealed || this.stage !== stage) this.#onreveal?.(stage);
    this.#put(stage);
    this.shown = stage.beats.length;
    this.revealed = true;
    this.#after(stage.pace.result_ms, () => this.#playNext());
  }

  /** @param {number} ms @param {() => void} then */
  #after(ms, then) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(then, ms);
    redraw();
  }
}
