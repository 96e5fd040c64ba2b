// The box that a number is typed into, and the board around it.

import { bandsOf, rulesOf } from "../match/modes.js";
import { readNumber } from "../match/numbers.js";
import { openRound, photoFinish } from "../match/state.js";
import * as words from "../match/words.js";
import { sendGuess, waitingGuesses } from "../net/outbox.js";
import { connection, me } from "../net/session.js";
import { keepFocus, signButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { announce, redraw } from "../ui/frame.js";
import { attemptsLeft, chips, dots, heatOf, meter, numberLine } from "./clues.js";
import { keypad, touchScreen } from "./keypad.js";

/** A guess typed on the first screen, before its match was there. @type {Map<string, number>} */
export const firstGuesses = new Map();

const input = () => /** @type {HTMLInputElement | null} */ (document.getElementById("guess"));

/** Keys that follow one another more closely than this belong to one number. */
const SAME_NUMBER_MS = 600;
/** A guess that waited longer than this for its answer was held up by the network. */
const HELD_UP_MS = 1500;

export class GuessBox {
  /** A closed box keeps its place and the focus, but takes no digits. */
  closed = false;
  #droppedAt = Number.NEGATIVE_INFINITY;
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

  /** Empties the box. The rest of a number that is being typed is dropped too, as it comes. */
  drop() {
    const box = input();
    if (box?.value) this.#droppedAt = performance.now();
    box?.form?.reset();
    this.#hint = "";
  }

  #dropping() {
    return this.closed || performance.now() - this.#droppedAt < SAME_NUMBER_MS;
  }

  /** @param {Pick<Settings, "low" | "high">} [range] @param {Child} [status] goes with the hint */
  draw(range, status) {
    const onsubmit = () => {
      const value = readNumber(input()?.value ?? "");
      // Somebody who is moving through the keypad with a screen reader keeps their place in it.
      if (!document.activeElement?.closest(".keypad")) input()?.focus();
      if (this.#dropping()) {
        this.#droppedAt = Number.NEGATIVE_INFINITY;
        return;
      }
      // The box is empty because the same press, doubled, has just sent its number.
      if (this.#justSent && input()?.value === "") return;
      this.#justSent = typeof value === "number";
      if (typeof value === "string") return this.refuse(value);
      this.#hint = "";
      redraw();
      return this.#take(value);
    };
    const span = range && words.span(range.low, range.high);
    const placeholder = span && span.length <= 12 ? span : "Your guess";
    const field = h("input", {
      id: "guess",
      focus: true,
      inputmode: touchScreen.matches ? "none" : "numeric",
      enterkeyhint: "go",
      autocomplete: "off",
      placeholder: this.closed ? "Wait…" : placeholder,
      oninput: () => this.#dropping() && this.drop(),
      "aria-label": "Your guess",
      "aria-describedby": "hint",
      "aria-invalid": this.#hint !== "",
    });
    return h(
      "form.guess",
      { onsubmit },
      range && range.low < 0 && signButton("guess", "Change the sign"),
      field,
      touchScreen.matches
        ? keypad(input)
        : h("button.primary", { type: "submit", onmousedown: keepFocus }, "Guess"),
      h("div.hint", { id: "hint" }, this.#hint, status),
    );
  }
}

/** The player's own hunt in an open round. */
export class Board {
  #box = new GuessBox((value) => this.#guess(value));
  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    const first = firstGuesses.get(game.code);
    firstGuesses.delete(game.code);
    if (first !== undefined) this.#guess(first);
  }

  /** Digits that were typed for one number are never spent on the next.
   * @param {MatchEvent} event */
  hear({ type }) {
    if (type !== "round_ended" && type !== "round_started") return;
    this.#box.closed = type === "round_ended";
    this.#box.drop();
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
    const sentAt = performance.now();
    sendGuess({ match: this.#game.code, round: round.number, value }).catch((refusal) => {
      // Just missing a number of a Rush is routine, and gets a hint. Anything else that came too
      // late gets a notice, which stays when the box has gone.
      const { settings, ended } = /** @type {Match} */ (this.#game.state);
      const routine = settings.first_to && !ended && performance.now() - sentAt < HELD_UP_MS;
      if (!input() || (refusal.code === "too_late" && !routine)) throw refusal;
      this.#box.refuse(refusal.message, refusal.code === "out_of_range" ? value : undefined);
    });
  }

  /** A Rush keeps its box through every round and pause, so that nothing moves under a finger.
   * @param {Match} state @param {Child} [card] stands in for the clue */
  draw(state, card) {
    const { settings } = state;
    const own = openRound(state)?.hunts.get(me());
    /** @type {Hunt} */
    const hunt = own ?? { clues: [], status: "playing", possible: [[settings.low, settings.high]] };
    this.#box.closed = own?.status !== "playing";
    const left = attemptsLeft(settings, hunt);
    // A sprint's round is about to end, and the card says all that there is to say.
    const justFound = hunt.status === "found" && settings.format === "sprint";
    return h(
      "section.board",
      { "aria-label": "Your board" },
      card || clueCard(settings, hunt.clues.at(-1), this.#game.bands, photoFinish(state)),
      (hunt.status === "playing" || settings.first_to) &&
        this.#box.draw(settings, unsent(this.#game)),
      hunt.status !== "playing" && !justFound && h("p.done", DONE[hunt.status]),
      h(
        "p.attempts",
        dots(settings, hunt),
        left === undefined
          ? `${words.guesses(hunt.clues.length)} so far, no limit`
          : h("span", { "aria-hidden": true }, `${words.counted(left, "attempt")} left`),
      ),
      numberLine(settings, hunt.possible, hunt.clues),
      h("p.possible-words", words.stillPossible(hunt.possible, basis(settings, hunt))),
      chips(hunt.clues, "Your guesses"),
    );
  }
}

/** The guesses that have no answer yet. @param {Game} game */
function unsent({ code }) {
  const values = waitingGuesses(code).map(({ value }) => words.number(value));
  if (values.length === 0) return undefined;
  return connection.status === "offline"
    ? h("p", `${values.join(", ")} will be sent once the server is back.`)
    : h("p.on-its-way", `Sending ${values.join(", ")}…`);
}

/** Without Assist the number line leaves the heat for the player to read, and must say so.
 * @param {Settings} settings @param {Hunt} hunt */
function basis(settings, { clues }) {
  const { direction, temperature } = rulesOf(settings);
  if (settings.assist || !temperature || clues.length === 0) return undefined;
  return direction ? "By direction alone" : "Not tried yet";
}

const DONE = {
  found: "You found it. The round goes on until everybody has finished.",
  out: "You are out of attempts. The number comes when the round ends.",
  resigned: "You gave up. The number comes when the round ends.",
};

/** @param {Settings} settings @param {Clue | undefined} clue @param {Band[]} reaches
 * @param {boolean} close whether a photo finish is on */
function clueCard(settings, clue, reaches, close) {
  const bands = bandsOf(settings);
  const { value, direction, temperature, trend } = clue ?? {};
  const band = reaches.find((other) => other.temperature === temperature);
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
    bands.length > 0 &&
      h(
        "p.heat",
        h("b", words.capital(temperature ?? "")),
        meter(bands, clue),
        band && h("small", words.reach(band)),
      ),
    h("p.verdict", clue ? words.capital(sentence || "not it") : opening),
    close && h("b.flag", "Photo finish"),
  );
}
