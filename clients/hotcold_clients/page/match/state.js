// Events folded into what there is to draw. Nothing here judges: every verdict is in an event.

import { toldApart } from "./names.js";

/** A player may have been removed for their name, so it is never shown again. */
export const REMOVED = "Removed player";

/** @param {string} player @param {string[]} removed everybody who was, in order */
export const removedName = (player, removed) =>
  removed.length > 1 ? `${REMOVED} ${removed.indexOf(player) + 1}` : REMOVED;

/** @param {MatchEvent[]} events @returns {Match} */
export function fold([created, ...rest]) {
  if (created.type !== "match_created") throw new Error("the log has no beginning");
  const { match: code, settings, host } = created;
  /** @type {Match} */
  const state = {
    code,
    created,
    settings,
    host,
    locked: created.room?.locked,
    seats: new Map(),
    departures: new Map(),
    removed: new Set(),
    away: new Set(),
    rounds: [],
  };
  for (const event of rest) evolve(state, event);
  return state;
}

/**
 * Changes the state by one event. One of an unknown type changes nothing, and one that has no
 * place in this log throws.
 * @param {Match} state @param {MatchEvent} event
 */
export function evolve(state, event) {
  if ("forfeits" in event) state.forfeited = [...(state.forfeited ?? []), String(event.forfeits)];
  switch (event.type) {
    case "match_created":
      throw new Error("the match is created a second time");
    case "player_joined": {
      const { player: id, name, bot = false, ghost = false, level } = event;
      state.seats.set(id, { id, name, bot, ghost, level, roundTrip: event.round_trip_ms ?? 0 });
      state.departures.delete(id);
      state.removed.delete(id);
      break;
    }
    case "player_left": {
      state.departures.set(event.player, event);
      if (state.call?.player === event.player) state.call = undefined;
      if (!state.round) state.seats.delete(event.player);
      if (event.removed) state.removed.add(event.player);
      const hunt = openRound(state)?.hunts.get(event.player);
      if (hunt?.status === "playing") Object.assign(hunt, { status: "resigned", left: true });
      state.away.delete(event.player);
      break;
    }
    case "player_away":
      state.away.add(event.player);
      break;
    case "player_back":
      state.away.delete(event.player);
      break;
    case "win_claimed":
      state.claim = event;
      break;
    case "race_changed":
      state.settings = event.settings;
      break;
    case "start_held":
      state.startHeld = true;
      break;
    case "player_readmitted":
      state.removed.delete(event.player);
      break;
    case "player_renamed":
      known(state.seats.get(event.player)).name = event.name;
      break;
    case "room_changed":
      state.settings = { ...state.settings, seats: event.seats, late_join: event.late_join };
      break;
    case "room_locked":
      state.locked = event.locked;
      break;
    case "host_called":
      state.call = event;
      break;
    case "host_changed":
      if (event.host !== state.host) state.startHeld = false;
      state.host = event.host;
      state.call = undefined;
      break;
    case "round_scheduled":
      nextRound(state, event).startsAt = event.starts_at;
      break;
    case "round_started": {
      const round = state.round?.number === event.round ? state.round : nextRound(state, event);
      const { low, high } = state.settings;
      round.started = event;
      round.startsAt = event.at;
      for (const { id } of present(state)) {
        round.hunts.set(id, { clues: [], status: "playing", possible: [[low, high]] });
      }
      break;
    }
    case "clue": {
      const round = roundOf(state, event);
      const hunt = known(round.hunts.get(event.player));
      hunt.clues.push(event);
      hunt.status = event.status;
      hunt.possible = event.possible ?? hunt.possible;
      known(state.seats.get(event.player)).roundTrip = event.round_trip_ms ?? 0;
      // A host who guesses has not walked away.
      if (event.player === state.host && !round.started?.deadline) state.call = undefined;
      break;
    }
    case "player_resigned":
      known(roundOf(state, event).hunts.get(event.player)).status = "resigned";
      break;
    case "computer_guessed":
      roundOf(state, event).questions.push(event);
      break;
    case "player_answered":
      roundOf(state, event).answers.push(event);
      break;
    case "photo_finish":
      roundOf(state, event).photoFinish ??= event;
      break;
    case "round_stopped":
      roundOf(state, event).stopped = true;
      break;
    case "round_ended":
      roundOf(state, event).ended = event;
      state.call = undefined;
      break;
    case "match_stopped":
      state.stopped = true;
      break;
    case "match_ended":
      state.ended = event;
      state.call = undefined;
      break;
    case "seal_lifted":
      state.created = { ...state.created, sealed_until: event.at };
      break;
    case "table_decided":
      state.verdict = event;
      state.ended = overruled(known(state.ended), event);
      break;
  }
}

/** A table's end, with the winners and ranks that its tournament gave it.
 * @param {Events["match_ended"]} ended @param {Events["table_decided"]} verdict */
function overruled(ended, { how, winner }) {
  const drawn = !winner && (how === "played" || how === "award");
  const winners = ended.standings.map((row) => row.player).filter((id) => drawn || id === winner);
  const rows = ended.standings.map((row) => ({
    ...row,
    rank: winners.includes(row.player) ? 1 : 2,
  }));
  return { ...ended, winners, standings: rows.sort((a, b) => a.rank - b.rank) };
}

/** @param {Match} state @param {{ round: number, seq: number, at: number }} event */
function nextRound(state, { round: number, seq: firstSeq, at: startsAt }) {
  state.round = { number, firstSeq, startsAt, hunts: new Map(), questions: [], answers: [] };
  state.rounds.push(state.round);
  state.call = undefined;
  return state.round;
}

/** @param {Match} state @param {{ round: number }} event */
const roundOf = ({ round }, event) => known(round?.number === event.round ? round : undefined);

/** @template T @param {T | undefined} part */
function known(part) {
  if (part === undefined) throw new Error("an event names a round or player that is not there");
  return part;
}

/** @param {Match} state */
export const openRound = ({ round }) => (round?.started && !round.ended ? round : undefined);

/** A shorter wait would only flicker. */
const NOTICEABLE_MS = 150;

/** Whether the open round is in a photo finish that is long enough to show. @param {Match} state */
export function photoFinish(state) {
  const wait = openRound(state)?.photoFinish;
  return wait !== undefined && wait.until - wait.at >= NOTICEABLE_MS;
}

/** @param {Match} state */
export const finishedRounds = (state) => state.rounds.filter((round) => round.ended);

/** Whether a finished round has clues that came without their numbers. @param {Round} round */
export const fragmentary = (round) =>
  round.ended?.secret !== undefined &&
  [...round.hunts.values()].some((hunt) => hunt.clues.some((clue) => clue.value === undefined));

/** @param {Match} state @param {string} player */
export const seated = (state, player) => state.seats.has(player) && !state.departures.has(player);

/** Whether the match was opened for a host who does not play, and so is shown every clue.
 * @param {Match} state */
export function hostWatches({ created: { host, room }, seats, departures }) {
  const held = room?.members.some((member) => member.player === host && member.held);
  return host !== undefined && !held && !seats.has(host) && !departures.has(host);
}

/** The players who still have their seats. @param {Match} state */
export const present = (state) => [...state.seats.values()].filter(({ id }) => seated(state, id));

/** Whether a daily number is still to be kept from others. @param {Match} state @param {number} now */
export const sealed = (state, now) => now < (state.created.sealed_until ?? 0);

/** Whether a tournament's table was stopped or overruled, so that its score decides nothing.
 * @param {Match} state */
export const closedEarly = ({ created, ended, verdict }) =>
  created.table && !created.table.own_pace && (verdict || ended?.reason === "abandoned");

/** The seats' labels, kept until a name changes, since a room of 100 asks for each at every draw. */
let numbered = { names: "", labels: [""] };

/** A player's name, numbered if an earlier seat's looks the same.
 * @param {Match} state @param {string | undefined} player */
export function label(state, player) {
  if (player && state.removed.has(player)) return removedName(player, [...state.removed]);
  const seat = state.seats.get(player ?? "");
  if (!seat)
    return player === state.host || player === state.created.host ? "The host" : "A player";
  const seats = [...state.seats.values()];
  const names = seats.map(({ name }) => name);
  if (names.join("\n") !== numbered.names)
    numbered = { names: names.join("\n"), labels: toldApart(names) };
  return numbered.labels[seats.indexOf(seat)];
}
