// How a match stands before its end. It mirrors rules/game/ranking.py, and a test holds the two
// together.

/** The first revision of the rules that credits a player's connection and ranks leavers last. */
export const FAIR_RACES = 3;

/** The final standings; before the end, the rounds' results added up, with no ranks.
 * @param {Match} state @returns {Standing[]} */
export function standings(state) {
  if (state.ended) return state.ended.standings;
  const gone = leavers(state);
  /** @type {Standing[]} */
  const rows = [...state.seats.keys()].map((player) => {
    /** @type {Standing} */
    const row = { player, rounds_found: 0, rounds_won: 0, guesses: 0, time_ms: 0 };
    for (const round of state.rounds) {
      const result = round.ended?.results.find((other) => other.player === player);
      if (!round.ended || !result?.found) continue;
      row.rounds_found += 1;
      row.rounds_won += Number(round.ended.winners.includes(player));
      row.guesses += result.guesses;
      row.time_ms += timeToFind(round, player);
    }
    const forfeited = state.forfeited?.includes(player) && "forfeited";
    const unranked = state.created.revision && (state.removed.has(player) ? "removed" : forfeited);
    if (unranked) row.unranked = unranked;
    if (gone.includes(player)) row.left = true;
    return row;
  });
  /** @param {Standing} row */
  const handicap = (row) => 2 * Number("unranked" in row) + Number("left" in row);
  /** @param {Standing} a @param {Standing} b */
  const byMerit = (a, b) =>
    state.settings.format === "sprint"
      ? b.rounds_won - a.rounds_won
      : b.rounds_found - a.rounds_found || a.guesses - b.guesses || a.time_ms - b.time_ms;
  return rows.sort((a, b) => handicap(a) - handicap(b) || byMerit(a, b));
}

/** A finder's time, net of their connection. @param {Round} round @param {string} player */
function timeToFind({ hunts, ended, startsAt }, player) {
  const clues = hunts.get(player)?.clues ?? [];
  const credit = clues.reduce((sum, clue) => sum + (clue.credit_ms ?? 0), 0);
  return ((clues.at(-1) ?? ended)?.at ?? startsAt) - startsAt - credit;
}

/** Whether this player has finished the last round, and so can leave at no cost.
 * @param {Match} state @param {string} player */
export function playedOut({ round, settings }, player) {
  const hunt = round?.number === settings.rounds ? round.hunts.get(player) : undefined;
  return hunt !== undefined && hunt.status !== "playing" && !hunt.left;
}

/** Those who walked out on a rival. @param {Match} state */
function leavers(state) {
  if ((state.created.revision ?? 1) < FAIR_RACES || !state.round) return [];
  const gone = [...state.departures.values()]
    .filter(({ player, removed }) => state.seats.has(player) && !removed)
    .map(({ player }) => player)
    .filter((player) => !playedOut(state, player));
  const stayed = [...state.seats.keys()].some((id) => !gone.includes(id) && !state.removed.has(id));
  // The last to go left nobody behind.
  return stayed ? gone : gone.slice(0, -1);
}

/** Whether this row's player can still win the match. @param {Standing} row */
export const contends = (row) => !row.left && !row.unranked;
