// A tournament in words.

import { boardName, counted, isolated } from "../match/words.js";
import { ROOT } from "../net/links.js";

/** @type {Record<TournamentSystem, { title: string, about: string }>} */
export const SYSTEMS = {
  knockout: {
    title: "Knockout",
    about: "A bracket for 2 to 128. Lose once and you are out. A tie is played off.",
  },
  swiss: {
    title: "Swiss",
    about: "For 4 to 128. Everyone plays every round, against somebody on a like score.",
  },
  round_robin: { title: "Round robin", about: "For 2 to 16. Everyone meets everyone." },
  ladder: {
    title: "Ladder",
    about: "For up to 500, and open for months. Members challenge each other, and are rated.",
  },
  own_pace: { title: "Play any time", about: "Everyone plays the same numbers, when they like." },
};

/** @type {Record<string, string>} */
export const HOW = {
  forfeit: "by forfeit",
  walkover: "by walkover",
  lot: "by lot",
  award: "by the organiser’s ruling",
};

/** @param {TournamentBoard} board */
export const titleOf = ({ name, settings }) =>
  name ? isolated(name) : SYSTEMS[settings.system].title;

/** @param {string} code */
export const tournamentLink = (code) => `${ROOT}t/${code}`;

/** @type {WeakMap<TournamentBoard, Map<string, EntrantRow>>} */
const rowsOf = new WeakMap();

/** @param {TournamentBoard} board @param {string | undefined} player */
export function entrant(board, player) {
  if (!rowsOf.has(board)) rowsOf.set(board, new Map(board.standings.map((r) => [r.player, r])));
  return rowsOf.get(board)?.get(player ?? "");
}

/** @param {TournamentBoard} board @param {string | undefined} player */
export const nameOf = (board, player) => entrant(board, player)?.name ?? "A former member";

/** A sentence of the server's, with its names marked as names.
 * @param {TournamentBoard} board @param {string} sentence */
export function withEntrants(board, sentence) {
  const names = board.standings
    .map(({ name }) => name)
    .filter((name) => sentence.includes(name))
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (names.length === 0) return sentence;
  const whole = new RegExp(`(^|\\s)(${names.join("|")})(?=$|[\\s.,!])`, "g");
  return sentence.replace(whole, (_, before, name) => before + isolated(name));
}

/** Points as a tournament writes them: 0, ½, 1, 1½. @param {number} points */
export const halves = (points) => (points % 1 ? `${Math.floor(points) || ""}½` : String(points));

/** @param {TournamentBoard} board */
export function terms({ settings, standings }) {
  const bots = standings.length > 0 && standings.every(({ bot }) => bot);
  const game = bots ? settings.bot_game : settings.game;
  const length = game.first_to
    ? `a Rush, first to ${game.first_to}`
    : `a ${game.format} of ${counted(game.rounds, "round")}`;
  const wait = counted(settings.wait_seconds, "second");
  return [
    SYSTEMS[settings.system].about,
    `Each table is ${length}, in ${boardName(game)}.`,
    settings.system === "ladder"
      ? `A table waits ${wait} for its players. Whoever walks out of a game loses it.`
      : `Whoever is not at their table within ${wait} loses it.`,
  ];
}

/** What came of a table that has ended, if the board knows.
 * @param {TournamentBoard} board @param {PairingRow | undefined} pairing @param {string} code */
export function fate(board, pairing, code) {
  if (!pairing) {
    // A pairing leaves a knockout's board only after a ruling, and a ladder's when it is old.
    const remade = board.settings.system === "knockout";
    return remade ? "The organiser ruled on an earlier table, so this one does not count." : "";
  }
  if (pairing.replayed?.includes(code)) return "This table was set aside, and does not count.";
  if (pairing.matches?.at(-1) !== code) return "This table was drawn, and went to a play-off.";
  if (pairing.unrated) return "This table was not played out, so it is not rated.";
  if (pairing.how) return outcome(board, pairing);
  return board.ended ? "The tournament ended before this pairing was decided." : "";
}

/** @param {TournamentBoard} board @param {PairingRow} pairing */
function outcome(board, { players, winner, how = "played" }) {
  const [first, second] = winner === players[1] ? [...players].reverse() : players;
  const [one, other] = [first, second].map((player) => isolated(nameOf(board, player)));
  const means = HOW[how] ? ` ${HOW[how]}` : "";
  if (how === "bye") return `${one} has a bye.`;
  if (winner) return `${one} beat ${other}${means}.`;
  return `${one} and ${other} ${how === "played" || how === "award" ? "drew" : "both lost"}${means}.`;
}
