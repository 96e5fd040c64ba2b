// To lay over a stream: no background, no controls, and no code or link. Its connection has no
// identity, so even in a player's own browser it is sent only what a spectator may see.

import { rulesOf } from "../match/modes.js";
import { finishedRounds, openRound, present } from "../match/state.js";
import { boardName, counted, number, roundWords, whoWins } from "../match/words.js";

import { connection, followRematches } from "../net/session.js";
import { clock, countdown } from "../parts/clock.js";
import { lanes } from "../parts/lanes.js";
import { standingsTable, stoppedNote } from "../parts/results.js";
import { reverseBoard } from "../parts/reverse.js";
import { h } from "../ui/dom.js";
import { connectionState } from "../ui/shell.js";

/** @param {URLSearchParams} _ @param {Game} game @returns {View} */
export function open(_, game) {
  followRematches(game, "overlay");
  return {
    title: "Overlay · hotcold",
    bare: "overlay",
    close() {
      game.onnews = undefined;
    },
    draw() {
      const state = /** @type {Match} */ (game.state);
      const { round, settings, ended } = state;
      const open = openRound(state);
      const last = finishedRounds(state).at(-1)?.ended;
      const series = round && settings.rounds > 1 && ` · ${round.number}/${settings.rounds}`;
      return [
        h(
          "div.card.between",
          h("h1", boardName(settings), series),
          connection.status !== "online" && connectionState(),
          open && clock(state, open),
          !round && h("p", `${counted(present(state).length, "player")} here`),
        ),
        round && !round.started && !ended && countdown(state, round),
        open &&
          (rulesOf(settings).reverse
            ? h("div.card", reverseBoard(settings, open))
            : lanes(state, open)),
        !open &&
          last &&
          h(
            "div.card.stack",
            h(
              "h2",
              ended && settings.seats > 1
                ? whoWins(state, ended.winners, "")
                : roundWords(state, last, ""),
            ),
            last.secret !== undefined && h("p", "The number was ", h("b", number(last.secret))),
            stoppedNote(finishedRounds(state).at(-1)),
            settings.seats > 1 && standingsTable(state, ""),
          ),
      ];
    },
  };
}
