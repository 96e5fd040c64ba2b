// A game for one, as its player sees it. Whatever needs other people is in `match.js`, which the
// first screen does not load.

import { Board } from "../board/guessing.js";
import { giveUpButton, heading, narrate } from "../board/playing.js";
import { celebration, foldedRound, reveal } from "../board/results.js";
import { answerByKey, reverseBoard } from "../board/reverse.js";
import { rulesOf } from "../match/modes.js";
import { finishedRounds, openRound } from "../match/state.js";
import { boardName } from "../match/words.js";
import { me } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { countdown, midnightWarning } from "../ui/clock.js";
import { h } from "../ui/dom.js";
import { awaited } from "../ui/frame.js";
import { load } from "../ui/loading.js";
import { ending } from "./ending.js";

/** @param {Match} state */
export const playsAlone = ({ settings, seats, round }) =>
  settings.seats === 1 && !settings.manual_start && seats.has(me()) && round !== undefined;

/** @param {URLSearchParams} params @param {Game} game @returns {View} */
export function open(params, game) {
  const current = () => /** @type {Match} */ (game.state);
  const board = new Board(game);
  const end = ending(game, params);
  /** @type {{ value?: Part } | undefined} */
  let crowd;
  const meetCrowd = async () => (await load(import("../stage/crowd.js"), "race")).crowd(game);
  let wonAt = 0;
  rememberDaily(current());
  game.onnews = (event) => {
    narrate(current(), event);
    board.hear(event);
    rememberDaily(current());
    if (event.type === "match_ended" && event.winners.includes(me())) wonAt = event.seq;
  };
  return {
    title: `${boardName(current().settings)} · hotcold`,
    onkey: (event) => answerByKey(game, event),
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
        state.ended ? end.draw(state) : underway(game, state, board),
        crowd?.value?.draw(),
        wonAt > 0 && celebration(wonAt),
      );
    },
  };
}

/** @param {Game} game @param {Match} state @param {Board} board */
function underway(game, state, board) {
  const { round, settings } = state;
  const open = openRound(state);
  const last = finishedRounds(state).at(-1);
  return [
    round && !round.started && countdown(round),
    open && (rulesOf(settings).reverse ? reverseBoard(settings, open, game) : board.draw(state)),
    last && (open ? foldedRound(state, last, me()) : reveal(state, last, me())),
    h("div.row.footer", giveUpButton(game, state)),
  ];
}

/** @param {Match} state */
function rememberDaily({ created, ended }) {
  const until = created.sealed_until ?? 0;
  if (ended && until > (saved.dailyDoneUntil ?? 0)) save({ dailyDoneUntil: until });
}
