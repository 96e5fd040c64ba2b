// Reverse mode: the computer guesses, and the player answers.

import { halvings, rulesOf } from "../match/modes.js";
import { openRound, seated } from "../match/state.js";
import { counted, number, stillPossible } from "../match/words.js";
import { me } from "../net/session.js";
import { button, keepFocus, primary } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { chips, numberLine } from "./clues.js";

/** @type {Record<string, Direction>} */
const KEYS = { ArrowUp: "too_low", ArrowDown: "too_high", Enter: "correct" };

/** @param {Game} game @param {Direction} direction */
function answer(game, direction) {
  const round = game.state && openRound(game.state);
  const value = round?.questions.at(-1)?.value;
  return round && game.send("answer", { round: round.number, value, direction });
}

/** @param {Game} game @param {KeyboardEvent} event */
export function answerByKey(game, event) {
  const { state } = game;
  const direction = KEYS[event.key];
  if (!direction || !state || !rulesOf(state.settings).reverse) return;
  if (!openRound(state) || !seated(state, me())) return;
  // Enter on a button or a link is that button's or link's.
  if (event.key === "Enter" && document.activeElement?.matches("button, a, summary")) return;
  event.preventDefault();
  document.getElementById("correct")?.focus();
  if (!event.repeat) answer(game, direction);
}

/** @param {Settings} settings @param {Round} round @param {Game} [game] given if you answer */
export function reverseBoard(settings, round, game) {
  const question = round.questions.at(-1);
  if (!question) return undefined;
  const face = number(question.value);
  const most = counted(halvings(settings), "try", "tries");
  return h(
    "section.board",
    { "aria-label": "The computer's search" },
    h(
      "div.clue",
      { "data-heat": "plain" },
      h("p.value", { "data-long": face.length > 5 }, `Is it ${face}?`),
      h("p.verdict", `Try ${question.guesses}. It needs at most ${most}.`),
    ),
    game &&
      h(
        "div.answers",
        // A click leaves the focus on "Correct", so that Enter keeps its meaning.
        { onmousedown: keepFocus },
        button(["↑ Too low", h("small", "go higher")], () => answer(game, "too_low")),
        primary(["✓ Correct", h("small", "that’s it")], () => answer(game, "correct"), {
          id: "correct",
          focus: true,
        }),
        button(["↓ Too high", h("small", "go lower")], () => answer(game, "too_high")),
      ),
    game && h("p.note.keys", "Or press ↑, ↓ and Enter."),
    numberLine(settings, question.possible, round.answers),
    h("p.possible-words", stillPossible(question.possible)),
    chips(round.answers, "Steps"),
  );
}
