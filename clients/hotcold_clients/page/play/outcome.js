// The result of a race, or of several rounds: who won, the standings, and the rematch.

import { paths, reveal, stoppedNotes } from "../board/results.js";
import { foldedRound, standingsTable } from "../board/standings.js";
import { verdictWords, walkoverWords, wayToRematch } from "../match/narration.js";
import { closedEarly, finishedRounds, present } from "../match/state.js";
import { counted, whoWins } from "../match/words.js";
import { me } from "../net/session.js";
import { rematch, rematchLive, rematchToChange } from "../room/race.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { againButton } from "./ending.js";

const MOST_UNFOLDED = 4;
const MOST_IN_A_SCORE = 3;

/** @param {Game} game @param {Match} state @param {Round | undefined} last @returns {Outcome} */
export function outcome(game, state, last) {
  const series = state.settings.rounds > 1;
  const unfolded = state.seats.size <= MOST_UNFOLDED ? last : undefined;
  const folded = () =>
    finishedRounds(state).map((round) => foldedRound(state, round, me(), round === unfolded));
  return {
    headline: headline(state, last),
    again: again(game, state),
    table: (series || state.seats.size > 1) && standingsTable(state, me()),
    rounds: series ? folded().reverse() : last && paths(state, last, me()),
  };
}

/** @param {Match} state @param {Round | undefined} last */
function headline(state, last) {
  const { verdict, settings, ended } = state;
  if (closedEarly(state)) {
    return h("p.banner", verdict ? verdictWords(state, verdict, me()) : "This table closed early.");
  }
  if (!last || !ended) return undefined;
  // One round's card is also the match's, as long as the same players won both.
  const sameWinners = String(last.ended?.winners) === String(ended.winners);
  if (settings.rounds === 1 && sameWinners && !ended.walkover) return reveal(state, last, me());
  const { winners, standings } = ended;
  const lost = winners.length === 0 || (state.seats.has(me()) && !winners.includes(me()));
  const scored = settings.first_to && standings.length > 1 && standings.length <= MOST_IN_A_SCORE;
  const news =
    settings.seats > 1 ? whoWins(state, winners, me()) : `${standings[0]?.rounds_found} found`;
  const how = scored
    ? standings.map((row) => row.rounds_won).join(" to ")
    : `After ${counted(finishedRounds(state).length, "round")}`;
  return h(
    "section.reveal",
    { "data-heat": lost ? "freezing" : "found" },
    h("p", walkoverWords(state, me()) ?? how),
    h("h2.champion", { "data-long": news.length > 22 }, news),
    stoppedNotes(state, last),
  );
}

/** @param {Game} game @param {Match} state */
function again(game, state) {
  const { room, code } = game;
  const { settings, created, round } = state;
  if (created.table) {
    const href = `t/${created.table.tournament}${created.table.own_pace ? "#results" : ""}`;
    return h("a.button.primary", { href }, "To the standings");
  }
  if (settings.seats === 1) {
    const label = round?.ended?.outcome === "no_number_fits" ? "Start over" : "Play again";
    return againButton(game, label, () => rematch(game));
  }
  const opened = room && room.current !== code && room.phase !== "over";
  const mayChange = room?.you.can_rematch && room.host === me() && room.phase !== "playing";
  const rivals = present(state).filter(({ id }) => id !== me());
  const onlyBots = rivals.length > 0 && rivals.every(({ level }) => level);
  return [
    againButton(game, opened ? wayToRematch(room) : "Rematch", () => rematch(game)),
    opened &&
      room.you.can_rematch &&
      h("p.note", room.phase === "lobby" ? "A rematch is open." : "A rematch is being played."),
    mayChange && button("Change the race", () => rematchToChange(game)),
    mayChange &&
      onlyBots &&
      settings.spectators_see !== "everything" &&
      button("Again, live for spectators", () => rematchLive(game)),
  ];
}
