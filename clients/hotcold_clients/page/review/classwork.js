// How everyone did, beside the best possible.

import { counted } from "../match/words.js";
import { histogram } from "../records/charts.js";
import { h } from "../ui/dom.js";
import { reviewed } from "./review.js";

/** @param {Review} review */
export function classHistogram({ round, players, best_spread: best, par }) {
  const finders = players.filter(({ found }) => found);
  const mean = finders.reduce((sum, { guesses }) => sum + guesses.length, 0) / finders.length;
  const averages = [
    finders.length > 0 && `Those who found it took ${mean.toFixed(2)} guesses on average.`,
    par !== undefined && `Best play takes ${par.toFixed(2)}, over every secret.`,
  ];
  return [
    histogram(
      `Guesses needed in round ${round}, by ${counted(players.length, "player")}`,
      {
        name: "Players",
        spread: finders.map(({ guesses }) => [guesses.length, 1]),
        missed: players.length - finders.length,
      },
      best && { name: "Best possible", spread: best },
    ),
    h("p.note", averages.filter(Boolean).join(" ")),
  ];
}

/** @param {Game} game */
export const classwork = (game) => ({ draw: reviewed(game, classHistogram) });
