import { number } from "../match/words.js";
import { connection } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { edition } from "../net/yours.js";
import { figures, quiet } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { fetched, redraw } from "../ui/frame.js";

const LOOKS = 8;
const MATCHES_WORTH_KEEPING = 3;

/**
 * Something about the player, for a screen to read at each draw. It is fetched again whenever it may
 * have changed, and the last answer stands meanwhile.
 * @template T @param {() => Promise<T>} ask @returns {() => Slot<T>}
 */
export function keptFresh(ask) {
  const slot = fetched(ask);
  let asked = edition();
  return () => {
    const now = edition();
    if (asked === now) return slot;
    asked = now;
    /** @param {T} value */
    const take = (value) => {
      if (asked === now) Object.assign(slot, { value, problem: undefined });
      redraw();
    };
    ask().then(take, () => {});
    return slot;
  };
}

export const freshProfile = () =>
  keptFresh(async () => (await connection.request({ type: "get_stats" })).profile);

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
  return fetched(fetch);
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

/** Offers the identity link, once there is something to lose. @param {Profile | undefined} profile */
export function keepingOffer(profile) {
  if (!profile || saved.offeredKeeping) return undefined;
  const hosted = profile.history.some((game) => game.hosted);
  if (profile.matches < MATCHES_WORTH_KEEPING && profile.daily_streak < 2 && !hosted)
    return undefined;
  const decline = () => {
    save({ offeredKeeping: true });
    redraw();
  };
  return h(
    "div.banner",
    h("p", "Only this browser knows your records, and it may forget them."),
    h("a.button", { href: "./#devices" }, "Keep them safe"),
    quiet("No thanks", decline),
  );
}
