// A tournament at its own link: the way in, your place in it, and the board.

import { raceScreen, raceTitle } from "../anytime/screen.js";
import { celebration } from "../board/results.js";
import { isolated } from "../match/words.js";
import { connection, me } from "../net/session.js";
import { button, primary, quiet } from "../ui/controls.js";
import { changeName, copyable, sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { loopbackWarning, qrCode } from "../ui/sharing.js";
import { trouble } from "../ui/shell.js";
import { follow, leave } from "./cup.js";
import { bracket, cards, inPlay, results } from "./pairings.js";
import { standings } from "./standings.js";
import { summons } from "./summons.js";
import { nameOf, terms, titleOf, tournamentLink, withEntrants } from "./words.js";

const ACTS_SHOWN = 3;

/** @param {string} code @returns {View} */
export function open(code) {
  const cup = follow(code);
  const call = summons(cup);
  /** @type {Part | undefined} */
  let race;
  return {
    get title() {
      if (cup.board?.own_pace) return `${raceTitle(cup.board)} · hotcold`;
      const name = cup.board ? titleOf(cup.board) : "Tournament";
      return `${cup.called ? "Your table is ready" : name} · hotcold`;
    },
    awake: () => !race && Boolean(cup.expecting),
    close() {
      race?.close?.();
      leave(cup);
    },
    draw() {
      const { board, place, problem } = cup;
      if (problem) return trouble(problem).draw();
      if (!board || !place) return h("p.note.loading", "Loading…");
      if (board.own_pace) {
        race ??= raceScreen(cup);
        return race.draw();
      }
      const knockout = board.settings.system === "knockout" && board.started;
      const playing = inPlay(board);
      return h(
        "div.stack.tournament",
        h("div.between", h("h1", titleOf(board)), !board.champion && h("p.note", board.headline)),
        board.champion && champion(board),
        call() || yourPart(cup, board, place),
        organising(cup, board),
        acts(board),
        knockout && bracket(board, { cup }),
        h(
          "div.columns",
          // Until the start, the organiser's job is to hand the link round.
          { "data-inviting": board.organiser === me() && !board.started },
          h(
            "div.stack",
            !knockout && playing.length > 0 && [h("h2", "In play"), cards(board, playing, cup)],
            standings(board, { cup }),
            !knockout && results(board, cup),
          ),
          !board.ended && h("div.stack", board.takes_entries && invitation(code), about(board)),
        ),
        footer(cup, board, place),
        board.champion === me() && celebration(1),
      );
    },
  };
}

/** @param {TournamentBoard} board */
export const champion = (board) =>
  h(
    "section.crowning",
    { "data-heat": "found" },
    h("span.trophy", { "aria-hidden": true }, "🏆"),
    h("h2", withEntrants(board, board.headline)),
  );

/** Opening the link never enters you: one press does.
 * @param {Cup} cup @param {TournamentBoard} board @param {TournamentPlace} place */
function yourPart(cup, board, place) {
  const enter = () => cup.send("enter");
  // The headline that names the champion is shown just above, so the note leaves it out.
  const words = board.champion ? place.note.replace(`${board.headline}. `, "") : place.note;
  const note = h("p", withEntrants(board, words));
  if (board.ended) return place.status && board.champion !== me() && h("div.banner", note);
  const renames = !board.settings.game.made_up_names;
  if (!place.status) {
    if (!board.takes_entries) return board.organiser !== me() && h("p.note", place.note);
    const name = h("span", "as ", h("bdi", h("b", connection.welcome?.name)));
    return h(
      "div.banner.offer",
      board.organiser === me()
        ? button("Play in it too", enter)
        : primary("Enter", enter, { focus: true }),
      renames &&
        h(
          "p.row",
          name,
          quiet("Change name", () => changeName()),
        ),
    );
  }
  const { status, table } = place;
  const closest = !table && board.closest;
  return [
    h(
      "div.banner",
      note,
      table && h("a.button.primary", { href: `m/${table.match}` }, "Back to your table"),
      (status === "away" || status === "left") && primary("I’m back", enter),
      place.challenging && button("Cancel", () => cup.send("cancel_challenge")),
      place.can_challenge &&
        !place.challenging &&
        primary("Play whoever is free", () => cup.send("challenge")),
      closest && h("a.button", { href: `m/${closest}` }, "Watch the closest table"),
      renames &&
        !board.started &&
        status === "waiting" &&
        quiet("Change name", () => changeName(enter)),
    ),
    place.can_challenge && challenges(cup, board),
  ];
}

/** Those who would play you now. @param {Cup} cup @param {TournamentBoard} board */
const challenges = (cup, board) =>
  board.challenges
    ?.filter(({ player, rival }) => player !== me() && (!rival || rival === me()))
    .map(({ player, rival }) => {
      const name = isolated(nameOf(board, player));
      return h(
        "div.banner",
        { key: player, "data-heat": rival && "warm" },
        h("p", rival ? `${name} challenges you.` : `${name} will play whoever is free.`),
        h(
          "div.row",
          button(rival ? "Accept" : "Play them", () => cup.send("challenge", { player })),
          rival && button("Decline", () => cup.send("cancel_challenge", { player })),
        ),
      );
    });

/** @param {Cup} cup @param {TournamentBoard} board */
const organising = (cup, board) =>
  board.organiser === me() &&
  !board.started &&
  !board.ended &&
  h(
    "div.row.next",
    primary(`Start with ${board.standings.length}`, () => cup.send("start_tournament")),
  );

/** What the organiser has done, newest first. @param {TournamentBoard} board */
function acts(board) {
  const items = (board.acts ?? [])
    .map(({ seq, text }) => h("li", { key: seq }, withEntrants(board, text)))
    .reverse();
  const earlier = items.splice(ACTS_SHOWN);
  return [
    items.length > 0 && h("ul.note", items),
    earlier.length > 0 &&
      h("details", h("summary", "Earlier acts of the organiser"), h("ul.note", earlier)),
  ];
}

/** @param {string} code */
const invitation = (code) =>
  h(
    "section.card.stack.invite",
    h("h2", "Invite others"),
    loopbackWarning(),
    copyable("Link", tournamentLink(code), "Copy link"),
    qrCode(tournamentLink(code)),
    h("p.code", h("span.unseen", "Tournament code: "), h("bdi", code)),
  );

/** @param {TournamentBoard} board */
const about = (board) =>
  h(
    "ul.sentences.note",
    terms(board).map((sentence) => h("li", sentence)),
  );

/** @param {Cup} cup @param {TournamentBoard} board @param {TournamentPlace} place */
function footer(cup, board, place) {
  const { code } = cup;
  const withdraw = async () => {
    const cost =
      board.settings.system === "ladder"
        ? "You leave the standings, and keep your rating for when you return."
        : "Any table that comes up for you is lost, until you return.";
    if (!board.started || (await sure("Withdraw?", cost, "Withdraw"))) await cup.send("withdraw");
  };
  const end = async () => {
    const cost = "Tables in play are stopped, and the standings are final. This cannot be undone.";
    if (await sure("End the tournament now?", cost, "End it")) await cup.send("end_tournament");
  };
  // A spreadsheet reads a table by the locale's own decimal sign.
  const dialect = (1.5).toLocaleString().includes(",") ? "?decimal_comma=true" : "";
  const downloads = [
    [`standings.csv${dialect}`, "standings.csv", "Standings (CSV)"],
    [`results.csv${dialect}`, "results.csv", "Results (CSV)"],
    ["events", "log.jsonl", "Log"],
  ].map(([path, name, text]) => {
    const link = { href: `api/tournaments/${code}/${path}`, download: `hotcold-${code}-${name}` };
    return h("a.button.quiet", link, text);
  });
  const inside = place.status === "waiting" || place.status === "playing";
  return h(
    "div.row.footer",
    h("a.button.quiet", { href: `t/${code}#projector`, target: "_blank" }, "Show on the wall"),
    board.started && downloads,
    !board.ended && inside && quiet("Withdraw", withdraw),
    !board.ended && board.organiser === me() && quiet("End the tournament", end),
  );
}
