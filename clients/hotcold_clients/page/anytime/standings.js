// The board of a race that each plays when they like. The server sends only what you may see.

import { isolated, number } from "../match/words.js";
import { me } from "../net/session.js";
import { sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";

const WHEN = new Intl.DateTimeFormat("en-GB", {
  weekday: "long",
  day: "numeric",
  month: "long",
  hour: "2-digit",
  minute: "2-digit",
});

/** In this browser's time zone. @param {OwnPaceRow} race */
export const closing = ({ closed, closes_at }) =>
  `It ${closed ? "closed" : "closes"} on ${WHEN.format(closes_at)}.`;

/** @param {EntrantRow} row */
function standing({ status, finished }) {
  const ended = !finished && "unfinished";
  return { playing: "started", out: ended, left: "withdrew", removed: "removed" }[String(status)];
}

/**
 * @param {TournamentBoard} board
 * @param {{ cup?: Cup, watch?: (player: string) => void, tallest?: number }} options with `watch`,
 *   a name leads to that player's hunts. More rows than `tallest` are split between two tables.
 */
export function raceStandings(board, { cup, watch, tallest = Infinity }) {
  const accurate = board.standings.some(({ own }) => own?.accuracy !== undefined);
  const removes = cup && board.organiser === me() && !board.ended;
  /** @param {EntrantRow} row */
  const remove = async ({ player, name }) => {
    const cost = "They rank last, and cannot play this race or the next ones. Everyone sees this.";
    if (await sure(`Remove ${isolated(name)}?`, cost, "Remove")) {
      await cup?.send("remove_entrant", { player });
    }
  };
  const rows = board.standings.slice(0, 2 * tallest).map((row) => {
    const { player, own } = row;
    const mine = Boolean(cup) && player === me();
    const name = h("bdi.name", row.name);
    const who = h(
      "div.entrant",
      h("span.place", player === board.champion ? "🏆" : row.rank || ""),
      watch ? h("button.opens", { onclick: () => watch(player) }, name) : name,
      [mine && "you", row.bot && "bot", standing(row)].map((mark) => mark && h("span.mark", mark)),
      removes &&
        !mine &&
        row.status !== "removed" &&
        h(
          "button.quiet.remove",
          { onclick: () => remove(row), "aria-label": `Remove ${row.name}` },
          "✕",
        ),
    );
    return h(
      "tr",
      { key: player, "data-you": mine },
      h("th", { scope: "row" }, who),
      h("td", own && String(own.found)),
      h("td", own && h("b", number(own.guesses))),
      accurate && h("td", own?.accuracy !== undefined && `${own.accuracy}%`),
    );
  });
  const headings = ["Player", "Found", "Guesses", ...(accurate ? ["Accuracy"] : [])];
  const hidden = board.standings.length - rows.length;
  const split = rows.length > tallest;
  const height = split ? Math.ceil(rows.length / 2) : rows.length;
  /** @param {Child[]} some */
  const table = (some) =>
    h(
      "table",
      h("caption", "Standings"),
      h("thead", h("tr", ...headings.map((one) => h("th", { scope: "col" }, one)))),
      h("tbody", some),
    );
  return h(
    "div.ranking",
    { style: { "--rows": Math.min(rows.length, tallest) }, "data-split": split },
    height > 0 ? table(rows.slice(0, height)) : h("p.note", "Whoever finishes is listed here."),
    split && table(rows.slice(height)),
    hidden > 0 && h("p.note", `and ${hidden} more`),
  );
}
