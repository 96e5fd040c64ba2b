// The daily number: your streak, and how the day is going for everyone.

import { minutes } from "../match/words.js";
import { getJson } from "../net/links.js";
import { figures, whenHere } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { awaited } from "../ui/frame.js";
import { histogram } from "./charts.js";
import { secondsUntil } from "./clock.js";

/** @param {{ value?: Profile, problem?: string }} profile */
export function today(profile) {
  /** @type {{ value?: DailyReport, problem?: string } | undefined} */
  let report;
  const draw = () =>
    whenHere(profile, ({ daily_streak: streak, best_daily_streak: best }) => {
      // Asked for after the records, which wait to count a match that has just ended.
      report ??= awaited(getJson("api/daily"));
      return whenHere(report, ({ spread, missed, ends_at: endsAt }) => [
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
    });
  return { draw };
}
