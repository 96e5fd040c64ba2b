// How a race stands while it is played: the score, and each player's connection.

import { totalWords } from "../match/narration.js";
import { contends, FAIR_RACES } from "../match/standings.js";
import { finishedRounds, label, openRound, seated } from "../match/state.js";
import { guesses, number } from "../match/words.js";
import { h } from "../ui/dom.js";

/** A larger field shows one fewer than this, and sums up the rest. */
const MOST_SCORES = 4;

/** The longest round trip of each quality, as in rules/game/timing.py. Only a poor one is longer
 * than a guess can be credited for. */
export const QUALITIES = { good: 150, fair: 400, poor: Number.POSITIVE_INFINITY };

/** A person's connection, as bars. @param {Match} state @param {string} player */
export function signal(state, player) {
  const seat = state.seats.get(player);
  const measured = (state.created.revision ?? 1) >= FAIR_RACES && state.seats.size > 1;
  if (!measured || !seat || seat.bot || seat.ghost || !seated(state, player)) return undefined;
  if (state.away.has(player)) return h("small.mark", "away");
  const [quality] = Object.entries(QUALITIES).find(([, most]) => seat.roundTrip <= most) ?? [];
  const words = `Connection ${quality}${seat.roundTrip ? `, ${number(seat.roundTrip)} ms` : ""}`;
  const attributes = { role: "img", "aria-label": words, title: words, "data-quality": quality };
  return h("span.signal", attributes, h("i"), h("i"), h("i"));
}

/** @param {Match} state @param {string} player @param {string} viewer @param {Child} [more] */
function called(state, player, viewer, more) {
  const left = !seated(state, player) && !state.removed.has(player);
  return h(
    "span.called",
    player === viewer ? "You" : h("bdi", label(state, player)),
    left ? h("small.mark", "left") : [viewer && signal(state, player), more],
  );
}

/** A rival's guesses in the open round. Their lane may be off a small screen.
 * @param {Match} state @param {string} player @param {string} viewer */
function pace(state, player, viewer) {
  const count = viewer && player !== viewer && openRound(state)?.hunts.get(player)?.clues.length;
  return count ? h("small", { key: count, dir: "ltr" }, guesses(count)) : undefined;
}

/** @param {number} won @param {number} goal */
const pips = (won, goal) =>
  h(
    "span.pips",
    { "aria-hidden": true },
    Array.from({ length: goal }, (_, at) => h("i", { "data-won": at < won })),
  );

/** The viewer first, and the others by seat, so that nobody changes places with the lead.
 * @param {Match} state @param {Standing[]} rows @param {string} viewer */
function inPlace(state, rows, viewer) {
  const order = [viewer, ...state.seats.keys()];
  return [...rows].sort((a, b) => order.indexOf(a.player) - order.indexOf(b.player));
}

/** The first few of the table, with the viewer among them.
 * @param {Standing[]} table @param {string} viewer @param {number} most */
function leadersAnd(table, viewer, most) {
  const below = table.slice(most).filter(({ player }) => player === viewer);
  return [...table.slice(0, most - below.length), ...below];
}

/** A Rush's score. @param {Match} state @param {Standing[]} table best first
 * @param {string} viewer a player, or nobody */
export function rushScore(state, table, viewer) {
  const goal = state.settings.first_to ?? 0;
  const over = table.some((row) => contends(row) && row.rounds_won >= goal);
  /** @param {Standing} row */
  const atMatchPoint = (row) => !over && goal > 1 && contends(row) && row.rounds_won >= goal - 1;
  return (table.length > 2 ? field : tugOfWar)(state, table, viewer, atMatchPoint);
}

/** The score of two. @param {Match} state @param {Standing[]} table @param {string} viewer
 * @param {(row: Standing) => boolean} atMatchPoint */
function tugOfWar(state, table, viewer, atMatchPoint) {
  const goal = state.settings.first_to ?? 0;
  const sides = inPlace(state, table, viewer);
  const [left = 0, right = 0] = sides.map((row) => row.rounds_won);
  const ends = sides.map(({ player, rounds_won: won }) =>
    h(
      "p.side",
      h("b", { key: won }, won),
      called(state, player, viewer),
      h("span.called", pips(won, goal), pace(state, player, viewer)),
    ),
  );
  return h(
    "section.tug",
    {
      "aria-label": "Score",
      style: { "--pull": Math.max(-1, Math.min(1, (left - right) / goal)) },
    },
    ends,
    h("div.rope", { "aria-hidden": true, "data-left": left > right }, h("i"), h("b")),
    table.some(atMatchPoint) && h("b.match-point", "Match point"),
  );
}

/** The score of three or more. Nobody who could be about to win is left out of it.
 * @type {typeof tugOfWar} */
function field(state, table, viewer, atMatchPoint) {
  const goal = state.settings.first_to ?? 0;
  const crowded = table.length > MOST_SCORES;
  const shown = crowded
    ? leadersAnd(table, viewer, MOST_SCORES - 1)
    : inPlace(state, table, viewer);
  const rest = table.filter((row) => !shown.includes(row));
  const lead = table[0].rounds_won;
  const cells = shown.map((row) =>
    h(
      "p.score",
      { key: row.player, "data-leads": lead > 0 && contends(row) && row.rounds_won === lead },
      called(state, row.player, viewer),
      h("b", { key: row.rounds_won }, row.rounds_won),
      pips(row.rounds_won, goal),
      atMatchPoint(row) && h("small.point", "Match point"),
    ),
  );
  const best = Math.max(...rest.map((row) => row.rounds_won));
  const threats = rest.filter(atMatchPoint).length;
  return h(
    "section.field-score",
    { "aria-label": "Score" },
    cells,
    rest.length > 0 &&
      h(
        "p.score.rest",
        h("span.called", `${rest.length} others`),
        threats > 0
          ? h("small", `${threats} at match point`)
          : h("small", best > 0 ? `best on ${best}` : "all on 0"),
      ),
  );
}

/** In any other race: the viewer beside their best rival. In a crowd nobody is that until a round
 * has ended. @param {Match} state @param {Standing[]} table @param {string} viewer */
export function scoreLine(state, table, viewer) {
  const totals = finishedRounds(state).length > 0;
  const pair = leadersAnd(table, viewer, totals || table.length === 2 ? 2 : 1);
  const cells = inPlace(state, pair, viewer).map((row) =>
    h(
      "p",
      called(state, row.player, viewer, pace(state, row.player, viewer)),
      totals && h("small", totalWords(state.settings, row)),
    ),
  );
  return table.length > 1 && h("section.score-line", { "aria-label": "Score" }, cells);
}
