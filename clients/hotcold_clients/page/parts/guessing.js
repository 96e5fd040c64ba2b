// The box that a number is typed into, and the board around it.

import { bandsOf } from "../match/modes.js";
import { readNumber } from "../match/numbers.js";
import { openRound } from "../match/state.js";
import * as words from "../match/words.js";
import { sendGuess, waitingGuesses } from "../net/outbox.js";
import { connection, me } from "../net/session.js";
import { keepFocus, signButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { announce, redraw } from "../ui/frame.js";
import { attemptsLeft, chips, dots, heatOf, meter, numberLine } from "./clues.js";

/** A guess typed on the first screen, before its match was there. @type {Map<string, number>} */
export const firstGuesses = new Map();

const input = () => /** @type {HTMLInputElement | null} */ (document.getElementById("guess"));

export class GuessBox {
  #hint = "";
  #justSent = false;
  #take;

  /** @param {(value: number) => unknown} take gets each number that could be read */
  constructor(take) {
    this.#take = take;
  }

  /** Says why a number did not count, and leaves it ready to be typed over.
   * @param {string} hint @param {number} [value] the number, if it has left the box already */
  refuse(hint, value) {
    const box = input();
    if (box && (value === undefined || box.value === "")) {
      box.value ||= String(value ?? "");
      box.select();
    }
    this.#hint = hint;
    announce(hint);
    redraw();
  }

  /** @param {Pick<Settings, "low" | "high">} [range] */
  draw(range) {
    const onsubmit = () => {
      const value = readNumber(input()?.value ?? "");
      input()?.focus();
      // The box is empty because the same press, doubled, has just sent its number.
      if (this.#justSent && input()?.value === "") return;
      this.#justSent = typeof value === "number";
      if (typeof value === "string") return this.refuse(value);
      this.#hint = "";
      redraw();
      return this.#take(value);
    };
    const span = range && words.span(range.low, range.high);
    const field = h("input", {
      id: "guess",
      focus: true,
      inputmode: "numeric",
      enterkeyhint: "go",
      autocomplete: "off",
      placeholder: span && span.length <= 12 ? span : "Your guess",
      "aria-label": "Your guess",
      "aria-describedby": "hint",
      "aria-invalid": this.#hint !== "",
    });
    return h(
      "form.guess",
      { onsubmit },
      range && range.low < 0 && signButton("guess", "Change the sign"),
      field,
      h("button.primary", { type: "submit", onmousedown: keepFocus }, "Guess"),
      h("p.hint", { id: "hint" }, this.#hint),
    );
  }
}

/** The player's own hunt in an open round. */
export class Board {
  #box = new GuessBox((value) => this.#guess(value));
  #round = 0;
  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    const first = firstGuesses.get(game.code);
    firstGuesses.delete(game.code);
    if (first !== undefined) this.#guess(first);
  }

  /** @param {number} value */
  #guess(value) {
    const round = this.#game.state && openRound(this.#game.state);
    if (!round) return;
    const earlier = round.hunts.get(me())?.clues.find((clue) => clue.value === value);
    if (earlier) {
      return this.#box.refuse(`Already tried, so it cost nothing: ${words.clueWords(earlier)}`);
    }
    input()?.form?.reset();
    sendGuess({ match: this.#game.code, round: round.number, value }).catch((refusal) => {
      if (!input() || refusal.code === "too_late") throw refusal;
      this.#box.refuse(refusal.message, refusal.code === "out_of_range" ? value : undefined);
    });
  }

  /** @param {Settings} settings @param {Round} round @param {Hunt} hunt */
  draw(settings, round, hunt) {
    if (this.#round && this.#round !== round.number) {
      this.#box = new GuessBox((value) => this.#guess(value));
    }
    this.#round = round.number;
    const left = attemptsLeft(settings, hunt);
    const waiting = waitingGuesses(this.#game.code)
      .map(({ value }) => words.number(value))
      .join(", ");
    return h(
      "section.board",
      { key: round.number, "aria-label": "Your board" },
      clueCard(settings, hunt.clues.at(-1)),
      hunt.status === "playing" ? this.#box.draw(settings) : h("p.done", DONE[hunt.status]),
      waiting &&
        (connection.status === "offline"
          ? h("p.warning", `${waiting} will be sent once the server is back.`)
          : h("p.warning.on-its-way", `Sending ${waiting}…`)),
      h(
        "p.attempts",
        dots(settings, hunt),
        left === undefined
          ? `${words.guesses(hunt.clues.length)} so far, no limit`
          : h("span", { "aria-hidden": true }, `${words.counted(left, "attempt")} left`),
      ),
      numberLine(settings, hunt.possible, hunt.clues),
      h("p.possible-words", words.stillPossible(hunt.possible)),
      chips(hunt.clues, "Your guesses"),
    );
  }
}

const DONE = {
  found: "You found it. The others are still hunting.",
  out: "You are out of attempts. The number comes when the round ends.",
  resigned: "You gave up. The number comes when the round ends.",
};

/** @param {Settings} settings @param {Clue | undefined} clue */
function clueCard(settings, clue) {
  const bands = bandsOf(settings);
  const { value, direction, temperature, trend } = clue ?? {};
  const told = direction && words.DIRECTIONS[direction];
  const sentence = [told?.words, trend && words.TRENDS[trend]].filter(Boolean).join(" · ");
  const opening = `Find the number from ${words.number(settings.low)} to ${words.number(settings.high)}`;
  const face = value === undefined ? "?" : words.number(value);
  // A new key makes a new element, which plays the shake again.
  return h(
    "div.clue",
    {
      key: clue?.seq ?? 0,
      "data-heat": heatOf(clue),
      "data-miss": clue && clue.status !== "found",
    },
    h(
      "p.value",
      { "data-long": face.length > 5 },
      face,
      told && h("span.arrow", { "aria-hidden": true }, told.arrow),
    ),
    bands.length > 0 && h("p.heat", h("b", words.capital(temperature ?? "")), meter(bands, clue)),
    h("p.verdict", clue ? words.capital(sentence || "not it") : opening),
  );
}
