// A result to paste into a chat, as the terminal client writes it. It holds no guess or
// direction, so it spoils nothing.

import { attempts } from "./modes.js";
import { closedEarly } from "./state.js";
import { counted, dayOf, guesses } from "./words.js";

const SQUARES = { boiling: "🟥", hot: "🟧", warm: "🟨", cool: "🟩", cold: "🟦", freezing: "🟪" };
const FOUND = "🎯";
const LONGEST_ROW = 20;

/** @type {Partial<Record<Kind, string>>} */
const KINDS = { daily: " daily", ghost_race: " ghost race" };

/** @param {Match} state @param {string} player */
export function shareText(state, player) {
  const { settings, created, ended, rounds } = state;
  const [low, high] = [settings.low, settings.high].map((end) => end.toLocaleString("en-US"));
  const game = `${settings.mode} ${low}${settings.low < 0 ? " to " : "–"}${high}`;
  const kind = settings.first_to ? " Rush" : ((created.kind && KINDS[created.kind]) ?? "");
  const day =
    created.kind === "daily" && created.sealed_until ? ` ${dayOf(created.sealed_until)}` : "";
  const table = closedEarly(state) ? [] : (ended?.standings ?? []);
  const place = placeWords(settings, table, player);
  const rows = rounds.flatMap((round) => {
    const hunt = round.hunts.get(player);
    return hunt && (round.ended || hunt.status !== "playing") ? row(settings, round, player) : [];
  });
  return [`hotcold${kind}${day} · ${game}${place}`, ...rows].join("\n");
}

/** The link that goes with a result. It leads to the replay, unless others may still hunt the same
 * number: then it leads to where they can play. @param {Match} state @param {string} server */
export function shareLink({ code, created: { kind, table, sealed_until } }, server) {
  if (table && sealed_until) return `${server}/t/${table.tournament}`;
  if (kind === "daily") return `${server}/#daily`;
  return kind === "ghost_race" ? `${server}/` : `${server}/m/${code}`;
}

/** @param {Settings} settings @param {Standing[]} table @param {string} player */
function placeWords({ format }, table, player) {
  const own = table.find((row) => row.player === player);
  const rivals = table.filter((row) => row !== own);
  if (!own || rivals.length === 0) return "";
  const place = ` · place ${own.rank} of ${table.length}`;
  if (format !== "sprint") return own.rounds_found ? place : "";
  if (rivals.length > 1) return ` · ${counted(own.rounds_won, "round")} won${place}`;
  return ` · ${own.rounds_won}–${rivals[0].rounds_won}${place}`;
}

/** @param {Settings} settings @param {Round} round @param {string} player */
function row(settings, round, player) {
  const hunt = /** @type {Hunt} */ (round.hunts.get(player));
  /** @type {Pick<Clue, "direction" | "temperature">[]} */
  const steps = [...hunt.clues, ...round.answers];
  const squares = steps.map(({ direction, temperature }) => {
    if (direction === "correct") return FOUND;
    return temperature ? SQUARES[temperature] : "⬜";
  });
  const found = hunt.status === "found" || squares.includes(FOUND);
  if (squares.length > LONGEST_ROW) {
    squares.splice(LONGEST_ROW / 2, squares.length - LONGEST_ROW, "…");
  }
  const limit = attempts(settings);
  let result = found ? guesses(steps.length) : "not found";
  if (limit) result = `${found ? steps.length : "X"}/${limit}`;
  const winners = settings.format === "sprint" ? (round.ended?.winners ?? []) : [];
  const inTheRace = hunt.status === "playing" || hunt.status === "found";
  if (winners.length > 0 && !winners.includes(player) && inTheRace) result = "beaten to it";
  return `${squares.join("")} ${result}`.trim();
}
