// The choice of a game: its mode, range, challenge and assist. The browser remembers it.

import { Refusal } from "../client/hotcold.js";
import { halvings, modesWhere } from "../match/modes.js";
import { readNumber } from "../match/numbers.js";
import { MODES } from "../match/vocabulary.js";
import { counted, span } from "../match/words.js";
import { save, saved } from "../net/storage.js";
import { choices, signButton, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { notify } from "../ui/frame.js";

const PRESETS = [10, 100, 1000];

/** @type {Choice} */
const DEFAULT = {
  mode: "classic" in MODES ? "classic" : Object.keys(MODES)[0],
  preset: 100,
  low: "1",
  high: "500",
  challenge: false,
};

const choice = () => (saved.choice && saved.choice.mode in MODES ? saved.choice : DEFAULT);

/** @param {Partial<Choice>} changes */
function choose(changes) {
  save({ choice: { ...choice(), ...changes } });
  notify("");
}

/** A mode brings its own assist, and its own range unless the player has picked another.
 * @param {Mode} mode */
function chooseMode(mode) {
  const { rules } = MODES[mode];
  const { preset } = choice();
  const picked = preset !== DEFAULT.preset && [...PRESETS, 0].includes(preset);
  const usual = rules.score_percent ? DEFAULT.preset : rules.high;
  choose({ mode, assist: undefined, preset: picked ? preset : usual });
}

/** The choice as settings. `fault` says why a custom range cannot be used, if it cannot.
 * Reverse is for one player, so a `group` gets the default mode in its place. */
export function chosen({ group = false } = {}) {
  const { mode: wanted, preset, challenge, assist, ...typed } = choice();
  const mode = group && MODES[wanted].rules.reverse ? DEFAULT.mode : wanted;
  const { rules } = MODES[mode];
  const top = rules.score_percent ? rules.high : preset;
  const [low, high] = top ? [1, top] : [readNumber(typed.low), readNumber(typed.high)];
  const readable = typeof low === "number" && typeof high === "number";
  const settings = {
    mode,
    ...(readable && low < high ? { low, high } : { low: 1, high: 100 }),
    challenge: challenge && takesChallenge(rules),
    assist: !rules.reverse && (assist ?? rules.assist ?? false),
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

export const RUSH_GOAL = 5;

/** Whether Race a friend and Quick match play a Rush. */
export const rushes = () => saved.race !== "duel";

/** @param {() => unknown} [then] */
export function raceChoice(then) {
  /** @type {["rush" | "duel", string][]} */
  const races = [
    ["rush", `Rush: first to ${RUSH_GOAL}`],
    ["duel", "Duel: fewest guesses"],
  ];
  return choices("Kind of race", races, rushes() ? "rush" : "duel", (race) => {
    save({ race });
    then?.();
  });
}

/** @param {ModeRules} rules */
const takesChallenge = (rules) => !rules.attempts && !rules.reverse;

export function gameFields({ group = false } = {}) {
  const { settings, fault } = chosen({ group });
  const { mode } = settings;
  const { about, rules } = MODES[mode];
  const tops = [...new Set([...PRESETS, rules.high])].sort((a, b) => a - b);
  /** @type {[number, string][]} */
  const presets = tops.map((top) => [top, span(1, top)]);
  const anyRange = !rules.score_percent;
  const limit = fault ? "Just enough attempts" : `Only ${counted(halvings(settings), "attempt")}`;
  const ranked = `The leaderboard counts only games ${rules.assist ? "with" : "without"} it.`;
  return [
    choices(
      "Mode",
      modesWhere((other) => !group || !other.reverse).map((other) => [other, MODES[other].title]),
      mode,
      chooseMode,
    ),
    h("p.note", about),
    anyRange &&
      choices("Range", [...presets, [0, "Custom"]], choice().preset, (preset) =>
        choose({ preset }),
      ),
    anyRange && choice().preset === 0 && h("div.pair", bound("low", "From"), bound("high", "To")),
    fault && h("p.warning", fault),
    takesChallenge(rules) &&
      toggle("Challenge", `${limit} for this range.`, settings.challenge, (challenge) =>
        choose({ challenge }),
      ),
    !rules.reverse &&
      toggle(
        "Assist",
        `Show just the numbers that fit every clue. ${ranked}`,
        settings.assist,
        (assist) => choose({ assist }),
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
