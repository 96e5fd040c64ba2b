// One round of guessing, alone: the game that the first screen opens. Every other match is drawn by
// `match.js`, which keeps the first load small.

import { Board } from "../board/guessing.js";
import { giveUpButton, heading, narrate } from "../board/playing.js";
import { celebration, paths, reveal } from "../board/results.js";
import { rulesOf } from "../match/modes.js";
import { boardName, playWords } from "../match/words.js";
import { enter, me } from "../net/session.js";
import { countdown, midnightWarning } from "../ui/clock.js";
import { h } from "../ui/dom.js";
import { awaited } from "../ui/frame.js";
import { load } from "../ui/loading.js";
import { againButton, ending } from "./ending.js";

/** @param {Match} state */
export const playsAlone = ({ settings, seats, round }) =>
  settings.seats === 1 && !settings.manual_start && seats.has(me()) && round !== undefined;

/** Whether this screen can draw the match. @param {Match} state */
export const suits = (state) =>
  playsAlone(state) && state.settings.rounds === 1 && !rulesOf(state.settings).reverse;

/** @param {URLSearchParams} params @param {Game} game @returns {View} */
export function open(params, game) {
  const current = () => /** @type {Match} */ (game.state);
  const board = new Board(game);
  const end = ending(game, params, (state, round) => ({
    headline: round && reveal(state, round, me()),
    again: againButton(game, "Play again", () => enter({ type: "rematch", match: game.code })),
    rounds: round && paths(state, round, me()),
  }));
  /** @type {Slot<Part> | undefined} */
  let crowd;
  const meetCrowd = async () => (await load(import("../stage/crowd.js"), "race")).crowd(game);
  let wonAt = 0;
  game.onnews = (event) => {
    narrate(current(), event, playWords(current(), event, me()));
    board.hear(event);
    if (event.type === "match_ended" && event.winners.includes(me())) wonAt = event.seq;
  };

  /** @param {Match} state */
  const underway = (state) => [
    state.round && !state.round.started ? countdown(state.round) : board.draw(state),
    h("div.row.footer", giveUpButton(game, state)),
  ];

  return {
    title: `${boardName(current().settings)} · hotcold`,
    close() {
      game.onnews = undefined;
      end.close();
      crowd?.value?.close?.();
    },
    draw() {
      const state = current();
      if (game.watchers > 0) crowd ??= awaited(meetCrowd());
      return h(
        "div.stack",
        { "data-width": "narrow" },
        heading(state),
        midnightWarning(state),
        state.ended ? end.draw(state) : !state.round?.ended && underway(state),
        crowd?.value?.draw(),
        wonAt > 0 && celebration(wonAt),
      );
    },
  };
}
