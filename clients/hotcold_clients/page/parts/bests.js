import { number } from "../match/words.js";
import { connection } from "../net/session.js";
import { figures } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { awaited } from "../ui/frame.js";

const LOOKS = 8;

/** Your records. They are written just after a match ends, so this can wait to see it in them.
 * @param {string} [including] that match's code */
export function myProfile(including) {
  const fetch = async () => {
    for (let look = 1; ; look++) {
      const { profile } = await connection.request({ type: "get_stats" });
      const counted = !including || profile.history.some(({ match }) => match === including);
      if (counted || look === LOOKS) return profile;
      await new Promise((resume) => setTimeout(resume, 100 * look));
    }
  };
  return awaited(fetch());
}

/** @param {Profile | undefined} profile @param {Board} board */
export function bests(profile, { mode, low, high }) {
  const best = profile?.bests.find(
    (row) => row.mode === mode && row.low === low && row.high === high,
  );
  if (!best) return undefined;
  /** @type {[string, Child][]} */
  const facts = [
    ["Fewest guesses", best.fewest_guesses ?? "–"],
    ["Streak", best.streak],
  ];
  if (best.best_score !== undefined) facts.unshift(["Best score", number(best.best_score)]);
  return h("section.bests", { "aria-label": "Your records in this mode" }, figures(facts));
}
