// "Try that again": the position before a poor guess, another guess, and the server's verdict.

import { chips, numberLine } from "../board/clues.js";
import { readNumber } from "../match/numbers.js";
import { capital, number } from "../match/words.js";
import { button, quiet, signButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { announce, redraw } from "../ui/frame.js";

/** @typedef {(index: number, guess: GuessReview, answer: Child) => Child} Retry */

/** One guess is open at a time. While it is, its `answer`, which names the best guess, is hidden.
 * So is that of any other guess from the same position, as after a wasted one.
 * @param {Game} game
 * @returns {(round: number, player: string) => Retry} */
export function secondTries(game) {
  /** @type {{ key?: string, position?: string, tried?: GuessReview, problem?: string }} */
  let open = {};
  const show = (/** @type {typeof open} */ next) => {
    open = next;
    redraw();
  };

  return (round, player) => (index, guess, answer) => {
    const key = `${round} ${player} ${index}`;
    const position = `${round} ${player} ${guess.before}`;
    if (open.key !== key) {
      const poor = guess.verdict === "loose" || guess.verdict === "wasted";
      return [
        open.position !== position && answer,
        poor && button("Try that again", () => show({ key, position })),
      ];
    }
    const { settings, rounds } = /** @type {Match} */ (game.state);
    const clues = rounds[round - 1].hunts.get(player)?.clues.slice(0, index) ?? [];
    const attempt = open;

    /** @type {Attributes["onsubmit"]} */
    const onsubmit = async ({ currentTarget }) => {
      const input = /** @type {HTMLInputElement} */ (currentTarget.querySelector("input"));
      const value = readNumber(input.value);
      try {
        if (typeof value === "string") throw new Error(value);
        const { tried } = await game.send("try_again", {
          round,
          player,
          guess: index + 1,
          value,
        });
        Object.assign(attempt, { tried, problem: undefined });
        announce(`${capital(tried.verdict)}. ${tried.note}`);
      } catch (error) {
        Object.assign(attempt, {
          tried: undefined,
          problem: /** @type {Error} */ (error).message,
        });
        announce(attempt.problem ?? "");
      }
      input.select();
      redraw();
    };

    const { tried, problem } = attempt;
    const box = { id: "retry", inputmode: "numeric", autocomplete: "off", focus: true };
    return h(
      "form.retry.stack",
      { onsubmit },
      chips(clues, "The clues until then") || h("p", "There was no clue yet."),
      numberLine(settings, clues.at(-1)?.possible ?? [[settings.low, settings.high]], clues),
      // Above the box, where a phone's keyboard does not cover it.
      problem && h("p.warning", problem),
      tried &&
        h(
          "p",
          h("b", `${number(tried.value)}: ${capital(tried.verdict)}, ${tried.accuracy}%. `),
          tried.note,
        ),
      h(
        "div.row",
        h("label.field", "Guess instead", h("input", box)),
        settings.low < 0 && signButton("retry", "Change the sign"),
        h("button.primary", { type: "submit" }, "Judge it"),
      ),
      h(
        "div.between",
        h("p.note", "This counts for nothing."),
        quiet("Done", () => show({})),
      ),
    );
  };
}
