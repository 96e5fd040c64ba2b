// The choice of a game: its mode, range, challenge and assist. The browser remembers it.

import { halvings, MODES } from "../match/modes.js";
import { readNumber } from "../match/numbers.js";
import { counted, span } from "../match/words.js";
import { Refusal } from "../net/connection.js";
import { save, saved } from "../net/storage.js";
import { choices, signButton, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { notify } from "../ui/frame.js";

/**
 * @typedef {object} Choice
 * @property {Mode} mode
 * @property {number} preset the top of a range from 1; 0 is the custom range
 * @property {string} low as typed
 * @property {string} high as typed
 * @property {boolean} challenge
 * @property {boolean} [assist] left out, the mode decides
 */

/** @type {Choice} */
const DEFAULT = { mode: "classic", preset: 100, low: "1", high: "500", challenge: false };

const choice = () => (saved.choice && saved.choice.mode in MODES ? saved.choice : DEFAULT);

/** @param {Partial<Choice>} changes */
function choose(changes) {
  save({ choice: { ...choice(), ...changes } });
  notify("");
}

/** The choice as settings. `fault` says why a custom range cannot be used, if it cannot.
 * Reverse is for one player, so a `group` gets the default mode in its place. */
export function chosen({ group = false } = {}) {
  const { mode: wanted, preset, challenge, assist, ...typed } = choice();
  const mode = group && wanted === "reverse" ? DEFAULT.mode : wanted;
  const top = MODES[mode].high ?? preset;
  const [low, high] = top ? [1, top] : [readNumber(typed.low), readNumber(typed.high)];
  const readable = typeof low === "number" && typeof high === "number";
  const settings = {
    mode,
    ...(readable && low < high ? { low, high } : { low: 1, high: 100 }),
    challenge: challenge && takesChallenge(mode),
    assist: mode !== "reverse" && (assist ?? MODES[mode].assist ?? false),
  };
  if (readable) return { settings, fault: low < high ? "" : "“From” must be below “To”." };
  return { settings, fault: typeof low === "string" ? `From: ${low}` : `To: ${high}` };
}

/** The chosen settings, for a `create`. */
export function settingsToSend({ group = false } = {}) {
  const { settings, fault } = chosen({ group });
  if (fault) throw new Refusal({ code: "bad_settings", message: fault });
  return settings;
}

/** @param {Mode} mode */
const takesChallenge = (mode) => !MODES[mode].attempts && mode !== "reverse";

export function gameFields({ group = false } = {}) {
  const { settings, fault } = chosen({ group });
  const { mode } = settings;
  const modes = /** @type {Mode[]} */ (Object.keys(MODES));
  /** @type {[number, string][]} */
  const presets = [10, 100, 1000].map((top) => [top, span(1, top)]);
  const anyRange = !MODES[mode].high;
  const limit = fault ? "Just enough attempts" : `Only ${counted(halvings(settings), "attempt")}`;
  return [
    choices(
      "Mode",
      modes
        .filter((other) => !group || other !== "reverse")
        .map((other) => [other, MODES[other].name]),
      mode,
      (other) => choose({ mode: other, assist: undefined }),
    ),
    h("p.note", MODES[mode].about),
    anyRange &&
      choices("Range", [...presets, [0, "Custom"]], choice().preset, (preset) =>
        choose({ preset }),
      ),
    anyRange && choice().preset === 0 && h("div.pair", bound("low", "From"), bound("high", "To")),
    fault && h("p.warning", fault),
    takesChallenge(mode) &&
      toggle("Challenge", `${limit} for this range.`, settings.challenge, (challenge) =>
        choose({ challenge }),
      ),
    mode !== "reverse" &&
      toggle("Assist", "Show just the numbers that fit every clue.", settings.assist, (assist) =>
        choose({ assist }),
      ),
  ];
}

/** @param {"low" | "high"} end @param {string} name */
function bound(end, name) {
  const input = h("input", {
    id: end,
    value: choice()[end],
    inputmode: "numeric",
    autocomplete: "off",
    oninput: (event) => choose({ [end]: event.currentTarget.value }),
  });
  return h(
    "div.field",
    h("label", { for: end }, name),
    h("div.signed", signButton(end, `Change the sign of “${name}”`), input),
  );
}
