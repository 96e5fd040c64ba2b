// Reads an exported log: JSON Lines, one event a line. A damaged one is read as far as it goes.

import { rulesOf } from "./modes.js";
import { evolve, fold } from "./state.js";
import { WORDS } from "./vocabulary.js";

const LOG_VERSION = 1;
const MOST_ATTEMPTS = 1000;

/** @typedef {(value: any) => boolean} Check */

const whole = Number.isSafeInteger;
/** @type {Check} */
const text = (value) => typeof value === "string";
/** @param {Check} check @returns {Check} */
const maybe = (check) => (value) => value === undefined || check(value);
/** @param {Check} check @returns {Check} */
const each = (check) => (value) => Array.isArray(value) && value.every(check);
/** @param {string[]} words @returns {Check} */
const oneOf = (words) => (value) => words.includes(value);
/** @param {Record<string, Check>} checks @returns {Check} */
const having = (checks) => (value) =>
  Object.entries(checks).every(([field, check]) => check(value?.[field]));

const ranges = each(having({ 0: whole, 1: whole }));
const direction = oneOf(WORDS.direction);
/** @type {Check} */
const attempts = (count) => whole(count) && count >= 0 && count <= MOST_ATTEMPTS;

/** @type {Check} */
const settings = (value) =>
  having({ mode: oneOf(WORDS.mode), low: whole, high: whole, rounds: whole })(value) &&
  maybe(attempts)(value.first_to) &&
  having({ high: whole, attempts: maybe(attempts) })(rulesOf(value));

/** What the page draws of each event. A server's events have it; a file's may not.
 * @type {Record<string, Record<string, Check>>} */
const FIELDS = {
  match_created: { settings },
  race_changed: { settings },
  player_joined: { player: text, name: text, round_trip_ms: maybe(whole) },
  player_renamed: { name: text },
  room_changed: { seats: whole },
  round_scheduled: { round: whole },
  round_started: { round: whole },
  clue: {
    guesses: whole,
    credit_ms: maybe(whole),
    round_trip_ms: maybe(whole),
    status: oneOf(WORDS.status),
    attempts_left: maybe(attempts),
    value: maybe(whole),
    direction: maybe(direction),
    temperature: maybe(oneOf(WORDS.temperature)),
    trend: maybe(oneOf(WORDS.trend)),
    possible: maybe(ranges),
  },
  computer_guessed: { value: whole, guesses: whole, possible: ranges },
  player_answered: { value: whole, direction },
  round_ended: {
    secret: maybe(whole),
    winners: each(text),
    results: each(
      having({ guesses: whole, rank: whole, score: maybe(whole), closest: maybe(whole) }),
    ),
  },
  match_ended: {
    winners: each(text),
    standings: each(
      having({
        rank: whole,
        rounds_found: whole,
        rounds_won: whole,
        guesses: whole,
        time_ms: whole,
      }),
    ),
  },
};

/**
 * The events as far as they fold, and why they stop early if they do. Throws if this is no log at
 * all, or of a newer format.
 * @param {string} content @returns {{ events: MatchEvent[], problem?: string }}
 */
export function readLog(content) {
  const lines = [...content.split(/\r\n?|\n/).entries()].filter(([, line]) => line.trim());
  if (lines.length === 0) throw new Error("This is not a hotcold log: it is empty.");
  checkHeading(lines[0][1]);
  /** @type {MatchEvent[]} */
  const events = [];
  let state;
  for (const [index, line] of lines) {
    try {
      const event = decode(line, events.length + 1);
      if (state) evolve(state, event);
      else state = fold([event]);
      events.push(event);
    } catch (error) {
      const where = `at event ${events.length + 1} (line ${index + 1})`;
      const unfinished = index === lines.at(-1)?.[0] && !line.trim().endsWith("}");
      const why = /** @type {Error} */ (error).message;
      const problem = `The log ${unfinished ? `is cut off ${where}` : `breaks ${where}: ${why}`}.`;
      if (!state) throw new Error(problem);
      return { events, problem };
    }
  }
  return { events };
}

/** @param {string} line */
function parse(line) {
  try {
    return JSON.parse(line.trim());
  } catch {
    return undefined;
  }
}

/** Every format begins alike, so a newer one is told from a broken one. @param {string} line */
function checkHeading(line) {
  const first = parse(line);
  if (first?.type !== "match_created") {
    throw new Error("This is not a hotcold log: its first line should be a match_created event.");
  }
  if (first.version > LOG_VERSION) {
    throw new Error(
      `This log is in format ${first.version}, which is newer than this hotcold ` +
        `(format ${LOG_VERSION}). Open it on a newer server.`,
    );
  }
}

/** @param {string} line @param {number} due @returns {MatchEvent} */
function decode(line, due) {
  const event = parse(line);
  if (!having({ type: text, seq: whole, at: whole })(event)) throw new Error("that is no event");
  if (event.seq !== due) throw new Error(`event ${event.seq} stands in its place`);
  for (const [field, check] of Object.entries(FIELDS[event.type] ?? {})) {
    if (!check(event[field])) throw new Error(`its ${field} cannot be read`);
  }
  return event;
}
