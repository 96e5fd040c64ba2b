// Events and settings, in words.

import { attempts, modeTitle } from "./modes.js";
import { hostWatches, label } from "./state.js";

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
      .replace(/\{([\w-]+)\}/g, (_, id) => (id === viewer ? "you" : named(state, id))),
  );

/** A member who has left the rematch, or missed its start, can only watch it. @param {Room} room */
export const wayToRematch = ({ phase, you }) =>
  phase === "lobby" || you.seat === "taken" || you.can_sit
    ? "Join the rematch"
    : "Watch the rematch";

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

/** What counts towards a match. Only the guesses of rounds that were found are added up.
 * @param {Settings} settings @param {Standing} row */
export function totalWords({ format }, row) {
  if (format === "sprint") return `${row.rounds_won} won`;
  return row.rounds_found ? `${row.rounds_found} found, ${guesses(row.guesses)}` : "–";
}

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
  if (winners.length === 0) return "Nobody found it";
  if (winners.length > 3) return `${winners.length} players share first place`;
  const names = winners.map((player) => (player === viewer ? "You" : named(state, player)));
  if (names.length > 1) return `${names.join(" and ")} share first place`;
  return winners[0] === viewer ? "You win" : `${names[0]} wins`;
}

/** How a finished round went, in a few words.
 * @param {Match} state @param {Events["round_ended"]} ended @param {string} viewer */
export function roundWords(state, { outcome, results, winners }, viewer) {
  const [first] = results;
  if (outcome === "no_number_fits") return "No number fits those answers";
  if (outcome === "unfinished") return "The computer did not get there";
  if (outcome) return `The computer found it in ${counted(first?.guesses ?? 0, "try", "tries")}`;
  const group = state.settings.seats > 1;
  if (group && !addsUp(state.settings)) return whoWins(state, winners, viewer);
  const own = results.find(({ player }) => player === viewer);
  if (group && !own && !first?.found) return "Nobody found it";
  const { player, found, guesses: count } = own ?? first ?? {};
  const who = own ? "You" : named(state, player);
  return found ? `${who} found it in ${guesses(count)}` : `${who} did not find it`;
}

/** Whether the match goes by all its guesses together, so that no round is won on its own.
 * @param {Settings} settings */
export const addsUp = ({ format, rounds, seats }) => format === "duel" && rounds > 1 && seats > 1;

/** @type {Record<Level, string>} */
export const LEVELS = {
  progress: "progress only",
  heat: "progress and heat",
  everything: "every guess and clue",
};

/** @param {Match} state */
export function settingsWords(state) {
  const { settings, locked } = state;
  const { rounds, round_seconds: clock } = settings;
  const limit = attempts(settings);
  const length = settings.first_to
    ? `Rush: the first to win ${counted(settings.first_to, "round")} wins the match`
    : counted(rounds, "round");
  return [
    `${boardName(settings)}, with ${limit ? counted(limit, "attempt") : "unlimited attempts"}.`,
    settings.assist && "The number line shows just what fits your clues.",
    settings.format === "duel"
      ? "Everyone hunts the same number. Fewest guesses wins."
      : "Everyone hunts the same number. The first to find it wins.",
    `${length}, ${clock ? `${counted(clock, "second")} on the` : "with no"} clock.`,
    `Rivals see ${LEVELS[settings.rivals_see]}. Spectators see ${LEVELS[settings.spectators_see]}.`,
    hostWatches(state) && "The host is not playing, and sees every guess and clue.",
    settings.manual_start && "The host starts each round.",
    settings.late_join && "Latecomers play from the next round.",
    settings.made_up_names && "Names are made up.",
    settings.invite_only && "A seat needs the invitation link. The code only lets people watch.",
    settings.public ? "Listed for anyone to find." : "Unlisted: only the link or code leads here.",
    locked && "The room is locked.",
  ].filter((sentence) => typeof sentence === "string");
}

/** What is worth saying aloud about an event, if anything.
 * @param {Match} state @param {MatchEvent} event @param {string} viewer */
export function eventWords(state, event, viewer) {
  const player = "player" in event ? event.player : undefined;
  const who = player === viewer ? "You" : named(state, player);
  switch (event.type) {
    case "match_created":
      return "The match was created.";
    case "player_joined":
      return `${who} joined.`;
    case "player_left":
      if (event.removed) return `The host removed ${player === viewer ? "you" : "a player"}.`;
      return event.stays_host ? "The host gave up their seat." : `${who} left.`;
    case "player_readmitted":
      return `The host let ${player === viewer ? "you" : "a player"} back in.`;
    case "room_changed": {
      const late = event.late_join ? ", and lets latecomers in" : "";
      const quiet = event.reactions === false ? " Reactions are off." : "";
      return `The room has ${counted(event.seats, "seat")}${late}.${quiet}`;
    }
    case "host_arrived":
      return "The host is here.";
    case "view_shared":
      return `${who} shared a view link.`;
    case "view_withdrawn":
      return "A view link was withdrawn.";
    case "match_stopped":
      return "The host ended the match.";
    case "player_renamed":
      return `${player === viewer ? "You are" : "A player is"} now called ${isolated(event.name)}.`;
    case "room_locked":
      return `The room is ${event.locked ? "locked" : "open"}.`;
    case "host_called":
      return `${who} asked whether the host is still here.`;
    case "host_changed":
      return event.host === viewer
        ? "You are the host."
        : `${named(state, event.host)} is hosting.`;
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
      if (state.created.table && event.reason === "abandoned") return "This table closed early.";
      if (state.rounds.length < 2 || state.settings.seats < 2) return "The match is over.";
      return `The match is over. ${whoWins(state, event.winners, viewer)}.`;
    case "rematch_offered":
      return "A rematch was opened.";
  }
}
