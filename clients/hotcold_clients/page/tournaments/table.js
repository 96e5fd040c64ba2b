// A tournament's table: the ordinary screen of a match, with the way in and the way back.

import { raceTable } from "../anytime/table.js";
import { seated } from "../match/state.js";
import { isolated, minutes } from "../match/words.js";
import { go } from "../net/links.js";
import { connection, me } from "../net/session.js";
import * as match from "../play/match.js";
import { briefing } from "../room/lobby.js";
import { secondsUntil } from "../ui/clock.js";
import { quiet } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { redraw } from "../ui/frame.js";
import { follow, leave, visited } from "./cup.js";
import { summons } from "./summons.js";
import { fate, nameOf, titleOf } from "./words.js";

const RESULT_MS = 6000;

/** @param {URLSearchParams} params @param {Game} game @returns {View} */
export function open(params, game) {
  const current = () => /** @type {Match} */ (game.state);
  const { tournament, players, wait_ms: wait } = /** @type {TableOf} */ (current().created.table);
  const cup = follow(tournament);
  if (current().created.table?.own_pace) {
    const own = raceTable(params, game, cup);
    const close = () => {
      own.close?.();
      leave(cup);
    };
    return { ...own, close };
  }
  const call = summons(cup);
  const inner = match.open(params, game);
  const path = `t/${tournament}`;
  const watchedLive = !current().ended;
  /** Whether to go back to the standings after the result. A replay stays where it is. */
  let returning = players.includes(me()) && watchedLive;
  /** @type {number | undefined} */
  let backAt;

  /** Coming to your own table takes the seat. @param {Match} state */
  function sit(state) {
    const table = cup.called;
    if (table?.match !== game.code) return;
    visited.set(tournament, table);
    // If it has just closed, the screen says so in a moment.
    if (!state.ended && !seated(state, me())) game.join().catch(() => {});
  }

  function wayBack() {
    backAt ??= connection.now() + Math.min(RESULT_MS, wait / 4);
    const stay = () => {
      returning = false;
      redraw();
    };
    if (connection.now() >= backAt) {
      returning = false;
      queueMicrotask(() => go(path, { replace: true }));
    }
    const seconds = h("b", { role: "timer" }, Math.max(1, secondsUntil(backAt)));
    return h(
      "p.row.note",
      h("span", "Back to the standings in ", seconds),
      quiet("Stay here", stay),
    );
  }

  /** @param {Match} state */
  function strip(state) {
    const { board } = cup;
    // A table outlasts a tournament that has been deleted.
    if (!board) return undefined;
    const pairing = board.pairings.find(({ matches }) => matches?.includes(game.code));
    const round = pairing && board.rounds[pairing.round - 1];
    // A spectator's stage runs a round behind, so the result here would spoil its finish.
    const told = state.ended && (players.includes(me()) || !watchedLive);
    const said = told && fate(board, pairing, game.code);
    return h(
      "nav.strip",
      { "aria-label": "Tournament" },
      h("a", { href: path }, "← ", [titleOf(board), round].filter(Boolean).join(" · ")),
      said && h("p", said),
      state.ended && returning && wayBack(),
    );
  }

  /** @param {Match} state */
  function lobby(state) {
    const { board, place } = cup;
    const missing = players.filter((player) => !state.seats.has(player));
    const names = missing.map((player) => (board ? isolated(nameOf(board, player)) : "a player"));
    const left = minutes(secondsUntil(state.created.at + wait));
    return h(
      "div.narrow.stack",
      h("h1", missing.includes(me()) ? "Taking your seat…" : `Waiting for ${names.join(" and ")}`),
      place?.table?.match === game.code && h("p", place.table.stake),
      h(
        "p.banner",
        h("span", "Whoever is not here in ", h("b", { role: "timer" }, left), " forfeits."),
      ),
      briefing(state),
    );
  }

  return {
    ...inner,
    awake: () => Boolean(inner.awake?.() || cup.expecting),
    close() {
      inner.close?.();
      leave(cup);
    },
    draw() {
      const state = current();
      sit(state);
      // Your next table waits until you have seen the result of this one.
      const next = !returning && call();
      const waiting = !state.round && !state.ended;
      return h("div.stack", strip(state), next, waiting ? lobby(state) : inner.draw());
    },
  };
}
