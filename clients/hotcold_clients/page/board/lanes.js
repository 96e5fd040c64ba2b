// The rivals' lanes: as much of each hunt as this viewer was sent. In a crowd, only the best few.

import { guesses, number } from "../match/words.js";
import { h } from "../ui/dom.js";
import { chips, dots, numberLine } from "./clues.js";
import { playerName } from "./results.js";
import { signal } from "./score.js";

/** In a long hunt, a lane keeps to its latest clues. */
const MOST_CHIPS = 12;
const MOST_RIVALS = 5;

/** @param {Hunt} hunt */
export function progressWords({ status, clues, left }) {
  if (status === "found") return `✓ Found in ${number(clues.length)}`;
  if (status === "resigned") return left ? "Left" : "Gave up";
  return status === "out" ? "Out" : guesses(clues.length);
}

/** @param {Match} state @param {Round} round @param {string} except the viewer
 * @param {(player: string) => boolean | undefined} offline */
export function lanes(state, round, except, offline) {
  const hunts = [...round.hunts].filter(([player]) => player !== except);
  const finders = hunts.filter(([, hunt]) => hunt.status === "found");
  const crowded = hunts.length > MOST_RIVALS;
  const best = () => finders.sort(([, a], [, b]) => a.clues.length - b.clues.length);
  const shown = crowded ? [...new Set([...best(), ...hunts])].slice(0, MOST_RIVALS - 1) : hunts;
  const items = shown.map(([player, hunt]) => {
    const told = hunt.clues.some((clue) => clue.temperature || clue.value !== undefined);
    return h(
      "li.lane",
      { key: player, "data-status": hunt.status },
      h(
        "p.between",
        h(
          "span",
          playerName(state, player),
          " ",
          offline(player) && !state.away.has(player)
            ? h("small.mark", "offline")
            : signal(state, player),
        ),
        h("span.progress", progressWords(hunt)),
      ),
      dots(state.settings, hunt),
      hunt.clues.some((clue) => clue.possible) &&
        numberLine(state.settings, hunt.possible, hunt.clues),
      told && chips(hunt.clues.slice(-MOST_CHIPS), "Guesses"),
    );
  });
  const found = finders.length > 0 ? ` ${finders.length} found it.` : "";
  const all =
    crowded && h("li.note", `${shown.length} of your ${hunts.length} rivals are shown.${found}`);
  return items.length > 0 && h("ul.lanes", { "aria-label": "Rivals" }, all, items);
}
