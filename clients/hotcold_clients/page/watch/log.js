// The Log view of a match, live or finished: its events, and the stage as of the one that is picked.

import { heading } from "../board/playing.js";
import { boardName } from "../match/words.js";
import { tabs } from "../play/ending.js";
import { replay } from "../review/replay.js";
import { h } from "../ui/dom.js";

/** @param {URLSearchParams} params @param {Game} game @returns {View} */
export function open(params, game) {
  const current = () => /** @type {Match} */ (game.state);
  const panel = replay(() => game.events, game, { at: params.get("replay"), logView: true });
  return {
    title: `Log: ${boardName(current().settings)} · hotcold`,
    close: panel.close,
    draw() {
      const state = current();
      return h(
        "div.stack",
        heading(state),
        state.ended && state.round
          ? tabs(state, "log")
          : h("p", h("a", { href: game.pathTo(game.code) }, "← Back to the match")),
        panel.draw(),
      );
    },
  };
}
