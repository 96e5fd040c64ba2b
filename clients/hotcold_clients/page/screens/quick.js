// Waiting for a stranger, with a bot on offer if none comes.

import { SCALES } from "../match/vocabulary.js";
import { go } from "../net/links.js";
import { connection } from "../net/session.js";
import { button, primary } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { announce, awaited, redraw } from "../ui/frame.js";

const OFFER_MS = 3000;

/** @returns {View} */
export function open() {
  let waiting = true;
  let matched = false;
  let offering = false;

  /** @param {string} [bot] */
  async function ask(bot) {
    const { match } = await connection.request({ type: "quick", bot }, () => waiting);
    if (matched) return;
    matched = true;
    // Even somebody who has just walked off goes there: a rival is waiting for them.
    go(`m/${match}`, { replace: waiting });
  }

  const pairing = awaited(ask());
  const timer = setTimeout(() => {
    offering = true;
    announce("Nobody yet. You can keep waiting, or race a bot.");
    redraw();
  }, OFFER_MS);

  return {
    title: "Quick match · hotcold",
    awake: () => true,
    close() {
      clearTimeout(timer);
      waiting = false;
      if (!matched) connection.request({ type: "cancel_quick" }).catch(() => {});
    },
    draw: () =>
      h(
        "div.narrow.stack.centred",
        h(
          "div.spectrum.searching",
          { "aria-hidden": true },
          SCALES.relative.map((heat, at) => h("i", { "data-heat": heat, style: { "--at": at } })),
        ),
        h("h1", "Looking for a rival"),
        pairing.problem
          ? h("p.warning", pairing.problem)
          : h(
              "p",
              offering
                ? "Nobody yet. Wait, or race a bot."
                : "A short series, on the same numbers.",
            ),
        offering &&
          h(
            "div.stack",
            primary("Steady bot", () => ask("steady"), { focus: true }),
            h(
              "div.row",
              button("Easy bot", () => ask("easy")),
              button("Perfect bot", () => ask("perfect")),
            ),
          ),
        h("a.button.quiet", { href: "./" }, "Cancel"),
      ),
  };
}
