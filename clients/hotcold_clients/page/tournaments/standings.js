// The standings, and what opens from a name in them.

import { isolated } from "../match/words.js";
import { getJson } from "../net/links.js";
import { me } from "../net/session.js";
import { quiet, table } from "../ui/controls.js";
import { dialog, sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { notify } from "../ui/frame.js";
import { halves } from "./words.js";

const TROPHY = h("span", { role: "img", "aria-label": "Champion" }, "🏆");

/** @type {Partial<Record<EntrantStatus, string>>} */
const MARKS = { away: "away", left: "withdrew", removed: "removed", out: "out" };

/** @param {{ wins: number, draws: number, losses: number }} row */
const record = ({ wins, draws, losses }) => `${wins}–${draws}–${losses}`;

/**
 * @param {TournamentBoard} board
 * @param {object} [options]
 * @param {Cup} [options.cup] with it, each name opens that entrant's record
 * @param {number} [options.most]
 */
export function standings(board, { cup, most } = {}) {
  const { system } = board.settings;
  /** @type {[string, (row: EntrantRow) => Child][]} */
  const figures = [["W–D–L", record]];
  if (system === "ladder") {
    figures.push(["Rating", (row) => h("b", `${row.rating}${row.provisional ? "?" : ""}`)]);
  } else if (system !== "knockout") {
    figures.push(
      [system === "swiss" ? "Buchholz" : "Tiebreak", (row) => halves(row.tiebreak ?? 0)],
      ["Points", (row) => h("b", halves(row.points ?? 0))],
    );
  }
  const columns = board.started ? figures : [];
  const rows = board.standings.slice(0, most).map((row) =>
    h(
      "tr",
      { key: row.player, "data-you": Boolean(cup) && row.player === me() },
      h("th", { scope: "row" }, who(board, row, cup)),
      columns.map(([, cell]) => h("td", cell(row))),
    ),
  );
  const headings = ["Entrant", ...columns.map(([heading]) => heading)];
  const hidden = board.standings.length - rows.length;
  return h(
    "div.ranking",
    { style: { "--rows": rows.length } },
    h(
      "table",
      h("caption", board.started ? "Standings" : "Entered"),
      board.started &&
        h("thead", h("tr", ...headings.map((one) => h("th", { scope: "col" }, one)))),
      h("tbody", rows),
    ),
    rows.length === 0 && h("p.note", "Nobody has entered yet."),
    hidden > 0 && h("p.note", `and ${hidden} more`),
    board.standings.some((row) => row.provisional) &&
      h("p.note", "A rating with ? rests on only a few results. Members with none stand last."),
  );
}

/** @param {TournamentBoard} board @param {EntrantRow} row @param {Cup} [cup] */
function who(board, row, cup) {
  const marks = [
    cup && row.player === me() && "you",
    row.bot && "bot",
    row.points !== undefined && row.byes !== undefined && "bye",
    MARKS[row.status],
  ];
  const name = h("bdi.name", row.name);
  const rival = row.player !== me() && row.status !== "away";
  return h(
    "div.entrant",
    board.started && h("span.place", row.player === board.champion ? TROPHY : row.rank),
    cup ? h("button.opens", { onclick: () => showEntrant(cup, board, row) }, name) : name,
    marks.map((mark) => mark && h("span.mark", mark)),
    cup?.place?.can_challenge &&
      rival &&
      quiet("Challenge", () => cup.send("challenge", { player: row.player }), {
        "aria-label": `Challenge ${row.name}`,
      }),
  );
}

/** @param {Cup} cup @param {TournamentBoard} board @param {EntrantRow} row */
async function showEntrant(cup, board, { player, name, status }) {
  /** @type {Rivals | void} */
  const found = await getJson(`api/tournaments/${cup.code}/rivals/${player}`).catch((error) =>
    notify(error.message),
  );
  if (!found) return;
  /** @param {() => unknown} act @returns {Attributes["onclick"]} */
  const closing = (act) => (event) => {
    event.currentTarget.closest("dialog")?.close();
    return act();
  };
  const remove = async () => {
    const cost = "They lose any table that they are at, and cannot come back. Everyone sees this.";
    if (!(await sure(`Remove ${isolated(name)}?`, cost, "Remove"))) return;
    await cup.send("remove_entrant", { player });
  };
  const other = player !== me() && !board.ended && status !== "removed";
  const rows = found.rivals.map((rival) => [h("bdi", rival.name), record(rival)]);
  dialog(isolated(name), [
    rows.length > 0
      ? table("Record against each rival", ["Rival", "W–D–L"], rows)
      : h("p.note", "No results yet."),
    h(
      "div.row",
      other && board.organiser === me() && quiet("Remove from the tournament", closing(remove)),
    ),
  ]);
}
