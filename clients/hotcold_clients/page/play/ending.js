// A match that is over: its result, what to do next, and the tabs that look back at it.

import { foldedRound, paths, reveal, standingsTable, stoppedNotes } from "../board/results.js";
import { closedEarly, finishedRounds, sealed } from "../match/state.js";
import { counted, wayToRematch, whoWins } from "../match/words.js";
import { matchLink } from "../net/links.js";
import { connection, enter, me } from "../net/session.js";
import { bests, keepingOffer, myProfile } from "../records/bests.js";
import { why } from "../review/summary.js";
import { button, primary, whenHere } from "../ui/controls.js";
import { copyable, dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { awaited } from "../ui/frame.js";
import { load } from "../ui/loading.js";

/** Long enough that an Enter meant for a guess does not start the next match. */
const FOCUS_DELAY_MS = 900;
const MOST_UNFOLDED = 4;
const DAY_MS = 24 * 60 * 60 * 1000;

const SEALED = "Until midnight UTC, downloads leave out the number and the guesses.";

/** @type {Record<string, (game: Game) => Promise<Part>>} */
const PANELS = {
  replay: async (game) =>
    (await load(import("../review/replay.js"), "reports", "race", "stage")).replay(
      () => game.events,
      game,
    ),
  review: async (game) => (await load(import("../review/review.js"), "reports")).review(game),
  class: async (game) => (await load(import("../review/classwork.js"), "reports")).classwork(game),
};

/** @param {Game} game @param {URLSearchParams} params */
export function ending(game, params) {
  const first = /** @type {Match} */ (game.state);
  // Somebody who comes to a finished match from outside came to see it played.
  const outsider = first.ended && first.round && !first.seats.has(me()) && first.host !== me();
  const asked = ["result", ...Object.keys(PANELS)].find((name) => params.has(name));
  const tab = asked ?? (outsider ? "replay" : "result");
  /** @type {{ value?: Part, problem?: string } | undefined} */
  let panel;
  return {
    studying: () => tab !== "result",
    close: () => panel?.value?.close?.(),
    /** @param {Match} state */
    draw(state) {
      panel ??= tab === "result" ? { value: result(game) } : awaited(PANELS[tab](game));
      // A host came for the downloads, and they would lie below every player's row.
      const hosting = state.round && state.host === me() && state.seats.size > 2;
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
function tabs(state, current) {
  const judged = finishedRounds(state).some((round) => round.ended?.secret !== undefined);
  const links = [
    ["result", "Result"],
    ["replay", "Replay"],
    judged && ["review", "Review"],
    judged && state.seats.size > 1 && ["class", "Everyone"],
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
  const links = [
    [`guesses.csv${dialect}`, "guesses.csv", "Guesses (CSV)"],
    [`rounds.csv${dialect}`, "rounds.csv", "Round by round (CSV)"],
    ["events", "log.jsonl", "Log"],
  ].map(([path, name, text]) =>
    h(
      "a.button.quiet",
      { href: `api/matches/${code}/${path}`, download: `hotcold-${code}-${name}` },
      text,
    ),
  );
  return h(
    "nav.row.footer",
    { "aria-label": "Downloads" },
    links,
    state.host === me() &&
      state.seats.size > 2 &&
      h("a.button.quiet", { href: `m/${code}#projector`, target: "_blank" }, "Show on the wall"),
    sealed(state, connection.now()) && h("p.note", SEALED),
  );
}

/** @param {Game} game @returns {Part} */
function result(game) {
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
      const rounds = finishedRounds(state);
      const last = rounds.at(-1);
      const series = settings.rounds > 1;
      const table = (series || state.seats.size > 1) && standingsTable(state, me());
      if (closedEarly(state)) {
        return [h("p.banner", "This table closed early."), next(game, state)];
      }
      if (!last)
        return [
          h("p.banner", `This match closed before anyone played. ${whyClosed(game)}`),
          next(game, state),
        ];
      const top = series ? champion(state) : reveal(state, last, me());
      return [
        state.ended?.reason === "abandoned" &&
          h("p.banner", `This match was abandoned. ${whyClosed(game)}`),
        h(
          "div.columns.even",
          h(
            "div.stack",
            top,
            next(game, state),
            summary?.value && why(state, summary.value.summary, me()),
          ),
          table,
        ),
        daily ? whenHere(daily, (panel) => panel.draw()) : bests(profile.value, settings),
        keepingOffer(profile.value),
        series
          ? rounds
              .map((other) =>
                foldedRound(
                  state,
                  other,
                  me(),
                  other === last && state.seats.size <= MOST_UNFOLDED,
                ),
              )
              .reverse()
          : paths(state, last, me()),
      ];
    },
  };
}

/** @param {Game} game */
function whyClosed({ events }) {
  const idle = events.some(({ at }, index) => index > 0 && at - events[index - 1].at >= DAY_MS);
  return idle ? "A match closes after 24 hours with no move." : "";
}

/** @param {Match} state */
function champion(state) {
  const winners = state.ended?.winners ?? [];
  const found = state.ended?.standings[0]?.rounds_found;
  const rounds = finishedRounds(state);
  const scores = state.ended?.standings.map((row) => row.rounds_won) ?? [];
  const lost = winners.length === 0 || (state.seats.has(me()) && !winners.includes(me()));
  return h(
    "section.reveal",
    { "data-heat": lost ? "freezing" : "found" },
    h(
      "p",
      state.settings.first_to && scores.length > 1
        ? `${scores[0]} to ${scores[1]}`
        : `After ${counted(rounds.length, "round")}`,
    ),
    h("h2.champion", state.settings.seats > 1 ? whoWins(state, winners, me()) : `${found} found`),
    stoppedNotes(state, rounds[rounds.length - 1]),
  );
}

/** @param {Match} state */
const tookPart = (state) => state.seats.has(me()) && !state.removed.has(me());

/** @param {Game} game @param {Match} state */
function next(game, state) {
  const { room, code } = game;
  const again = state.round?.ended?.outcome === "no_number_fits" ? "Start over" : "Play again";
  const opened = room && room.current !== code && room.phase !== "over";
  const rematch = opened ? wayToRematch(room) : "Rematch";
  const ask = () => enter({ type: "rematch", match: code });
  const raceable = sealed(state, connection.now()) ? [] : finishedRounds(state).filter(hasGhost);
  return h(
    "div.row.next",
    room?.you.can_rematch
      ? primary(state.settings.seats > 1 ? rematch : again, ask, { focus: FOCUS_DELAY_MS })
      : state.created.table
        ? h("a.button.primary", { href: `t/${state.created.table.tournament}` }, "To the standings")
        : h("a.button.primary", { href: "./" }, "Play a new game"),
    tookPart(state) && state.round?.ended && button("Share result", () => share(state)),
    raceable.length > 0 && button("Race this game", () => offerGhost(game, raceable)),
    opened &&
      room.you.can_rematch &&
      state.settings.seats > 1 &&
      h("p.note", room.phase === "lobby" ? "A rematch is open." : "A rematch is being played."),
  );
}

/** The server makes a ghost of you, or of the round's best if you did not play.
 * @param {Round} round */
function hasGhost({ ended, hunts }) {
  const mine = hunts.get(me());
  const candidates = mine ? [mine] : [...hunts.values()];
  return ended?.secret !== undefined && candidates.some(({ clues }) => clues.length > 0);
}

/** @param {Match} state */
async function share(state) {
  const { shareText } = await load(import("../match/share.js"));
  dialog("Share your result", [
    copyable("Result", shareText(state, me()), "Copy"),
    h("p.note", "It shows how hot you were, and gives no number away."),
  ]);
}

/** @param {Game} game @param {Round[]} rounds */
async function offerGhost(game, rounds) {
  let round = rounds[0].number;
  if (rounds.length > 1) {
    const options = rounds.map(({ number }) => h("option", { value: number }, `Round ${number}`));
    const field = h("label.field", "Round", h("select", { name: "round" }, options));
    const form = await dialog("Which round should they race?", field, "Make the link");
    if (!form) return;
    round = Number(form.get("round"));
  }
  const { loopbackWarning } = await load(import("../ui/sharing.js"));
  const { match } = await game.send("offer_ghost", { round });
  dialog("Race this game", [
    h("p", "Whoever opens this link hunts the same number, against these guesses at this pace."),
    copyable("Ghost link", matchLink(match), "Copy link"),
    h("p.note", "The link gives nothing away. A ghost race counts for no leaderboard."),
    loopbackWarning(),
  ]);
}
