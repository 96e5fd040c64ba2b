// Why a match went as it did: a sentence, and the gap in guesses split into skill and luck.

import { withNames } from "../match/words.js";
import { h } from "../ui/dom.js";

/** @param {Match} state @param {Summary} summary @param {string} viewer */
export function why(state, { sentence, players, exact }, viewer) {
  const row = players.find(({ player }) => player === viewer) ?? players[0];
  const widest = row && Math.max(Math.abs(row.skill), Math.abs(row.luck), 1);
  /** @param {string} name @param {number} extra guesses that it cost */
  const part = (name, extra) =>
    h(
      "li",
      { "data-heat": extra > 0 ? "cold" : "found", style: { "--size": -extra / widest / 2 } },
      h("b", name),
      h("span.bar", h("i")),
      extra ? `${extra > 0 ? "cost" : "saved"} ${Math.abs(extra).toFixed(1)}` : "level",
    );
  return h(
    "section.why",
    { "aria-label": "Why" },
    h("p", withNames(state, sentence, viewer)),
    row && [
      !row.too_few && h("ul", part("Skill", row.skill), part("Luck", row.luck)),
      h("p.note", withNames(state, row.note, viewer), !exact && " These are estimates."),
    ],
  );
}
