// A match of several rounds or players: its table, and its earlier rounds.

import { FAIR_RACES, standings } from "../match/standings.js";
import { number, roundWords } from "../match/words.js";
import { table } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { paths, playerName, reveal } from "./results.js";

/** @param {Match} state @param {string} viewer @param {number} [most] rows */
export function standingsTable(state, viewer, most = Number.POSITIVE_INFINITY) {
  const { settings, created } = state;
  const sprint = settings.format === "sprint";
  // A ghost hurries once its rival has finished, and older rules counted that hurried time.
  const timed = created.kind !== "ghost_race" || (created.revision ?? 1) >= FAIR_RACES;
  const all = standings(state);
  const rows = all
    .slice(0, most)
    .map((row) => [
      h(
        "span.ranked",
        row.rank && h("b.rank", row.rank),
        h(
          "span",
          playerName(state, row.player, viewer),
          row.unranked === "forfeited" && [" ", h("small.mark", "forfeited")],
        ),
      ),
      sprint ? row.rounds_won : row.rounds_found,
      row.rounds_found ? number(row.guesses) : "–",
      ...(timed ? [row.rounds_found ? `${(row.time_ms / 1000).toFixed(1)}\u00a0s` : "–"] : []),
    ]);
  const headings = ["Player", sprint ? "Won" : "Found", "Guesses", ...(timed ? ["Time"] : [])];
  const part = all.length > most ? `: the first ${most} of ${all.length}` : "";
  const caption = [
    (state.ended ? "Standings" : "Standings so far") + part,
    settings.rounds > 1 && h("small", "Guesses and time add up only the numbers that were found."),
  ];
  return table(caption, headings, rows);
}

/** An earlier round, folded away.
 * @param {Match} state @param {Round} round @param {string} viewer @param {boolean} [open] */
export const foldedRound = (state, round, viewer, open) =>
  round.ended &&
  h(
    "details",
    { key: round.number, open },
    h("summary", `Round ${round.number}: ${roundWords(state, round.ended, viewer)}`),
    h("div.stack", reveal(state, round, viewer), paths(state, round, viewer)),
  );
