// A player's accuracy over time. The server judges old matches a few at a time, so this asks until
// none is pending.

import { boardName, counted } from "../match/words.js";
import { getJson } from "../net/links.js";
import { connection } from "../net/session.js";
import { whenHere } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { fetched } from "../ui/frame.js";
import { accuracyChart } from "./charts.js";

/** @param {string} [other] whose, if not your own @returns {(profile: Profile) => Child} */
export function accuracyCard(other) {
  const ask = async () => {
    for (let before = Infinity; ; ) {
      /** @type {AccuracyHistory} */
      const { matches, pending = 0 } = other
        ? await getJson(`api/players/${encodeURIComponent(other)}/accuracy`)
        : (await connection.request({ type: "get_accuracy" })).accuracy;
      if (!pending || pending >= before) return matches;
      before = pending;
    }
  };
  /** @type {{ played: number, slot: Slot<AccuracyHistory["matches"]> } | undefined} */
  let asked;
  // A spreadsheet reads a table by the locale's own decimal sign.
  const dialect = (1.5).toLocaleString().includes(",") ? "?decimal_comma=true" : "";
  return ({ player, matches: played }) => {
    if (played === 0) return undefined;
    if (asked?.played !== played) asked = { played, slot: fetched(ask) };
    return whenHere(asked.slot, (matches) => {
      if (matches.length === 0) return undefined;
      const points = matches.map((game) => ({
        label: new Date(game.at).toLocaleDateString(undefined, { day: "numeric", month: "short" }),
        about: boardName(game),
        accuracy: game.accuracy,
      }));
      const href = `api/players/${player}/accuracy.csv${dialect}`;
      return h(
        "section.card.stack",
        accuracyChart(`Accuracy over ${counted(matches.length, "match", "matches")}`, points),
        h("p.note", "At 100%, every guess was a best one. Luck plays no part."),
        h("a", { href, download: "hotcold-accuracy.csv" }, "Accuracy (CSV)"),
      );
    });
  };
}
