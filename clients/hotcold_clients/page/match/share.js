// A result to paste into a chat, as the terminal client writes it. It holds no guess, direction
// or code, so it spoils nothing.

import { attempts } from "./modes.js";
import { closedEarly } from "./state.js";
import { dayOf, guesses } from "./words.js";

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
  const kind = (created.kind && KINDS[created.kind]) ?? "";
  const day = created.sealed_until ? ` ${dayOf(created.sealed_until)}` : "";
  const table = closedEarly(state) ? [] : (ended?.standings ?? []);
  const standing = table.find((row) => row.player === player);
  const placed = table.length > 1 && standing?.rounds_found;
  const place = placed ? ` · place ${standing.rank} of ${table.length}` : "";
  const rows = rounds.flatMap((round) => {
    const hunt = round.hunts.get(player);
    return hunt && (round.ended || hunt.status !== "playing") ? row(settings, round, hunt) : [];
  });
  return [`hotcold${kind}${day} · ${game}${place}`, ...rows].join("\n");
}

/** @param {Settings} settings @param {Round} round @param {Hunt} hunt */
function row(settings, round, hunt) {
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
  return `${squares.join("")} ${result}`.trim();
}
