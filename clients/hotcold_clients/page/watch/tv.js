// Follows the best public match, and moves on by itself. With none on, it replays a recent one.
// It connects with no identity, so it shows no more on a player's own screen.

import { Game } from "../client/game.js";
import { openRound } from "../match/state.js";
import { boardName, whoWins } from "../match/words.js";
import { anonymous } from "../net/session.js";
import { crowd } from "../stage/crowd.js";
import { mountStage } from "../stage/mount.js";
import { clock } from "../ui/clock.js";
import { h } from "../ui/dom.js";
import { redraw } from "../ui/frame.js";

const LOOK_MS = 3000;
const QUIET_MS = 30_000;
const MOST_SKIPPED = 20;

/** @typedef {{ game: Game, replay: boolean, stage?: StagePart, audience?: Part }} Programme */

/** @returns {View} */
export function open() {
  const connection = anonymous();
  /** @type {Programme | undefined} */
  let on;
  /** Matches that were shown to their end, or went quiet, oldest first. @type {string[]} */
  let skip = [];
  let asked = false;
  let closed = false;
  let timer = 0;

  function stop() {
    on?.stage?.close();
    on?.audience?.close?.();
    on?.game.close();
    on = undefined;
  }

  /** @param {string} code @param {boolean} replay */
  async function show(code, replay) {
    stop();
    const game = new Game(connection, code);
    /** @type {Programme} */
    const programme = { game, replay };
    on = programme;
    await game.ready;
    if (on !== programme) return;
    programme.stage = mountStage(game, { replay });
    programme.audience = replay ? undefined : crowd(game);
    redraw();
  }

  /** @param {Programme} programme */
  function exhausted({ game, stage }) {
    if (game.problem) return true;
    const quiet = connection.now() - (game.events.at(-1)?.at ?? 0) > QUIET_MS;
    return Boolean(stage?.idle() && (game.state?.ended || quiet));
  }

  async function look() {
    const done = !on || exhausted(on);
    if (on && done) {
      const { code } = on.game;
      skip = [...skip.filter((other) => other !== code), code].slice(-MOST_SKIPPED);
    }
    // The server names the match that is showing, unless one with more people in it is on.
    const showing = done ? undefined : on?.game.code;
    const { match, replay = false } = await connection.request({ type: "get_tv", skip, showing });
    if (closed) return;
    asked = true;
    const unchanged = match === on?.game.code && !replay;
    if (match && !unchanged && (done || !replay)) show(match, replay);
    redraw();
  }

  const keepLooking = () =>
    look().finally(() => {
      if (!closed) timer = setTimeout(keepLooking, LOOK_MS);
    });
  keepLooking();

  return {
    title: "TV · hotcold",
    awake: () => true,
    close() {
      closed = true;
      clearTimeout(timer);
      stop();
    },
    draw: () => (on ? programme(on) : asked && nothingOn()),
  };
}

/** @param {Programme} programme */
function programme({ game, replay, stage, audience }) {
  const { state } = game;
  if (!state || !stage) return undefined;
  const open = openRound(state);
  const winners = stage.idle() && state.settings.seats > 1 && state.ended?.winners;
  return h(
    "div.stack",
    { key: game.code },
    h(
      "div.heading",
      h(
        "div",
        h("h1", `TV: ${boardName(state.settings)}`),
        h(
          "p.note",
          replay ? "No public match is on, so this is a replay of a recent one. " : "Live. ",
          h("a", { href: `m/${game.code}` }, "Stay with this match"),
        ),
      ),
      open && clock(state, open),
      winners && h("h2", whoWins(state, winners, "")),
    ),
    stage.draw() ?? h("p.note.loading", "The match is about to start."),
    audience?.draw(),
  );
}

const nothingOn = () =>
  h(
    "div.narrow.stack.centred",
    h("h1", "Nothing on TV yet"),
    h("p", "The first public match shows here by itself."),
    h("a.button.primary", { href: "./#quick" }, "Play a quick match"),
  );
