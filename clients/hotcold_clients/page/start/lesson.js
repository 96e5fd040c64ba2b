// Help's game: two short hunts that teach halving, and then reading the temperature.
//
// There is no secret. Each guess gets the clue that leaves the most numbers, so that no lucky hit
// can end a hunt before it has taught anything. So it is not a match, and needs no server.

import { chips } from "../board/clues.js";
import { clueWords, counted, guesses } from "../match/words.js";
import { button, primary } from "../ui/controls.js";
import { dialog } from "../ui/dialogs.js";
import { h, patchKeepingFocus } from "../ui/dom.js";

/** @typedef {{ name: string, far: string, from: number }} Reach a temperature's distances */
/** @typedef {Pick<Clue, "direction" | "temperature"> & { value: number }} Told */

const HUNTS = [
  {
    title: "1 of 2: halve it",
    size: 15,
    heat: false,
    start: "My number dodges, up or down, to wherever more numbers are left. Corner it in four.",
    moral: "The middle leaves half at worst. That way 15 numbers take 4 guesses, and 100 take 7.",
  },
  {
    title: "2 of 2: read the heat",
    size: 100,
    heat: true,
    start: "Now each clue has a temperature too, which says how far off you are. Start anywhere.",
    moral:
      "The arrow gives the side and the heat the distance. Guess the middle of what fits both, " +
      "and 100 numbers take about 5 guesses at worst, not 7.",
  },
];

/** @param {number} secret @param {number} value @param {Reach[]} reaches @returns {Told} */
export function told(secret, value, reaches) {
  if (secret === value) return { value, direction: "correct" };
  const reach = reaches.filter(({ from }) => from <= Math.abs(secret - value)).at(-1);
  const temperature = /** @type {Clue["temperature"]} */ (reach?.name);
  return { value, direction: value < secret ? "too_low" : "too_high", temperature };
}

/** @param {number[]} numbers in order, with no gap */
const span = (numbers) => [...new Set([numbers[0], numbers.at(-1)])].join("–");

/** @param {(typeof HUNTS)[number]} plan @param {Reach[]} scale */
function hunt({ size, heat, start, moral }, scale) {
  const reaches = heat ? scale : [];
  const all = Array.from({ length: size }, (_, index) => index + 1);
  /** `fits` agrees with every clue. `lit` is what is shown: reading the last heat is left to you. */
  const now = { all, fits: all, lit: all, clues: /** @type {Told[]} */ ([]), says: start };
  const meaning = (/** @type {Told} */ { value, temperature }) =>
    `“${temperature}” is ${reaches.find(({ name }) => name === temperature)?.far} away from ${value}`;

  /** @param {number} value */
  function guess(value) {
    const { fits, clues } = now;
    if (!fits.includes(value)) {
      now.says = `Not ${value}: ${meaning(clues[clues.length - 1])}, which leaves ${span(fits)}.`;
      now.lit = fits;
      return;
    }
    const alike = (/** @type {number} */ one) => JSON.stringify(told(one, value, reaches));
    const groups = fits
      .filter((one) => one !== value)
      .map((one) => fits.filter((other) => alike(other) === alike(one)));
    const [left = [value]] = groups.sort((one, other) => other.length - one.length);
    const clue = told(left[0], value, reaches);
    clues.push(clue);
    now.fits = left;
    now.lit = fits.filter((one) => told(one, value, []).direction === clue.direction);
    const half = Math.floor(fits.length / 2);
    if (clue.direction === "correct") {
      now.says = `Found in ${guesses(clues.length)}. ${moral}`;
    } else if (left.length < now.lit.length) {
      now.says = `${clueWords(clue)} The arrow leaves ${span(now.lit)}, but ${meaning(clue)}. Tap one that fits both.`;
    } else {
      const better =
        left.length > half ? `The middle, ${fits[half]}, would have left ${half}.` : "Halved!";
      now.says = `${clueWords(clue)} That leaves ${counted(left.length, "number")}. ${better}`;
    }
  }
  return { now, guess };
}

/** @param {string[][]} bands Help's table: each temperature, and how far off it is in Classic */
export function showLesson(bands) {
  const scale = bands
    .map(([name, far]) => ({ name, far, from: Number.parseInt(far, 10) }))
    .filter(({ from }) => from > 0);
  dialog("Learn by playing", h("div.lesson.stack"));
  const place = /** @type {Element} */ ([...document.querySelectorAll(".lesson")].at(-1));

  /** @param {number} step */
  function play(step) {
    const plan = HUNTS[step];
    const { now, guess } = hunt(plan, scale);
    function draw() {
      const found = now.clues.at(-1)?.direction === "correct";
      const keys = now.all.map((value) => {
        const press = () => {
          guess(value);
          draw();
        };
        return button(value, press, { disabled: !now.lit.includes(value) });
      });
      const next = step + 1 < HUNTS.length && primary("Next: the heat", () => play(step + 1));
      patchKeepingFocus(place, [
        h("h3", plan.title),
        // A status of its own, because the page's live region is inert under a modal dialog.
        h("p", { role: "status" }, now.says),
        !found && h("div.numbers", { key: step, "data-many": plan.heat }, keys),
        chips(now.clues, "Your clues"),
        found &&
          h(
            "div.row",
            next,
            button("Once more", () => play(step)),
          ),
      ]);
    }
    draw();
  }
  play(0);
}
