// Your own table in a race that each plays when they like. The next number opens as soon as one
// ends, but time counts for nothing, so the page waits on each result until you go on.

import { Board } from "../board/guessing.js";
import { giveUpButton, narrate } from "../board/playing.js";
import { paths, reveal } from "../board/results.js";
import { finishedRounds, sealed, seated } from "../match/state.js";
import { boardName, playWords } from "../match/words.js";
import { connection, me } from "../net/session.js";
import * as match from "../play/match.js";
import { countdown } from "../ui/clock.js";
import { button, primary } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { redraw } from "../ui/frame.js";
import { hunts } from "./hunts.js";
import { closing } from "./standings.js";

/** Long enough that an Enter meant for a guess does not skip the result. */
const FOCUS_DELAY_MS = 900;

/** @param {URLSearchParams} params @param {Game} game @param {Cup} cup @returns {View} */
export function raceTable(params, game, cup) {
  const current = () => /** @type {Match} */ (game.state);
  const title = `${boardName(current().settings)} · hotcold`;
  const results = `t/${cup.code}#results`;
  const mine = current().created.table?.players.includes(me());
  if (!mine && sealed(current(), connection.now())) {
    const way = h("a.button.primary", { href: `t/${cup.code}` }, "To the race");
    const why = h("p", "This is another player’s game. It stays sealed until the race closes.");
    return { title, draw: () => h("div.narrow.stack", why, way) };
  }
  if (!mine || current().ended) return match.open(params, game);

  // If the race has just closed, the screen says so in a moment.
  if (!seated(current(), me())) game.join().catch(() => {});
  const board = new Board(game);
  /** The number that has just ended, until the player goes on. @type {Round | undefined} */
  let resting;
  /** @type {Hunts | undefined} */
  let watched;
  game.onnews = (event) => {
    narrate(current(), event, playWords(current(), event, me()));
    board.hear(event);
    if (event.type === "round_ended") resting = finishedRounds(current()).at(-1);
  };

  /** @param {Match} state @param {Round} round */
  function result(state, round) {
    const goOn = () => {
      watched?.close();
      watched = resting = undefined;
      redraw();
    };
    const watch = () => {
      watched = hunts(cup, round.number);
      redraw();
    };
    return [
      reveal(state, round, me()),
      h(
        "div.row.next",
        state.ended
          ? h("a.button.primary", { href: results, focus: FOCUS_DELAY_MS }, "To the standings")
          : primary("Next number", goOn, { focus: FOCUS_DELAY_MS }),
        !watched && button("Watch the others’ hunts", watch),
      ),
      watched ? watched.draw() : paths(state, round, me()),
    ];
  }

  /** @param {Match} state */
  function underway(state) {
    if (state.ended) return h("a.button.primary", { href: results }, "To the standings");
    if (!state.round) return h("p.note.loading", "Taking your seat…");
    const stop = h("a.button.quiet", { href: results }, "Go on later");
    return [
      state.round.started ? board.draw(state) : countdown(state.round),
      h("div.row.footer", giveUpButton(game, state), stop),
    ];
  }

  return {
    title,
    close() {
      game.onnews = undefined;
      watched?.close();
    },
    draw() {
      const state = current();
      const race = cup.board?.own_pace;
      const { settings } = state;
      const shown = (resting ?? state.round)?.number ?? 1;
      const cutShort = state.ended?.reason === "abandoned";
      return h(
        "div.stack",
        { "data-width": "narrow" },
        h(
          "div.heading",
          h(
            "div",
            h("h1", `Number ${shown} of ${settings.rounds}`),
            h("p.note", boardName(settings), race && ` · ${closing(race)}`),
          ),
        ),
        cutShort && h("p.banner", "This game has closed. The numbers that you found count."),
        h(
          "div.stack",
          { key: resting ? "result" : "board" },
          resting ? result(state, resting) : underway(state),
        ),
      );
    },
  };
}
