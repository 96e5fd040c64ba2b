// Guesses that have no answer yet. The browser keeps them, so a reload sends them again; the server
// counts a guess once however often it comes.

import { Refusal } from "../client/connection.js";
import { number } from "../match/words.js";
import { connection } from "./session.js";
import { save, saved } from "./storage.js";
import { changed } from "./updates.js";

const TOO_LATE = new Set(["round_not_open", "already_finished"]);

/** @param {string} match */
export const waitingGuesses = (match) =>
  (saved.outbox ?? []).filter((guess) => guess.match === match);

/** @param {Guess} guess */
export function sendGuess(guess) {
  save({ outbox: [...(saved.outbox ?? []), guess] });
  return deliver(guess);
}

/** @param {Guess} guess */
async function deliver(guess) {
  try {
    await connection.request({ type: "guess", ...guess });
  } catch (refusal) {
    const { code } = /** @type {Refusal} */ (refusal);
    const message = `Your guess of ${number(guess.value)} came too late, and did not count.`;
    throw TOO_LATE.has(code) ? new Refusal({ code: "too_late", message }) : refusal;
  } finally {
    save({ outbox: saved.outbox?.filter((other) => other !== guess) });
    changed();
  }
}

/** Sends what an earlier page left waiting. A refusal shows as a notice. */
export function resendGuesses() {
  for (const guess of saved.outbox ?? []) deliver(guess);
}
