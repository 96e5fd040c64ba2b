// Replays an exported log. The file never leaves the browser.

import { readLog } from "../match/logfile.js";
import { fold } from "../match/state.js";
import { boardName } from "../match/words.js";
import { h } from "../ui/dom.js";
import { announce, redraw } from "../ui/frame.js";
import { replay } from "./replay.js";

/** Above the longest log that a match can have. */
const LARGEST_MB = 100;

/** @returns {View} */
export function open() {
  /** @type {{ name?: string, panel?: ReturnType<typeof replay>, problem?: string }} */
  let opened = {};

  /** @param {File} file */
  async function read(file) {
    if (file.size > LARGEST_MB * 1e6) {
      throw new Error(`This is not a hotcold log: it is over ${LARGEST_MB} MB.`);
    }
    const { events, problem } = readLog(await file.text());
    const { settings, ended } = fold(events);
    const early = ended
      ? undefined
      : `The log stops at event ${events.length}, before the match ends.`;
    const fault = problem ?? early;
    return {
      name: boardName(settings),
      panel: replay(() => events),
      problem: fault && `${fault} It plays as far as it goes.`,
    };
  }

  /** @param {{ currentTarget: HTMLInputElement }} event */
  async function onchange({ currentTarget }) {
    const file = currentTarget.files?.[0];
    if (!file) return;
    opened.panel?.close();
    opened = await read(file).catch((error) => ({ problem: error.message }));
    announce(opened.problem ?? `${opened.name} is ready to replay.`);
    redraw();
  }

  return {
    title: "Replay a file · hotcold",
    close: () => opened.panel?.close(),
    draw: () =>
      h(
        "div.stack",
        { "data-width": opened.panel ? "wide" : "narrow" },
        h("h1", "Replay a file"),
        h("label.field", "An exported match", h("input", { type: "file", onchange })),
        opened.problem && h("p.warning", opened.problem),
        opened.panel && [h("h2", opened.name), opened.panel.draw()],
        h(
          "p.note",
          "Save one from a finished match, or with ",
          h("code", "hotcold export"),
          ". To check every clue in it or review it, use ",
          h("code", "hotcold verify"),
          " and ",
          h("code", "hotcold review"),
          ".",
        ),
      ),
  };
}
