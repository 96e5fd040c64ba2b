import { modesWhere, modeTitle } from "../match/modes.js";
import { number } from "../match/words.js";
import { getJson } from "../net/links.js";
import { me } from "../net/session.js";
import { choices, table, whenHere } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { keptFresh } from "./bests.js";
import { standing } from "./rating.js";

/** @returns {View} */
export function open() {
  const query = { mode: "classic", period: "all", bots: "false", player: me() };
  /** @returns {() => Slot<Leaderboard>} */
  const ask = () => keptFresh(() => getJson(`api/leaderboard?${new URLSearchParams(query)}`));
  let board = ask();

  /** @param {string} legend @param {keyof typeof query} field @param {Record<string, string>} options */
  const filter = (legend, field, options) =>
    choices(legend, Object.entries(options), query[field], (value) => {
      query[field] = value;
      board = ask();
    });

  const modes = modesWhere((rules) => !rules.reverse);
  return {
    title: "Leaderboard · hotcold",
    kept: true,
    draw: () => {
      // Who you are comes over the socket, which may open after this screen.
      if (query.player !== me()) {
        query.player = me();
        board = ask();
      }
      return h(
        "div.narrow.stack",
        h("h1", "Leaderboard"),
        filter("Mode", "mode", Object.fromEntries(modes.map((mode) => [mode, modeTitle(mode)]))),
        h(
          "div.pair",
          filter("When", "period", { today: "Today", all: "All time" }),
          filter("Who", "bots", { false: "People", true: "Bots" }),
        ),
        whenHere(board(), leaders),
      );
    },
  };
}

/** @param {Leaderboard} board */
function leaders(board) {
  const rows = board.leaders.map(({ rank, player, name, rating, rounds }) => [
    [
      h("b.rank", rank),
      h("a.name", { href: `./#records=${player}` }, h("bdi", name)),
      (board.bots || player === me()) && [" ", h("small.mark", board.bots ? "bot" : "you")],
    ],
    rating.toFixed(2),
    number(rounds),
  ]);
  return [
    rows.length > 0
      ? table("Lower is better", ["Player", "Rating", "Rounds"], rows)
      : h("p", "Nobody is on this board yet."),
    board.own && h("p", h("b", "You: "), standing(board.own)),
    h("p.note", board.method),
  ];
}
