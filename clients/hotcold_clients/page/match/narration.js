// A race in words: its settings, what happens in its room, and how it ended.

import { attempts } from "./modes.js";
import { hostWatches } from "./state.js";
import { boardName, counted, guesses, isolated, named, playWords, whoWins } from "./words.js";

/** A member who has left the rematch, or missed its start, can only watch it. @param {Room} room */
export const wayToRematch = ({ phase, you }) =>
  phase === "lobby" || you.seat === "taken" || you.can_sit
    ? "Join the rematch"
    : "Watch the rematch";

/** What counts towards a match. Only the guesses of rounds that were found are added up.
 * @param {Settings} settings @param {Standing} row */
export function totalWords({ format }, row) {
  if (format === "sprint") return `${row.rounds_won} won`;
  return row.rounds_found ? `${row.rounds_found} found, ${guesses(row.guesses)}` : "–";
}

/** @type {Record<Level, string>} */
export const LEVELS = {
  progress: "progress only",
  heat: "progress and heat",
  everything: "every guess and clue",
};

/** @param {Settings} settings */
export const spectatorWords = ({ spectators_see: level }) =>
  ({
    progress: "Spectators see no clue until a round ends.",
    heat: "Spectators see each guess’s heat live.",
    everything: "Spectators see every clue live.",
  })[level];

/** @param {Settings} settings */
function lengthWords({ first_to: goal, rounds, format, seats }) {
  if (goal) return `Rush: the first to win ${counted(goal, "round")} wins the match`;
  return `${format === "duel" && seats > 1 ? "Duel: " : ""}${counted(rounds, "round")}`;
}

/** @param {Settings} settings */
function howToWin({ format, rounds }) {
  if (format === "sprint") return `The first to find it wins${rounds > 1 ? " the round" : ""}.`;
  return rounds > 1 ? "Most numbers found wins, then fewest guesses." : "Fewest guesses wins.";
}

/** @param {Match} state */
export function settingsWords(state) {
  const { settings, locked } = state;
  const { round_seconds: clock } = settings;
  const limit = attempts(settings);
  return [
    `${boardName(settings)}, with ${limit ? counted(limit, "attempt") : "unlimited attempts"}.`,
    settings.assist && "The number line shows just what fits your clues.",
    `Everyone hunts the same number. ${howToWin(settings)}`,
    `${lengthWords(settings)}, with ${clock ? `${counted(clock, "second")} a round` : "no clock"}.`,
    `Rivals see ${LEVELS[settings.rivals_see]}.`,
    spectatorWords(settings),
    hostWatches(state) && "The host is not playing, and sees every guess and clue.",
    settings.manual_start && "The host starts each round.",
    settings.late_join && "Latecomers play from the next round.",
    settings.made_up_names && "Names are made up.",
    settings.invite_only && "A seat needs the invitation link. The code only lets people watch.",
    settings.public ? "Listed for anyone to find." : "Unlisted: only the link or code leads here.",
    locked && "The room is locked.",
  ].filter((sentence) => typeof sentence === "string");
}

/** What is worth saying aloud about any event, if anything.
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
    case "player_away":
      return `${who} ${player === viewer ? "are" : "is"} away.`;
    case "player_back":
      return `${who} ${player === viewer ? "are" : "is"} back.`;
    case "win_claimed":
      return `${who} claimed the win.`;
    case "race_changed":
      return `The host changed the race. ${lengthWords(event.settings)}. ${spectatorWords(event.settings)}`;
    case "start_held":
      return "The race waits for its host.";
    case "photo_finish":
      return "Photo finish.";
    case "table_decided":
      return verdictWords(state, event, viewer);
    case "match_ended":
      if (state.created.table && event.reason === "abandoned") return "This table closed early.";
      if (state.settings.seats < 2 || !state.round) return "The match is over.";
      return `The match is over. ${whoWins(state, event.winners, viewer)}.`;
    case "rematch_offered":
      return "A rematch was opened.";
    default:
      return playWords(state, event, viewer);
  }
}

/** What follows "won" or "lost", for each way that is not plain play.
 * @type {Partial<Record<TableVerdict, string>>} */
export const MEANS = {
  forfeit: " by forfeit",
  walkover: " by walkover",
  lot: " by lot",
  award: " by the organiser’s ruling",
};

/** @param {Match} state @param {Events["table_decided"]} verdict @param {string} viewer */
export function verdictWords(state, { how, winner }, viewer) {
  if (how === "set_aside") return "The tournament set this table aside, so it does not count.";
  if (how === "interrupted") {
    return "The server could not run this table to its end, so it does not count.";
  }
  const means = MEANS[how] ?? "";
  if (winner) {
    const seated = state.seats.has(winner) ? named(state, winner) : "the other player";
    return `This table goes to ${winner === viewer ? "you" : seated}${means}.`;
  }
  if (how === "played" || how === "award") return `This table is a draw${means}.`;
  return `Both players lose this table${means}.`;
}

/** Why a race ended with one player left, if it did. @param {Match} state @param {string} viewer */
export function walkoverWords(state, viewer) {
  const { claim, ended } = state;
  if (!ended?.walkover) return undefined;
  const who = (/** @type {string} */ id) => (id === viewer ? "You" : named(state, id));
  if (claim) {
    return `${who(claim.absent)} ${claim.absent === viewer ? "were" : "was"} away, so the win was claimed.`;
  }
  const others = ended.standings.filter(({ player }) => !ended.winners.includes(player));
  return `${others.length === 1 ? who(others[0].player) : "Everybody else"} left before the end.`;
}
