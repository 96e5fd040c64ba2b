// The pictures of a clue. Each has its meaning in words too, so colour is never the only signal.

import { attempts } from "../match/modes.js";
import { clueWords, counted, DIRECTIONS, number } from "../match/words.js";
import { h } from "../ui/dom.js";

/** A clue, or an answer in reverse mode.
 * @typedef {Partial<Pick<Beat, "value" | "direction" | "temperature" | "trend" | "status">>} Shown */

const TREND_MARKS = { warmer: "+", colder: "−", same: "=" };

/** @param {Shown | undefined} clue */
export const heatOf = (clue) =>
  clue?.status === "found" || clue?.direction === "correct"
    ? "found"
    : (clue?.temperature ?? "plain");

/** The clues in order, as chips. @param {Shown[]} clues @param {string} name */
export function chips(clues, name) {
  const items = clues.map((clue) => {
    const { value, direction, temperature, trend } = clue;
    const found = heatOf(clue) === "found";
    const face = h(
      "span",
      { "aria-hidden": true },
      value !== undefined && h("b", number(value)),
      found ? "✓" : direction && DIRECTIONS[direction].arrow,
      temperature && h("small", temperature, trend && ` ${TREND_MARKS[trend]}`),
    );
    const words = found && value === undefined ? "Found it." : clueWords(clue);
    return h("li.chip", { "data-heat": heatOf(clue), title: words }, face, h("span.unseen", words));
  });
  return clues.length > 0 && h("ol.chips", { "aria-label": name }, items);
}

/** Fills by bands, never by the distance. @param {string[]} bands @param {Shown} [clue] */
export function meter(bands, clue) {
  const heat = heatOf(clue);
  const lit = heat === "found" ? bands.length : bands.indexOf(heat) + 1;
  const steps = bands.map((_, index) => h("i", { "data-lit": index < lit }));
  return h("span.meter", { role: "img", "aria-label": `Heat ${lit} of ${bands.length}` }, steps);
}

/** A clue counts only the misses, but one who found it in ten has used ten attempts.
 * @param {Settings} settings @param {Hunt | undefined} hunt */
export function attemptsLeft(settings, hunt) {
  const left = hunt?.clues.at(-1)?.attempts_left ?? attempts(settings);
  return left && hunt?.status === "found" ? left - 1 : left;
}

/** A full dot for each attempt left. @param {Settings} settings @param {Hunt | undefined} hunt */
export function dots(settings, hunt) {
  const left = attemptsLeft(settings, hunt);
  if (left === undefined) return undefined;
  const spent = hunt?.clues.length ?? 0;
  const all = Array.from({ length: left + spent }, (_, at) => h("i", { "data-spent": at >= left }));
  return h("span.dots", { role: "img", "aria-label": `${counted(left, "attempt")} left` }, all);
}

/**
 * The range, with what is still possible, the guesses, and the secret once it is known.
 * @param {Board} board @param {Pairs} possible @param {Shown[]} clues @param {number} [secret]
 */
export function numberLine({ low, high }, possible, clues, secret) {
  const share = (/** @type {number} */ count) => `${(100 * count) / (high - low + 1)}%`;
  const at = (/** @type {number} */ value) => ({
    left: share(Math.min(Math.max(value, low), high) - low + 0.5),
  });
  return h(
    "div.line",
    { "aria-hidden": true, "data-long": number(low).length + number(high).length > 10 },
    h("span", number(low)),
    h(
      "div.track",
      possible.map(([from, to]) =>
        h("i.possible", { style: { left: share(from - low), width: share(to - from + 1) } }),
      ),
      clues.map(
        (clue) =>
          clue.value !== undefined &&
          h("i.pin", { "data-heat": heatOf(clue), style: at(clue.value) }),
      ),
      secret !== undefined && h("i.secret", { style: at(secret) }),
    ),
    h("span", number(high)),
  );
}
