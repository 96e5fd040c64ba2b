// A race that each plays when they like, at its own link: the way in, the board, and its run.

import { celebration } from "../board/results.js";
import { boardName, counted, number } from "../match/words.js";
import { go, ROOT } from "../net/links.js";
import { connection, me } from "../net/session.js";
import { ANY_TIME } from "../room/anytime.js";
import { turnButton } from "../start/turns.js";
import { button, primary, quiet } from "../ui/controls.js";
import { changeName, copyable, sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { redraw } from "../ui/frame.js";
import { loopbackWarning, qrCode } from "../ui/sharing.js";
import { hunts } from "./hunts.js";
import { download, progress } from "./progress.js";
import { closing, raceStandings } from "./standings.js";

/** @param {TournamentBoard} board */
export function raceTitle({ name, own_pace: race }) {
  return `${name ?? ANY_TIME}${race && race.number > 1 ? `, race ${race.number}` : ""}`;
}

/** Call it once the race has its board. @param {Cup} cup @returns {Part} */
export function raceScreen(cup) {
  const first = cup.board?.own_pace;
  // An old link leads on to the race that is open. A link to this one's results says so.
  if (first?.closed && first.next && location.hash !== "#results") {
    queueMicrotask(() => go(`t/${first.next}`, { replace: true }));
  }
  const run = progress(cup);
  /** @type {Hunts | undefined} */
  let watched;
  let sitting = false;

  /** @param {number} round @param {string} [player] */
  function watch(round, player) {
    watched?.close();
    watched = hunts(cup, round, player);
    redraw();
  }

  async function play() {
    await cup.send("enter");
    sitting = true;
    redraw();
  }

  /** @param {TournamentBoard} board @param {OwnPaceRow} race @param {TournamentPlace} place */
  function yourPart(board, race, { status, table, note, played }) {
    const mayEnter = board.takes_entries && !(race.seen && board.organiser === me());
    const name = h("span", "You are ", h("bdi", h("b", connection.welcome?.name)));
    const naming = !board.settings.game.made_up_names;
    return h(
      "div.banner.offer",
      { "data-heat": board.champion === me() && "found" },
      (status || !mayEnter) && h("p", note),
      !status && mayEnter && primary("Play", play, { focus: true }),
      status === "left" && !race.closed && primary("I’m back", play),
      table && h("a.button.primary", { href: `m/${table.match}` }, "Go on playing"),
      played && h("a.button", { href: `m/${played}#review` }, "Review your guesses"),
      h(
        "p.row",
        name,
        naming && quiet("Change name", () => changeName()),
        turnButton(board.organiser),
      ),
    );
  }

  /** @param {TournamentBoard} board @param {OwnPaceRow} race */
  function numbers(board, race) {
    const rounds = Array.from({ length: board.settings.game.rounds }, (_, index) => index + 1);
    /** @param {number} round */
    const choice = (round) =>
      button(
        race.secrets ? `${round}: ${number(race.secrets[round - 1])}` : `Number ${round}`,
        () => watch(round),
        { "aria-pressed": String(watched?.round === round) },
      );
    return [h("h2", "Watch the hunts, side by side"), h("div.row", rounds.map(choice))];
  }

  return {
    close: () => watched?.close(),
    draw() {
      const [board, place] = /** @type {[TournamentBoard, TournamentPlace]} */ ([
        cup.board,
        cup.place,
      ]);
      const race = /** @type {OwnPaceRow} */ (board.own_pace);
      if (sitting && place.table) {
        sitting = false;
        queueMicrotask(() => go(`m/${place.table?.match}`));
      }
      // Only a player's table knows how far they are, and the server says so of a later number.
      const mayWatch = Boolean(place.status || race.secrets);
      const organising = board.organiser === me();
      const game = board.settings.game;
      const playsHere = !race.closed && (!place.status || place.status === "left" || place.table);
      const onward = playsHere ? "a.button" : "a.button.primary";
      return h(
        "div.stack.tournament",
        h("div.between", h("h1", h("bdi", raceTitle(board))), h("p.note", board.headline)),
        h(
          "p",
          `${counted(game.rounds, "number")} in ${boardName(game)}, the same for everyone. `,
          `Find the most, in the fewest guesses. ${closing(race)}`,
        ),
        yourPart(board, race, place),
        race.next && h("div.row", h(onward, { href: `t/${race.next}` }, "To the next race")),
        board.acts?.slice(-3).map(({ seq, text }) => h("p.note", { key: seq }, text)),
        mayWatch && numbers(board, race),
        watched?.draw(),
        h(
          "div.columns",
          { "data-inviting": organising && race.entered < 2 },
          h(
            "div.stack",
            raceStandings(board, {
              cup,
              watch: mayWatch ? (player) => watch(watched?.round ?? 1, player) : undefined,
            }),
            organising && run.draw(),
          ),
          board.takes_entries && invitation(cup.code),
        ),
        organising && organiserActs(cup, board, race, place),
        footer(board, race),
        board.champion === me() && celebration(1),
      );
    },
  };
}

/** @param {string} code */
const invitation = (code) =>
  h(
    "section.card.stack.invite",
    h("h2", "Invite others"),
    loopbackWarning(),
    copyable("Link", `${ROOT}t/${code}`, "Copy link"),
    qrCode(`${ROOT}t/${code}`),
    h("p.code", h("span.unseen", "Code: "), h("bdi", code)),
  );

/** @param {Cup} cup @param {TournamentBoard} board @param {OwnPaceRow} race
 * @param {TournamentPlace} place */
function organiserActs(cup, board, race, place) {
  const again = async () => go(`t/${(await cup.send("race_again")).tournament}`);
  const see = async () => {
    const cost = place.table
      ? "Your own game ends where it is. Everyone is told."
      : "You cannot play this race after that. Everyone is told.";
    if (await sure("See the numbers?", cost, "See them")) await cup.send("see_numbers");
  };
  const close = async () => {
    const cost = "Nobody can guess any more, and the numbers are shown. This cannot be undone.";
    if (await sure("Close it now?", cost, "Close it")) await cup.send("end_tournament");
  };
  const anyFinished = board.standings.some((row) => row.finished);
  const done = board.standings.some((row) => row.player === me() && row.finished);
  return h(
    "div.row",
    !race.next && (anyFinished || race.closed) && button("Again, with new numbers", again),
    !race.closed && !race.seen && !done && quiet("See the numbers", see),
    !race.closed && quiet("Close it now", close),
  );
}

/** @param {TournamentBoard} board @param {OwnPaceRow} race */
function footer({ tournament: code, organiser }, { previous, closed, next }) {
  /** @param {string} path @param {string} name @param {string} text */
  const link = (path, name, text) =>
    h(
      "a.button.quiet",
      { href: `api/tournaments/${code}/${path}`, download: `hotcold-${code}-${name}` },
      text,
    );
  const wall = `t/${code}#projector${closed && next ? "&results" : ""}`;
  return h(
    "div.row.footer",
    previous && h("a.button.quiet", { href: `t/${previous}#results` }, "The race before"),
    h("a.button.quiet", { href: wall, target: "_blank" }, "Show on the wall"),
    organiser === me()
      ? quiet("Standings (CSV)", () => download(code, "standings.csv"))
      : link("standings.csv", "standings.csv", "Standings (CSV)"),
    link("events", "log.jsonl", "Log"),
  );
}
