// Events and settings, in words.

import { modeTitle } from "./modes.js";
import { label } from "./state.js";

/** Marks a name inside a sentence, so that it is drawn as a `bdi`. @param {string} name */
export const isolated = (name) => `\u2068${name}\u2069`;

/** A player's name, to stand in a sentence. @type {typeof label} */
export const named = (state, player) => isolated(label(state, player));

/** @param {string} name the made-up one that is used in its place */
export const nameRefused = (name) =>
  `This server does not allow that name, so you are ${isolated(name)}.`;

/** A sentence of the server's, which names a player as `{PLAYER}`. Only one in the past tense
 * still reads well with the viewer as “you”.
 * @param {Match} state @param {string} sentence @param {string} [viewer] */
export const withNames = (state, sentence, viewer) =>
  capital(
    sentence
      // A time stays on one line with its unit.
      .replace(/(\d) s\b/g, "$1\u00a0s")
      .replaceAll(`. {${viewer}}`, ". You")
      .replace(/\{([\w-]+)\}/g, (_, id) => (id === viewer ? "you" : named(state, id))),
  );

export const DAILY_COST =
  "This is your one try at the day’s number: it counts as not found, and ends your streak.";

/** The UTC day of a daily number. @param {number} endsAt */
export const dayOf = (endsAt) => new Date(endsAt - 1).toISOString().slice(0, 10);

/** @param {number} value */
export const number = (value) => value.toLocaleString("en-US").replace("-", "−");

/** @param {number} count @param {string} one */
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

/** @param {number} count */
export const guesses = (count) => counted(count, "guess", "guesses");

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} low @param {number} high */
export const span = (low, high) =>
  low === high ? number(low) : `${number(low)}${low < 0 ? " to " : "–"}${number(high)}`;

/** @param {Board} board */
export const boardName = ({ mode, low, high }) => `${modeTitle(mode)} ${span(low, high)}`;

/** A Rush has no set number of rounds. @param {Settings} settings @param {number} round */
export const roundName = ({ rounds, first_to }, round) =>
  first_to ? `Round ${round}` : `Round ${round} of ${rounds}`;

/** @param {Band} band */
export const reach = ({ near, far }) =>
  far === undefined ? `${number(near)} or more away` : `${span(near, far)} away`;

/** As a clock shows it. @param {number} seconds */
export function minutes(seconds) {
  const two = (/** @type {number} */ part) => String(Math.floor(part % 60)).padStart(2, "0");
  const hours = Math.floor(seconds / 3600);
  return `${hours ? `${hours}:${two(seconds / 60)}` : Math.floor(seconds / 60)}:${two(seconds)}`;
}

/** @param {Pairs} ranges */
export const sizeOf = (ranges) => ranges.reduce((sum, [low, high]) => sum + high - low + 1, 0);

/** @param {Pairs} ranges */
export function stillPossible(ranges, basis = "Still possible") {
  const spans = ranges.map(([low, high]) => span(low, high)).join(", ");
  return `${basis}: ${spans} · ${counted(sizeOf(ranges), "number")} left`;
}

export const DIRECTIONS = {
  too_low: { arrow: "↑", words: "too low, go higher" },
  too_high: { arrow: "↓", words: "too high, go lower" },
  correct: { arrow: "✓", words: "correct" },
};

export const TRENDS = {
  warmer: "warmer than before",
  colder: "colder than before",
  same: "as far as before",
};

/** As much of a clue as this viewer was sent.
 * @param {Pick<Clue, "value" | "direction" | "temperature" | "trend">} clue */
export function clueWords({ value, direction, temperature, trend }) {
  const guess = value === undefined ? "A guess" : number(value);
  const heat = temperature && capital(temperature) + (trend ? `, ${TRENDS[trend]}` : "");
  const verdict = `${guess} is ${direction ? DIRECTIONS[direction].words : "not it"}.`;
  return heat ? `${verdict} ${heat}.` : verdict;
}

/** @param {Match} state @param {string[]} winners @param {string} viewer */
export function whoWins(state, winners, viewer) {
  if (winners.length === 0) return "Nobody wins";
  if (winners.length > 3) return `${winners.length} players share first place`;
  const others = winners.filter((player) => player !== viewer).map((id) => named(state, id));
  if (winners.length === 1) return others.length > 0 ? `${others[0]} wins` : "You win";
  const names = others.length < winners.length ? ["You", ...others] : others;
  return `${names.slice(0, -1).join(", ")} and ${names.at(-1)} share first place`;
}

/** How a finished round went, in a few words.
 * @param {Match} state @param {Events["round_ended"]} ended @param {string} viewer */
export function roundWords(state, { outcome, results, winners }, viewer) {
  const [first] = results;
  if (outcome === "no_number_fits") return "No number fits those answers";
  if (outcome === "unfinished") return "The computer did not get there";
  if (outcome) return `The computer found it in ${counted(first?.guesses ?? 0, "try", "tries")}`;
  const group = state.settings.seats > 1;
  const own = results.find(({ player }) => player === viewer);
  const byWinner = group && !addsUp(state.settings);
  if ((byWinner || (group && !own)) && !results.some(({ found }) => found))
    return "Nobody found it";
  // Of one round among several, "wins" would be read as the match.
  if (byWinner && state.settings.rounds > 1 && winners.length === 1) {
    return winners[0] === viewer ? "You take it" : `${named(state, winners[0])} takes it`;
  }
  if (byWinner) return whoWins(state, winners, viewer);
  const { player, found, guesses: count } = own ?? first ?? {};
  const who = own ? "You" : named(state, player);
  return found ? `${who} found it in ${guesses(count)}` : `${who} did not find it`;
}

/** Whether the match goes by all its guesses together, so that no round is won on its own.
 * @param {Settings} settings */
export const addsUp = ({ format, rounds, seats }) => format === "duel" && rounds > 1 && seats > 1;

/** What is worth saying aloud about an event of a round, if anything.
 * @param {Match} state @param {MatchEvent} event @param {string} viewer */
export function playWords(state, event, viewer) {
  const player = "player" in event ? event.player : undefined;
  const who = player === viewer ? "You" : named(state, player);
  switch (event.type) {
    case "round_scheduled":
      return `Round ${event.round} is about to start.`;
    case "round_started":
      return `Round ${event.round} has started: ${boardName(state.settings)}.`;
    case "clue": {
      const { attempts_left: left, status } = event;
      if (player === viewer) {
        const spent = left === undefined || status === "found";
        return clueWords(event) + (spent ? "" : ` ${counted(left, "attempt")} left.`);
      }
      if (status === "found") return `${who} found it in ${guesses(event.guesses)}.`;
      const clue = event.temperature || event.direction ? clueWords(event) : "";
      return `${who}, guess ${event.guesses}. ${clue}${status === "out" ? " Out." : ""}`;
    }
    case "player_resigned":
      return `${who} gave up.`;
    case "computer_guessed":
      return `Is it ${number(event.value)}?`;
    case "player_answered":
      return clueWords(event);
    case "round_stopped":
      return "The host ended the round.";
    case "round_ended": {
      const secret = event.secret === undefined ? "" : ` The number was ${number(event.secret)}.`;
      return `${roundWords(state, event, viewer)}.${secret}`;
    }
    case "match_ended":
      return "The match is over.";
  }
}
