import { enter } from "../net/session.js";
import { primary } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { freshProfile } from "./bests.js";
import { today } from "./today.js";

/** @returns {View} */
export function open() {
  const profile = freshProfile();
  const panel = today(profile());
  const done = () => profile().value?.daily_guesses !== undefined;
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
