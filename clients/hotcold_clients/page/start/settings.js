// The choice of a game: its mode, range, challenge and assist. The browser remembers it.

import { Refusal } from "../client/connection.js";
import { readNumber } from "../match/numbers.js";
import { MODES } from "../match/vocabulary.js";
import { save, saved } from "../net/storage.js";
import { choices } from "../ui/controls.js";

/** @type {Choice} */
export const DEFAULT = {
  mode: "classic" in MODES ? "classic" : Object.keys(MODES)[0],
  preset: 100,
  low: "1",
  high: "500",
  challenge: false,
};

export const choice = () => (saved.choice && saved.choice.mode in MODES ? saved.choice : DEFAULT);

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
export const takesChallenge = (rules) => !rules.attempts && !rules.reverse;
