// Time, always the server's.

import { minutes } from "../match/words.js";
import { connection } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { quiet } from "./controls.js";
import { h } from "./dom.js";
import { keepTicking, redraw } from "./frame.js";

const MIDNIGHT_WARNING_SECONDS = 15 * 60;

/** Whole seconds until then; the page keeps redrawing meanwhile. @param {number} time */
export function secondsUntil(time) {
  keepTicking();
  return Math.max(0, Math.ceil((time - connection.now()) / 1000));
}

/** The time left in an open round, or with no clock the time taken.
 * @param {Match} state @param {Round} round */
export function clock(state, { started, startsAt }) {
  // A daily round's deadline is only the end of its day.
  const deadline = state.settings.round_seconds ? started?.deadline : undefined;
  const taken = Math.max(0, Math.floor((connection.now() - startsAt) / 1000));
  const seconds = deadline ? secondsUntil(deadline) : taken;
  keepTicking();
  const attributes = {
    role: "timer",
    "aria-label": deadline ? "Time left" : "Time taken",
    "data-urgent": deadline !== undefined && seconds <= 10,
  };
  return h("span.clock", attributes, minutes(seconds));
}

/** @param {Match} state @param {Round} round */
export function hideableClock(state, round) {
  const flip = () => {
    save({ hideTimer: !saved.hideTimer });
    redraw();
  };
  return h(
    "div.row",
    quiet(saved.hideTimer ? "Show timer" : "Hide timer", flip),
    !saved.hideTimer && clock(state, round),
  );
}

/** A daily number closes with its day, so its last minutes are counted down. @param {Match} state */
export function midnightWarning({ created, ended }) {
  const day = created.kind === "daily" && created.sealed_until;
  const seconds = day && !ended ? secondsUntil(day) : undefined;
  if (seconds === undefined || seconds > MIDNIGHT_WARNING_SECONDS) return undefined;
  const left = h("b", { role: "timer" }, minutes(seconds));
  return h("p.warning", "Today’s number closes at midnight UTC, in ", left, ".");
}

/** @param {Round} round */
export function countdown(round) {
  const seconds = Math.max(1, secondsUntil(round.startsAt));
  const heat = ["boiling", "hot", "warm"][seconds - 1] ?? "cold";
  return h(
    "div.countdown",
    { "data-heat": heat },
    h("p", round.number > 1 ? `Round ${round.number} starts in` : "Starting in"),
    h("b", { key: seconds, role: "timer" }, seconds),
  );
}
