// The card that stands between two numbers of a Rush.

import { spectatorWords } from "../match/narration.js";
import { finishedRounds } from "../match/state.js";
import { named, number, withNames } from "../match/words.js";
import { secondsUntil } from "../ui/clock.js";
import { h } from "../ui/dom.js";

/** The last round's result again, since the pause is too short to read it. @type {typeof interlude} */
export const lastNumber = (state, viewer, told) =>
  told?.result && h("p.note", `Round ${told.round}: ${withNames(state, told.result, viewer)}`);

/** Who took the last number, and the count to the next.
 * @param {Match} state @param {string} viewer @param {Stage} [told] the last round's, once here
 * @returns {Child} */
export function interlude(state, viewer, told) {
  const { round } = state;
  const last = finishedRounds(state).at(-1)?.ended;
  const [taker] = last?.winners ?? [];
  const secret = last?.secret === undefined ? "it" : number(last.secret);
  const close = last?.results.some(({ player, found }) => player === viewer && found);
  const theirs = taker
    ? `${named(state, taker)} ${close ? "beat you to" : "snatched"} ${secret}`
    : `It was ${secret}`;
  const took = last && (taker === viewer ? `${secret} is yours!` : theirs);
  const seconds = round && !round.started && Math.max(1, secondsUntil(round.startsAt));
  const how = last
    ? told?.round === last.round && told.result && withNames(state, told.result, viewer)
    : `Be the first to find each number. ${spectatorWords(state.settings)}`;
  const heat = taker === viewer ? "found" : "freezing";
  return h(
    "div.clue.interlude",
    { key: "interlude", "data-heat": last ? heat : "warm" },
    h("p.took", took ?? "Get ready"),
    seconds && h("b.count", { key: seconds, role: "timer" }, seconds),
    h("p.verdict", how),
  );
}
