// A match that is over: its result, what to do next, and the tabs that look back at it.

import { closedEarly, finishedRounds, sealed } from "../match/state.js";
import { connection, me } from "../net/session.js";
import { bests, keepingOffer, myProfile } from "../records/bests.js";
import { why } from "../review/summary.js";
import { button, primary, quiet, whenHere } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { awaited } from "../ui/frame.js";
import { load } from "../ui/loading.js";

/** Long enough that an Enter meant for a guess does not start the next match. */
const FOCUS_DELAY_MS = 900;
const DAY_MS = 24 * 60 * 60 * 1000;

const SEALED = "downloads leave out the number and the guesses.";

const passing = () => load(import("./passing.js"));

/** @type {Record<string, (game: Game, params: URLSearchParams) => Promise<Part>>} */
const PANELS = {
  replay: async (game, params) =>
    (await load(import("../review/replay.js"), "reports", "race", "stage", "log")).replay(
      () => game.events,
      game,
      { at: params.get("replay") },
    ),
  review: async (game) => (await load(import("../review/review.js"), "reports")).review(game),
  class: async (game) => (await load(import("../review/classwork.js"), "reports")).classwork(game),
};

/** @typedef {(state: Match, last: Round | undefined) => Outcome} DrawOutcome */

/** @param {Game} game @param {URLSearchParams} params @param {DrawOutcome} outcome */
export function ending(game, params, outcome) {
  const first = /** @type {Match} */ (game.state);
  // Somebody who comes to a finished match from outside came to see it played.
  const outsider = first.ended && first.round && !first.seats.has(me()) && first.host !== me();
  const asked = ["result", ...Object.keys(PANELS)].find((name) => params.has(name));
  const tab = asked ?? (outsider ? "replay" : "result");
  /** @type {Slot<Part> | undefined} */
  let panel;
  return {
    studying: () => tab !== "result",
    close: () => panel?.value?.close?.(),
    /** @param {Match} state */
    draw(state) {
      panel ??=
        tab === "result" ? { value: result(game, outcome) } : awaited(PANELS[tab](game, params));
      // A host wants the downloads, so they go above the rows of all the players.
      const hosting =
        tab === "result" && state.round && state.host === me() && state.seats.size > 2;
      return [
        state.round && tabs(state, tab),
        hosting && downloads(state),
        h(
          "div.stack",
          { key: tab },
          whenHere(panel, (shown) => shown.draw()),
        ),
        state.round && !hosting && downloads(state),
      ];
    },
  };
}

/** @param {Match} state @param {string} current */
export function tabs(state, current) {
  const judged = finishedRounds(state).some((round) => round.ended?.secret !== undefined);
  const links = [
    ["result", "Result"],
    ["replay", "Replay"],
    judged && ["review", "Review"],
    judged && state.seats.size > 1 && ["class", "Everyone"],
    ["log", "Log"],
  ].map(
    (tab) =>
      tab &&
      h(
        "a",
        { href: `m/${state.code}#${tab[0]}`, "aria-current": tab[0] === current && "page" },
        tab[1],
      ),
  );
  return h("nav.tabs", { "aria-label": "This match" }, links);
}

/** @param {Match} state */
function downloads(state) {
  const { code } = state;
  // A spreadsheet reads a table by the locale's own decimal sign.
  const dialect = (1.5).toLocaleString().includes(",") ? "?decimal_comma=true" : "";
  /** @param {string} path @param {string} name @param {string} text */
  const link = (path, name, text) =>
    h(
      "a.button.quiet",
      { href: `api/matches/${code}/${path}`, download: `hotcold-${code}-${name}` },
      text,
    );
  const links = [
    state.seats.size > 1 && link(`standings.csv${dialect}`, "standings.csv", "Standings (CSV)"),
    link(`guesses.csv${dialect}`, "guesses.csv", "Guesses (CSV)"),
    link(`rounds.csv${dialect}`, "rounds.csv", "Round by round (CSV)"),
    link("events", "log.jsonl", "Log (JSON Lines)"),
  ];
  return h(
    "nav.row.footer",
    { "aria-label": "Downloads" },
    links,
    quiet("Embed", async () => (await passing()).offerEmbed(state)),
    state.host === me() &&
      state.seats.size > 2 &&
      h("a.button.quiet", { href: `m/${code}#projector`, target: "_blank" }, "Show on the wall"),
    sealed(state, connection.now()) &&
      h("p.note", `Until ${state.created.table ? "the race closes" : "midnight UTC"}, ${SEALED}`),
  );
}

/** @param {Game} game @param {DrawOutcome} outcome @returns {Part} */
function result(game, outcome) {
  const { seats, created, settings, round } = /** @type {Match} */ (game.state);
  const played = seats.has(me()) && round !== undefined;
  const profile = played && created.kind !== "ghost_race" ? myProfile(game.code) : {};
  const daily =
    played &&
    created.kind === "daily" &&
    awaited(
      load(import("../records/today.js"), "reports").then(({ today }) =>
        today(profile, created.sealed_until),
      ),
    );
  const summary = round && awaited(game.send("get_summary"));
  return {
    draw() {
      const state = /** @type {Match} */ (game.state);
      const last = finishedRounds(state).at(-1);
      const { headline, again, table, rounds } = outcome(state, last);
      const next = h("div.row.next", again, last && passOn(game, state));
      if (closedEarly(state)) return [headline, next];
      if (!last) {
        return [h("p.banner", `This match closed before anyone played. ${whyClosed(game)}`), next];
      }
      return [
        state.ended?.reason === "abandoned" &&
          h("p.banner", `This match was abandoned. ${whyClosed(game)}`),
        h(
          "div.columns.even",
          h("div.stack", headline, next, summary?.value && why(state, summary.value.summary, me())),
          table,
        ),
        daily ? whenHere(daily, (panel) => panel.draw()) : bests(profile.value, settings),
        keepingOffer(profile.value),
        rounds,
      ];
    },
  };
}

/** @param {Game} game */
function whyClosed({ events, state }) {
  if (state?.created.table?.own_pace) return "Its race closed, or the organiser ended it.";
  const idle = events.some(({ at }, index) => index > 0 && at - events[index - 1].at >= DAY_MS);
  return idle ? "A match closes after 24 hours with no move." : "";
}

/** The way to a rematch, or to a new game for one who may not ask for it.
 * @param {Game} game @param {string} label @param {() => unknown} ask */
export const againButton = ({ room }, label, ask) =>
  room?.you.can_rematch
    ? primary(label, ask, { focus: FOCUS_DELAY_MS })
    : h("a.button.primary", { href: "./" }, "Play a new game");

/** @param {Game} game @param {Match} state */
function passOn(game, state) {
  const tookPart = state.seats.has(me()) && !state.removed.has(me());
  const raceable = sealed(state, connection.now()) ? [] : finishedRounds(state).filter(hasGhost);
  return [
    tookPart && button("Share result", async () => (await passing()).share(state)),
    raceable.length > 0 &&
      button("Race this game", async () => (await passing()).offerGhost(game, raceable)),
  ];
}

/** The server makes a ghost of you, or of the round's best if you did not play. A hunt that was cut
 * short makes none. @param {Round} round */
function hasGhost({ ended, hunts }) {
  const best = ended?.results.find(({ guesses }) => guesses > 0);
  const hunt = hunts.get(me()) ?? hunts.get(best?.player ?? "");
  return ended?.secret !== undefined && hunt?.clues.length && hunt.status !== "playing";
}
