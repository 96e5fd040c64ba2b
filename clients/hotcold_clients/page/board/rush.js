// A Rush: its score as a tug of war, and the card that stands between two numbers.

import { finishedRounds, label, openRound, seated } from "../match/state.js";
import { guesses, named, number, withNames } from "../match/words.js";
import { secondsUntil } from "../ui/clock.js";
import { h } from "../ui/dom.js";

/**
 * The two who matter most: the viewer and their best rival, or else the two leaders.
 * @param {Match} state @param {Standing[]} table best first @param {string} viewer
 */
export function tugOfWar(state, table, viewer) {
  const goal = state.settings.first_to ?? 0;
  const seats = [...state.seats.keys()];
  const own = table.find(({ player }) => player === viewer);
  // Two leaders keep their sides when the lead changes.
  const sides = own
    ? [own, ...table.filter((row) => row !== own).slice(0, 1)]
    : table.slice(0, 2).sort((a, b) => seats.indexOf(a.player) - seats.indexOf(b.player));
  const [left = 0, right = 0] = sides.map((row) => row.rounds_won);
  const over = Math.max(left, right) >= goal;
  // A phone's keyboard covers the rival's lane, so their pace is shown up here.
  const pace = (/** @type {string} */ player) => {
    const count = openRound(state)?.hunts.get(player)?.clues.length;
    return Boolean(count) && h("small", { key: count, dir: "ltr" }, guesses(count ?? 0));
  };
  /** @param {string} player */
  const gone = (player) => !state.removed.has(player) && h("small.mark", "left");
  const ends = sides.map(({ player, rounds_won: won }) =>
    h(
      "p.side",
      h("b", { key: won }, won),
      h(
        "span.called",
        player === viewer ? "You" : h("bdi", label(state, player)),
        seated(state, player) ? own && player !== viewer && pace(player) : gone(player),
      ),
      h(
        "span.pips",
        { "aria-hidden": true },
        Array.from({ length: goal }, (_, at) => h("i", { "data-won": at < won })),
      ),
    ),
  );
  const matchPoint = !over && Math.max(left, right) === goal - 1;
  return h(
    "section.tug",
    { "aria-label": "Score", style: { "--pull": (left - right) / goal } },
    ends,
    h("div.rope", { "aria-hidden": true, "data-left": left > right }, h("i"), h("b")),
    matchPoint && h("b.match-point", "Match point"),
  );
}

/** The pause is too short for everyone to read it. @type {typeof interlude} */
export const lastNumber = (state, viewer, told) =>
  told?.result && h("p.note", `Round ${told.round}: ${withNames(state, told.result, viewer)}`);

/** Who took the last number, and the count to the next.
 * @param {Match} state @param {string} viewer @param {Stage} [told] the last round's, once here
 * @returns {Child} */
export function interlude(state, viewer, told) {
  const { round } = state;
  const last = finishedRounds(state).at(-1)?.ended;
  const [taker] = last?.winners ?? [];
  const secret = last?.secret === undefined ? "it" : number(last.secret);
  const theirs = taker ? `${named(state, taker)} snatched ${secret}` : `It was ${secret}`;
  const took = last && (taker === viewer ? `${secret} is yours!` : theirs);
  const seconds = round && !round.started && Math.max(1, secondsUntil(round.startsAt));
  const how = last
    ? told?.round === last.round && told.result && withNames(state, told.result, viewer)
    : "Find each number before your rival does.";
  const heat = taker === viewer ? "found" : "freezing";
  return h(
    "div.clue.interlude",
    { key: "interlude", "data-heat": last ? heat : "warm" },
    h("p.took", took ?? "Get ready"),
    seconds && h("b.count", { key: seconds, role: "timer" }, seconds),
    h("p.verdict", how),
  );
}
