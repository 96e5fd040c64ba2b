// To lay over a stream: no background, no controls, and no code or link. Its connection has no
// identity, so even in a player's own browser it is sent only what a spectator or its view link
// may see.

import { stoppedNotes } from "../board/results.js";
import { standingsTable } from "../board/standings.js";
import { verdictWords, walkoverWords } from "../match/narration.js";
import { openRound, present } from "../match/state.js";
import { boardName, counted, whoWins } from "../match/words.js";
import { followWall, withRoomsNames } from "../room/room.js";
import { crowd } from "../stage/crowd.js";
import { mountStage } from "../stage/mount.js";
import { clock } from "../ui/clock.js";
import { h } from "../ui/dom.js";
import { connectionState } from "../ui/shell.js";

const MOST_PLACES = 8;

/** @param {URLSearchParams} _ @param {Game} game @returns {View} */
export function open(_, game) {
  const stage = mountStage(game);
  const audience = crowd(game, { buttons: false });
  // Streaming software keeps one address, so an old match's overlay leads to the room's newest.
  const follow = followWall(game, "overlay", game.code);
  return {
    title: "Overlay · hotcold",
    bare: "overlay",
    close() {
      stage.close();
      audience.close?.();
    },
    draw() {
      const state = withRoomsNames(game);
      const { round, settings, ended } = state;
      const open = openRound(state);
      const over = ended && stage.idle();
      if (over) follow();
      return [
        h(
          "div.card.between",
          h("h1", boardName(settings)),
          game.connection.status !== "online" && connectionState(game.connection),
          open && clock(state, open),
          !round && h("p", `${counted(present(state).length, "player")} here`),
        ),
        over && round && settings.seats > 1
          ? h(
              "div.card.stack",
              h("h2", whoWins(state, ended.winners, "")),
              h(
                "p",
                state.verdict ? verdictWords(state, state.verdict, "") : walkoverWords(state, ""),
              ),
              stoppedNotes(state, round),
              standingsTable(state, "", MOST_PLACES),
            )
          : stage.draw(),
        audience.draw(),
      ];
    },
  };
}
