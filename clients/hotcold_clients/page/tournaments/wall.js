// A tournament for the front of a room: the board, the live scores, and the closest table on the
// stage. It connects with no identity, so it shows no player's guesses, whoever opened it.

import { raceTitle } from "../anytime/screen.js";
import { raceStandings } from "../anytime/standings.js";
import { Game } from "../client/hotcold.js";
import { go } from "../net/links.js";
import { anonymous, me } from "../net/session.js";
import { mountStage } from "../stage/mount.js";
import { primary, quiet } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { keepTicking, redraw } from "../ui/frame.js";
import { loopbackWarning, qrCode } from "../ui/sharing.js";
import { connectionState, trouble, wordmark } from "../ui/shell.js";
import { Cup } from "./cup.js";
import { bracket, cards, inPlay } from "./pairings.js";
import { champion } from "./screen.js";
import { standings } from "./standings.js";
import { titleOf, tournamentLink, withEntrants } from "./words.js";

const DWELL_MS = 10_000;
const MOST_ROWS = 20;
const MOST_CARDS = 8;
const CARDS_BELOW_STAGE = 4;
const CARDS_BELOW_QR = 2;
const MOST_BRACKET_ROUNDS = 3;

/** @param {string} code @returns {View} */
export function open(code) {
  const cup = new Cup(anonymous(), code);
  /** @type {{ game: Game, since: number, stage?: StagePart } | undefined} */
  let featured;

  /** Whether the wall keeps to this race, and does not follow its run. */
  let stays = new URLSearchParams(location.hash.slice(1)).has("results");

  /** @param {OwnPaceRow} race */
  function followRun({ closed, next }) {
    if (stays || !closed || !next) return;
    stays = true;
    queueMicrotask(() => go(`t/${next}#projector`, { replace: true }));
  }

  function drop() {
    featured?.stage?.close();
    featured?.game.close();
    featured = undefined;
  }

  /** Moves to the closest table, but never in the middle of a round that the stage is playing.
   * @param {TournamentBoard} board */
  function feature({ closest }) {
    if (featured) {
      const { game, since, stage } = featured;
      const outshone = closest && closest !== game.code && Date.now() > since + DWELL_MS;
      const done = game.problem || (stage?.idle() && (game.state?.ended || outshone));
      keepTicking();
      if (!done || (closest === game.code && !game.problem)) return;
      drop();
    }
    if (!closest) return;
    const next = { game: new Game(anonymous(), closest), since: Date.now() };
    featured = next;
    next.game.ready.then(() => {
      if (featured === next) featured.stage = mountStage(next.game, { behind: true });
      redraw();
    });
  }

  /** @param {TournamentBoard} board */
  function middle(board) {
    if (!board.started) return gathering(board);
    const stage = featured?.stage?.draw();
    const playing = inPlay(board);
    const inviting = board.takes_entries && playing.length === 0;
    const main = stage || (board.champion ? champion(board) : inviting && wayIn(board));
    const withoutStage = board.champion ? 0 : inviting ? CARDS_BELOW_QR : MOST_CARDS;
    const room = stage ? CARDS_BELOW_STAGE : withoutStage;
    const decided = board.pairings.filter(({ how, matches }) => how && matches).reverse();
    const shown = (playing.length > 0 ? playing : decided).slice(0, room);
    const more = playing.length - room;
    const scores = shown.length > 0 && [
      cards(board, shown),
      more > 0 && h("p.note", `and ${more} more in play`),
    ];
    return h(
      "div.halves",
      {
        "data-crowned": Boolean(board.champion) && !stage,
        "data-class": Boolean(board.own_pace) && board.standings.length > MOST_ROWS,
      },
      (main || scores) && h("div", main, scores),
      h("div", overview(board)),
    );
  }

  return {
    title: "Tournament wall · hotcold",
    bare: "projector",
    awake: () => true,
    close() {
      drop();
      cup.close();
    },
    draw() {
      const { board, problem } = cup;
      if (problem) return trouble(problem).draw();
      if (!board) return h("p.note.loading", "Loading…");
      if (board.own_pace) followRun(board.own_pace);
      feature(board);
      const title = board.own_pace ? h("bdi", raceTitle(board)) : titleOf(board);
      const act = board.acts?.at(-1);
      const starts = board.organiser === me() && !board.started && !board.ended;
      return [
        h(
          "div.wall-top",
          h("h1", title, !board.champion && ` · ${board.headline}`),
          board.started &&
            (!board.ended || board.champion) &&
            h("div.beside", board.takes_entries ? "Enter at" : "Follow at", address(code)),
        ),
        h("div.wall-middle.tournament", middle(board)),
        h(
          "div.row.wall-foot",
          wordmark(),
          connectionState(),
          act && h("p.note.act", withEntrants(board, act.text)),
          starts && primary("Start", () => cup.send("start_tournament")),
          document.fullscreenEnabled &&
            !document.fullscreenElement &&
            quiet("Full screen", () => document.documentElement.requestFullscreen()),
        ),
      ];
    },
  };
}

/** A wall has room for a bracket's last rounds. Until those, it shows the latest results.
 * @param {TournamentBoard} board */
function overview(board) {
  if (board.own_pace) return raceStandings(board, { tallest: MOST_ROWS });
  if (board.settings.system !== "knockout") return standings(board, { most: MOST_ROWS });
  const from = Math.max(1, board.rounds.length - MOST_BRACKET_ROUNDS + 1);
  if (board.pairings.some(({ round, players }) => round >= from && players.length > 0)) {
    return bracket(board, { from });
  }
  const left = board.standings.filter(({ status }) => status === "waiting" || status === "playing");
  const decided = board.pairings.filter(({ how }) => how && how !== "bye");
  return [
    h("h2", `${left.length} are still in`),
    cards(board, decided.slice(-MOST_CARDS).reverse()),
  ];
}

/** @param {string} code */
const address = (code) =>
  h("p.address", { translate: "no" }, tournamentLink("").replace(/^http:\/\//, ""), h("b", code));

/** @param {TournamentBoard} board */
const wayIn = ({ tournament }) =>
  h(
    "div.way-in",
    qrCode(tournamentLink(tournament)),
    h("p", "Enter at"),
    address(tournament),
    loopbackWarning(),
  );

/** @param {TournamentBoard} board */
function gathering(board) {
  const count = board.standings.length;
  const columns = Math.max(1, Math.round(Math.sqrt(count * 0.35)));
  const style = { "--columns": columns, "--rows": Math.ceil(count / columns) || 1 };
  const tiles = board.standings.map(({ player, name, bot }) =>
    h("li.tile", { key: player, "data-heat": "plain" }, h("bdi", name, bot && " (bot)")),
  );
  return h(
    "div.gathering",
    board.takes_entries ? wayIn(board) : h("div"),
    h("div.crowd", h("ul.tiles", { style, "aria-label": "Entrants" }, tiles)),
  );
}
