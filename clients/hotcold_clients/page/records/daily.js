import { connection, enter } from "../net/session.js";
import { saved } from "../net/storage.js";
import { primary } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { myProfile } from "./bests.js";
import { today } from "./today.js";

/** @returns {View} */
export function open() {
  const panel = today(myProfile());
  const done = () => connection.now() < (saved.dailyDoneUntil ?? 0);
  return {
    title: "Daily number · hotcold",
    draw: () =>
      h(
        "div.narrow.stack",
        h("h1", "Daily number"),
        h("p", "Everyone on this server hunts the same number until midnight UTC."),
        h(
          "div.row.next",
          primary(
            done() ? "See today’s result" : "Open today’s number",
            () => enter({ type: "daily" }),
            { focus: true },
          ),
        ),
        panel.draw(),
      ),
  };
}
