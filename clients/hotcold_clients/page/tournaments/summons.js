// Tells an entrant whom they face and what is at stake, and then takes them to the table.

import { go } from "../net/links.js";
import { connection } from "../net/session.js";
import { secondsUntil } from "../ui/clock.js";
import { primary } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { keepTicking } from "../ui/frame.js";

const READING_MS = 4000;

/** @param {Cup} cup @returns {() => Child} */
export function summons(cup) {
  /** @type {{ match: string, at: number, gone?: true } | undefined} */
  let due;
  return () => {
    const table = cup.called;
    if (!table) return undefined;
    const sit = () => go(`m/${table.match}`);
    // The time to read is cut short if the table is about to close.
    const reading = Math.min(READING_MS, (table.closes_at - connection.now()) / 4);
    // Somebody whose page is hidden has not come, and must not have a match begin without them.
    if (due?.match !== table.match || document.hidden) {
      due = { match: table.match, at: connection.now() + Math.max(reading, 1) };
    }
    keepTicking();
    if (connection.now() >= due.at && !due.gone) {
      for (const open of document.querySelectorAll("dialog")) open.close();
      due.gone = true;
      queueMicrotask(sit);
    }
    const seconds = Math.max(1, secondsUntil(due.at));
    return h(
      "section.summons",
      { key: table.match, "data-heat": "hot", "aria-label": "Your table" },
      h("p", table.title),
      h("h2", "You face ", h("bdi", table.rival_name)),
      h("p", table.stake),
      primary(["To the table ", h("span", { role: "timer" }, `(${seconds})`)], sit, {
        focus: true,
      }),
    );
  };
}
