// The stage inside another site's frame: live, and then as a replay that goes round. It has no
// control, and the page has no identity here, so it is sent only what any spectator may see.

import { rulesOf } from "../match/modes.js";
import { finishedRounds, openRound, present, sealed } from "../match/state.js";
import { boardName, counted, whoWins } from "../match/words.js";
import { matchLink } from "../net/links.js";
import { withRoomsNames } from "../room/room.js";
import { mountStage } from "../stage/mount.js";
import { clock } from "../ui/clock.js";
import { h } from "../ui/dom.js";
import { redraw } from "../ui/frame.js";
import { connectionState, wordmark } from "../ui/shell.js";

const RESULT_MS = 8000;

/** @param {URLSearchParams} _ @param {Game} game @returns {View} */
export function open(_, game) {
  let replaying = hasReplay(game);
  let stage = mountStage(game, { replay: replaying });
  /** It stays up while a replay's first round is fetched. @type {Child} */
  let picture;
  let timer = 0;

  function playAgain() {
    timer = 0;
    const restful = replaying && matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (!restful && !document.hidden && hasReplay(game)) {
      stage.close();
      replaying = true;
      stage = mountStage(game, { replay: true });
    }
    redraw();
  }

  fitToFrame();
  return {
    title: "hotcold",
    close() {
      clearTimeout(timer);
      stage.close();
    },
    draw() {
      const state = withRoomsNames(game);
      const round = openRound(state);
      picture = stage.draw() ?? picture;
      const over = stage.idle() && state.ended;
      if (over) timer ||= setTimeout(playAgain, RESULT_MS);
      return [
        h(
          "div.between",
          h(
            "h1",
            over && state.round && state.settings.seats > 1
              ? whoWins(state, over.winners, "")
              : boardName(state.settings),
          ),
          game.connection.status !== "online" && connectionState(game.connection),
          round && clock(state, round),
          h(
            "a",
            { href: matchLink(game.code), target: "_blank", "aria-label": "Open in hotcold" },
            wordmark(),
          ),
        ),
        picture ?? h("p.waiting", noStageWords(state)),
      ];
    },
  };
}

/** A sealed number and reverse have no stage to play again. @param {Game} game */
function hasReplay({ state, connection }) {
  if (!state?.ended || rulesOf(state.settings).reverse) return false;
  return finishedRounds(state).length > 0 && !sealed(state, connection.now());
}

/** @param {Match} state */
function noStageWords(state) {
  if (state.round) return "Loading…";
  if (state.created.kind === "ghost_offer") return "A ghost waits for you to race it.";
  if (state.ended) return "This match closed before anyone played.";
  return `Waiting for the start, with ${counted(present(state).length, "player")} here.`;
}

/** The styles size the stage by the frame. Where it is still too tall, it is scaled down. */
function fitToFrame() {
  const page = /** @type {HTMLElement} */ (document.getElementById("page"));
  const fit = () =>
    page.style.setProperty("--fit", `${Math.min(1, innerHeight / page.offsetHeight)}`);
  new ResizeObserver(fit).observe(page);
  addEventListener("resize", fit);
}
