// Waiting for a stranger, with a bot on offer if none comes.

import { SCALES } from "../match/vocabulary.js";
import { go } from "../net/links.js";
import { connection } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { button, primary, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { announce, awaited, redraw } from "../ui/frame.js";
import { raceChoice, rushes } from "./settings.js";

const OFFER_MS = 3000;

/** @returns {View} */
export function open() {
  let waiting = true;
  let matched = false;
  let offering = false;
  let asks = 0;

  /** @param {string} [bot] */
  async function ask(bot) {
    const turn = ++asks;
    const command = { type: "quick", bot, rush: rushes(), listed: Boolean(saved.listed) };
    try {
      const { match } = await connection.request(command, () => waiting && turn === asks);
      if (matched) return;
      matched = true;
      // Even somebody who has just walked off goes there: a rival is waiting for them.
      go(`m/${match}`, { replace: waiting });
    } catch (refusal) {
      if (turn === asks && waiting) throw refusal;
    }
  }

  /** Waits for another kind of match. */
  async function askAgain() {
    asks++;
    await connection.request({ type: "cancel_quick" });
    if (waiting && !matched) pairing = awaited(ask());
  }

  /** @param {boolean} listed */
  function allowWatching(listed) {
    save({ listed });
    askAgain();
  }

  let pairing = awaited(ask());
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
              offering ? "Nobody yet. Wait, or race a bot." : "You both hunt the same numbers.",
            ),
        raceChoice(askAgain),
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
        toggle(
          "Let others watch",
          "It is listed, and on TV, if your rival allows it too.",
          Boolean(saved.listed),
          allowWatching,
        ),
        h("a.button.quiet", { href: "./" }, "Cancel"),
      ),
  };
}
