// One short note for each temperature: the hotter, the higher.

import { saved } from "../net/storage.js";

const NOTES = {
  freezing: [196],
  cold: [247],
  cool: [294],
  warm: [392],
  hot: [494],
  boiling: [659],
  plain: [330],
  start: [440, 440],
  snatched: [294, 196],
  found: [523, 659, 784, 1047],
};

/** @type {AudioContext | undefined} */
let audio;

/** A browser lets audio start only at a press. */
export async function wakeAudio() {
  if (!saved.sound) return;
  audio ??= new AudioContext();
  await audio.resume();
}

addEventListener("click", wakeAudio);
addEventListener("keydown", wakeAudio);

/** @param {keyof typeof NOTES} name */
export function sound(name) {
  // Notes given to suspended audio would all sound at once, later.
  if (!saved.sound || audio?.state !== "running") return;
  for (const [index, frequency] of (NOTES[name] ?? NOTES.plain).entries()) {
    const at = audio.currentTime + index * 0.11;
    const note = new OscillatorNode(audio, { type: "triangle", frequency });
    const loudness = new GainNode(audio);
    loudness.gain.setValueAtTime(0.2, at).exponentialRampToValueAtTime(0.001, at + 0.3);
    note.connect(loudness).connect(audio.destination);
    note.start(at);
    note.stop(at + 0.3);
  }
}
