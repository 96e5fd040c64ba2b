// Who meets whom: as a card, in a bracket, among the tables in play, or in a list of results.

import { guesses, isolated, minutes } from "../match/words.js";
import { me } from "../net/session.js";
import { secondsUntil } from "../ui/clock.js";
import { quiet } from "../ui/controls.js";
import { dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { HOW, nameOf } from "./words.js";

/** @param {TournamentBoard} board @param {PairingRow} pairing */
const tableOf = (board, { matches }) => board.tables.find(({ match }) => match === matches?.at(-1));

/** With `cup`, it knows whose screen it is on, and the organiser can rule on it.
 * @param {TournamentBoard} board @param {PairingRow} pairing @param {Cup} [cup] */
function card(board, pairing, cup) {
  const { players, matches = [], winner, changes } = pairing;
  const table = tableOf(board, pairing);
  const score = table?.score ?? pairing.score;
  const sides = players.map((player, side) =>
    h(
      "span.contender",
      { "data-won": player === winner, "data-you": Boolean(cup) && player === me() },
      h("bdi", nameOf(board, player)),
      changes && h("small", `${changes[side] < 0 ? "−" : "+"}${Math.abs(changes[side])}`),
      score?.guesses && h("small", guesses(score.guesses[side])),
      score && h("b", score.rounds[side]),
      player === winner && h("span.unseen", " (won)"),
    ),
  );
  const code = matches.at(-1);
  const ruling = cup && pairing.disputable && board.organiser === me();
  const said = caption(board, pairing, table);
  const earlier = matches
    .slice(0, -1)
    .map((match, index) => h("a", { href: `m/${match}` }, `Table ${index + 1}`));
  return h(
    "li.pairing",
    { key: `${pairing.round} ${players} ${matches[0]}`, "data-live": Boolean(table) },
    code ? h("a.sides", { href: `m/${code}` }, sides) : h("div.sides", sides),
    (said || ruling || earlier.length > 0) &&
      h(
        "div.about",
        { "data-plain": said === "Live" },
        h("span", said),
        earlier,
        ruling && quiet("Rule on it", () => rule(cup, board, pairing)),
      ),
  );
}

/** @param {TournamentBoard} board @param {PairingRow} pairing @param {TableRow} [table] */
function caption(board, { players, how, winner, unrated }, table) {
  if (table?.closes_at) {
    const { missing = [] } = table;
    const whom = missing.length > 1 ? "both" : missing[0] && isolated(nameOf(board, missing[0]));
    return `Waiting${whom ? ` for ${whom}` : ""}, ${minutes(secondsUntil(table.closes_at))}`;
  }
  if (table) return "Live";
  if (how === "bye") return players.length > 0 ? "Bye" : "Nobody came through";
  if (!how) return "";
  if (unrated) return "Not played out, so not rated";
  const drawn = how === "played" || how === "award";
  return [winner ? HOW[how] && "Won" : drawn ? "Drawn" : "Both lost", HOW[how]].join(" ").trim();
}

/** @param {Cup} cup @param {TournamentBoard} board @param {PairingRow} pairing */
function rule(cup, board, { players, matches }) {
  const table = matches?.at(-1);
  /** @type {[string, Child][]} */
  const rulings = players.map((one) => [one, ["Award it to ", h("bdi", nameOf(board, one))]]);
  if (board.settings.system !== "knockout") rulings.push(["draw", "Make it a draw"]);
  rulings.push(["replay", "Have it played again"]);
  const options = rulings.map(([value, label]) =>
    h(
      "label.toggle",
      h("input", { type: "radio", name: "ruling", value, required: true }),
      h("span", label),
    ),
  );
  const effect = board.ended
    ? "The final standings, and the champion, may change."
    : "A table in play is stopped.";
  const note = h("p.note", `${effect} Everyone sees the ruling.`);
  return dialog("Rule on this table", [options, note], "Rule", (form) => {
    const ruling = form.get("ruling");
    if (ruling === "replay") return cup.send("replay_table", { table });
    return cup.send("award_table", { table, winner: ruling === "draw" ? undefined : ruling });
  });
}

/** @param {TournamentBoard} board @param {PairingRow[]} pairings @param {Cup} [cup] */
export const cards = (board, pairings, cup) =>
  h(
    "ul.pairings",
    pairings.map((pairing) => card(board, pairing, cup)),
  );

/** The pairings that are at a table now. @param {TournamentBoard} board */
export const inPlay = (board) => board.pairings.filter((pairing) => tableOf(board, pairing));

/** @param {TournamentBoard} board @param {{ cup?: Cup, from?: number }} [options] */
export function bracket(board, { cup, from = 1 } = {}) {
  const placed = new Map(board.pairings.map((one) => [`${one.round} ${one.slot}`, one]));
  const columns = board.rounds.slice(from - 1).map((title, index) => {
    const round = from + index;
    const slots = Array.from({ length: 2 ** (board.rounds.length - round) }, (_, slot) => {
      const pairing = placed.get(`${round} ${slot}`);
      if (pairing) return card(board, pairing, cup);
      const through = [0, 1].map((side) => placed.get(`${round - 1} ${2 * slot + side}`)?.winner);
      const sides = through.map((one) =>
        h("span.contender", one ? h("bdi", nameOf(board, one)) : "…"),
      );
      return h("li.pairing", { key: slot, "data-open": true }, h("div.sides", sides));
    });
    return h("section", { key: round }, h("h3", title), h("ul", slots));
  });
  return h("div.bracket", { role: "group", "aria-label": "Bracket", tabindex: 0 }, columns);
}

/** What is decided or still to come, by round. Only the newest results are unfolded.
 * @param {TournamentBoard} board @param {Cup} cup */
export function results(board, cup) {
  const rest = board.pairings.filter((pairing) => !tableOf(board, pairing));
  if (board.rounds.length === 0) {
    const latest = rest.filter(({ how }) => how).reverse();
    return latest.length > 0 && [h("h2", "Latest results"), cards(board, latest, cup)];
  }
  const newest = Math.max(0, ...rest.filter(({ how }) => how).map(({ round }) => round));
  const rounds = board.rounds.map((title, index) => {
    const own = rest.filter(({ round }) => round === index + 1);
    const attributes = { key: index, open: index + 1 === newest };
    const heading = h("summary", h("b", title));
    return own.length > 0 && h("details", attributes, heading, cards(board, own, cup));
  });
  return rest.length > 0 && [h("h2", "Rounds"), rounds];
}
