// What follows from a mode. A match carries its own rules; only a game that is still being chosen
// goes by the table of modes.

import { FORMAT_1_RULES, MODES, SCALES } from "./vocabulary.js";

/** The rules that this match is played under. @param {Ruled} settings */
export const rulesOf = (settings) => settings.mode_rules ?? FORMAT_1_RULES[settings.mode];

/** A record may name a mode that is no longer on offer, or a newer one. @param {Mode} mode */
export const modeTitle = (mode) => MODES[mode]?.title ?? mode;

/** The modes on offer whose rules pass a test. @param {(rules: ModeRules) => unknown} test */
export const modesWhere = (test) => Object.keys(MODES).filter((mode) => test(MODES[mode].rules));

/** The match's temperatures, coldest first. @param {Ruled} settings */
export const bandsOf = (settings) => SCALES[rulesOf(settings).temperature ?? ""] ?? [];

/** The most guesses that halving this range can need. @param {Board} board */
export const halvings = ({ low, high }) => (high - low + 1).toString(2).length;

/** @param {Board & Ruled & { challenge: boolean }} settings */
export const attempts = (settings) =>
  settings.challenge ? halvings(settings) : rulesOf(settings).attempts;
