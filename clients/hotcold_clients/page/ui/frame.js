// When the page is drawn, and what it says aloud.

import { h, patch } from "./dom.js";

let paint = () => {};
let requested = false;
let tick = 0;
/** @type {string[]} */
let unspoken = [];

/** @param {() => void} painter */
export function paintWith(painter) {
  paint = painter;
}

/** Draws the page at the next frame, once however often it is asked. */
export function redraw() {
  if (requested) return;
  requested = true;
  const draw = () => {
    cancelAnimationFrame(frame);
    clearTimeout(timer);
    requested = false;
    paint();
  };
  const frame = requestAnimationFrame(draw);
  // A hidden tab gets no frames, and must still follow its match to the next screen.
  const timer = setTimeout(draw, 250);
}

/** For whatever shows the time: draws again soon, for as long as it keeps asking. */
export function keepTicking() {
  if (tick) return;
  tick = setTimeout(() => {
    tick = 0;
    redraw();
  }, 200);
}

/** Says this through the page's one live region. @param {string} sentence */
export function announce(sentence) {
  if (unspoken.push(sentence) > 1) return;
  // A last clue and the end of its round arrive together, and should be read together.
  setTimeout(() => {
    const voice = /** @type {Element} */ (document.getElementById("voice"));
    patch(voice, [h("p", { key: performance.now() }, unspoken.join(" "))]);
    unspoken = [];
  }, 60);
}

/** @type {{ text: string, timer: number, offer?: { label: string, act(): unknown } }} */
export const notice = { text: "", timer: 0 };

/** Shows and says a passing message; an empty one takes it away. One that offers an act stays.
 * @param {string} text @param {typeof notice.offer} [offer] */
export function notify(text, offer) {
  if (text && text === notice.text && notice.offer) return;
  clearTimeout(notice.timer);
  Object.assign(notice, { text, offer });
  if (text) announce(text);
  if (text && !offer) notice.timer = setTimeout(notify, 8000, "");
  redraw();
}

/**
 * Something on its way from the server. The page is drawn again when it is here.
 * @template T @param {Promise<T>} promise @param {Slot<T>} slot @returns {Slot<T>}
 */
export function awaited(promise, slot = {}) {
  promise
    .then(
      (value) => Object.assign(slot, { value }),
      (error) => Object.assign(slot, { problem: error.message }),
    )
    .then(redraw);
  return slot;
}

/** The same, for something that can be asked for again if it fails.
 * @template T @param {() => Promise<T>} ask @returns {Slot<T>} */
export function fetched(ask) {
  /** @type {Slot<T>} */
  const slot = {
    retry() {
      slot.problem = undefined;
      awaited(ask(), slot);
      redraw();
    },
  };
  return awaited(ask(), slot);
}
