// Every setting of a match, for whoever wants more than the first screen offers.

import { LEVELS } from "../match/narration.js";
import { capital } from "../match/words.js";
import { go } from "../net/links.js";
import { create, FIELD_LABELS } from "../net/session.js";
import { ANY_TIME, openRace } from "../room/anytime.js";
import { button, choices, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { gameFields } from "./fields.js";
import { RUSH_GOAL, settingsToSend } from "./settings.js";

const USUAL_PACE = { round_seconds: 120, countdown_seconds: 3 };
const RUSH_PACE = { round_seconds: 30, countdown_seconds: 2 };

const DAY = 24 * 60 * 60;
/** @type {[number, string][]} */
const OPEN_FOR = [
  [DAY, "A day"],
  [7 * DAY, "A week"],
  [30 * DAY, "30 days"],
];
/** @type {[number, string][]} */
const NUMBERS = [1, 2, 3, 5, 10, 20].map((count) => [count, String(count)]);

/** Each switch: its setting, its label, and what it does. */
const SWITCHES = [
  ["seat", "I play too", "A host who does not play sees every guess."],
  ["manual_start", "Start each round by hand", "Otherwise rounds follow one another."],
  ["late_join", "Let latecomers in", "They play from the next round."],
  ["made_up_names", "Made-up names only", "Nobody types their own."],
  [
    "invite_only",
    "Seats by invitation",
    "The code is then safe to show: it only lets people watch.",
  ],
  ["reactions", "Reactions", "Six presets for players and spectators, and no free text."],
  ["public", "List it publicly", "Anyone on this server can find it."],
];

/** @returns {View} */
export function open() {
  /** @type {Record<string, string | number | boolean | undefined>} */
  const room = {
    seats: 30,
    rounds: 3,
    ...USUAL_PACE,
    format: "duel",
    rivals_see: "progress",
    seat: true,
    reactions: true,
    first_to: RUSH_GOAL,
  };
  /** @param {string} setting @returns {(value: (typeof room)[string]) => void} */
  const set = (setting) => (value) => {
    room[setting] = value;
  };
  const initial = { ...room };

  /** The server knows the limits, and names the one that is passed.
   * @param {string} setting @param {"1" | "any"} step */
  function amount(setting, step) {
    const input = h("input", {
      type: "number",
      inputmode: step === "any" ? "decimal" : "numeric",
      required: true,
      min: 0,
      step,
      value: initial[setting],
      oninput: (event) => set(setting)(event.currentTarget.valueAsNumber),
    });
    return h("label.field", { key: setting }, FIELD_LABELS[setting], input);
  }

  /** A Rush brings its own pace. @param {(typeof room)[string]} format */
  function chooseFormat(format) {
    if ((format === "rush") !== (room.format === "rush")) {
      const pace = format === "rush" ? RUSH_PACE : USUAL_PACE;
      Object.assign(initial, room, pace);
      Object.assign(room, pace);
    }
    room.format = format;
  }

  let openFor = 7 * DAY;
  let numbers = 5;
  const anyTime = async () => {
    const { made_up_names } = room;
    const game = { ...settingsToSend({ group: true }), rounds: numbers, made_up_names };
    go(`t/${await openRace(game, openFor)}`);
  };

  const onsubmit = async () => {
    const length =
      room.format === "rush" ? { format: "sprint", rounds: undefined } : { first_to: undefined };
    return create({
      ...settingsToSend({ group: true }),
      ...room,
      ...length,
      hold_start: room.seats !== 1,
    });
  };
  /** @type {[string | undefined, string][]} */
  const levels = Object.entries(LEVELS).map(([level, words]) => [level, capital(words)]);

  return {
    title: "Set up a match · hotcold",
    draw: () =>
      h(
        "form.narrow.stack",
        { onsubmit },
        h("h1", "Set up a match"),
        gameFields({ group: true }),
        h(
          "section.card.stack",
          h("p", "For homework, or other time zones: one link, and the same numbers for all."),
          choices("Numbers", NUMBERS, numbers, (count) => {
            numbers = count;
          }),
          choices("Open for", OPEN_FOR, openFor, (seconds) => {
            openFor = seconds;
          }),
          h("div.row", button(ANY_TIME, anyTime)),
        ),
        choices(
          "Who wins",
          [
            ["duel", "Fewest guesses"],
            ["sprint", "First to find it"],
            ["rush", "Rush"],
          ],
          room.format,
          chooseFormat,
        ),
        h(
          "div.pair",
          amount("seats", "1"),
          amount(room.format === "rush" ? "first_to" : "rounds", "1"),
          amount("round_seconds", "any"),
          amount("countdown_seconds", "any"),
        ),
        h("p.note", "With 0 round seconds there is no clock."),
        SWITCHES.map(([setting, label, hint]) =>
          toggle(label, hint, room[setting] === true, set(setting)),
        ),
        h(
          "details",
          h("summary", "Who sees what during a round"),
          h(
            "div.stack",
            choices("Rivals see", levels, room.rivals_see, set("rivals_see")),
            choices(
              "Spectators see",
              [[undefined, "The same"], ...levels],
              room.spectators_see,
              set("spectators_see"),
            ),
            h("p.note", "A rival can open a second tab as a spectator."),
          ),
        ),
        h("div.row.next", h("button.primary", { type: "submit" }, "Open the room")),
      ),
  };
}
