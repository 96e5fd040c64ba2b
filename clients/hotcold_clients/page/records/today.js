// The daily number: your streak, and how the day is going for everyone.

import { dayOf, minutes } from "../match/words.js";
import { getJson } from "../net/links.js";
import { connection } from "../net/session.js";
import { secondsUntil } from "../ui/clock.js";
import { figures, whenHere } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { fetched } from "../ui/frame.js";
import { histogram } from "./charts.js";

const ASK_AGAIN_MS = 1000;

/** @param {Slot<Profile>} profile
 * @param {number} [dayEnd] when the day of the match that this is shown under ends */
export function today(profile, dayEnd = Number.POSITIVE_INFINITY) {
  /** @type {Slot<DailyReport> | undefined} */
  let report;
  let askedAt = 0;
  /** Your own result when the report was asked for. @type {number | undefined} */
  let own;

  /** The day's report. It is first asked for once the profile is here, so that it counts a match
   * that has just ended. */
  function current() {
    const now = connection.now();
    const old = report?.value && report.value.ends_at <= now && now - askedAt > ASK_AGAIN_MS;
    if (report && !old && own === profile.value?.daily_guesses) return report;
    own = profile.value?.daily_guesses;
    askedAt = now;
    report = fetched(() => getJson("api/daily"));
    return report;
  }

  /** @param {Profile} profile */
  const day = ({ daily_streak: streak, best_daily_streak: best }) =>
    whenHere(current(), ({ spread, missed, ends_at: endsAt }) => [
      figures([
        ["Daily streak", streak],
        ["Best streak", best],
        ["Next number in", h("span", { role: "timer" }, minutes(secondsUntil(endsAt)))],
      ]),
      spread.length > 0 || missed > 0
        ? histogram("Guesses needed today", { name: "Players", spread, missed })
        : h("p.note", "Nobody has played today’s number yet."),
      h(
        "p.note",
        "One try for each player, on trust: anyone can look at the number first with a second ",
        "identity, such as a private window.",
      ),
    ]);

  const past = () =>
    h(
      "div.banner",
      h("p", `This was the number of ${dayOf(dayEnd)}. A new one is out.`),
      h("a.button", { href: "./#daily" }, "Today’s number"),
    );

  return { draw: () => (dayEnd <= connection.now() ? past() : whenHere(profile, day)) };
}
