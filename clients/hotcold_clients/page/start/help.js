import { modesWhere, modeTitle } from "../match/modes.js";
import { button, table } from "../ui/controls.js";
import { dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { load } from "../ui/loading.js";

/** Each band: how far off on the fixed scale, and on the relative one. */
export const BANDS = [
  ["boiling", "1–5", "up to 2%"],
  ["hot", "6–12", "up to 5%"],
  ["warm", "13–24", "up to 10%"],
  ["cool", "–", "up to 20%"],
  ["cold", "25–39", "up to 40%"],
  ["freezing", "40 or more", "farther"],
];

/** A leaderboard counts games with its mode's own assist. */
function assistRule() {
  const assisted = modesWhere((rules) => rules.assist)
    .map(modeTitle)
    .join(" and ");
  const exception = assisted && `, except in ${assisted}, where it counts only games with it`;
  return `The leaderboard counts only games without it${exception}.`;
}

const WAYS = [
  ["Reverse", "you think of a number, and answer the computer’s guesses."],
  ["Challenge", "only as many attempts as halving the range needs."],
  ["Assist", `the number line reads the heat for you. ${assistRule()}`],
  ["Daily number", "one try a day, the same number for everyone, until midnight UTC."],
];

const learn = async () => (await load(import("./lesson.js"), "reports")).showLesson(BANDS);

export function showHelp() {
  const rows = BANDS.map(([band, ...far]) => [h("span.chip", { "data-heat": band }, band), ...far]);
  const scales = ["fixed", "relative"].map((scale) =>
    modesWhere((rules) => rules.temperature === scale)
      .map(modeTitle)
      .join(", "),
  );
  dialog("How to play", [
    h(
      "p",
      "Guess the secret number. A miss costs an attempt and earns a clue: ↑ go higher, ↓ go ",
      "lower, and how hot you are. A number that you already tried is free.",
    ),
    button("Learn the two tricks, in a one-minute game", learn),
    h("h3", "Score"),
    h(
      "p",
      "100 points for each attempt left, and a bonus of 100 less 10 for each guess. Classic in ",
      "three guesses is 800 + 70 = 870. Expert counts one and a half times.",
    ),
    table("How far off a guess is", ["Heat", ...scales], rows),
    h("p.note", "Percentages are of the range. Small ranges keep every band at least one wide."),
    h("h3", "Other ways to play"),
    h(
      "ul.sentences",
      WAYS.map(([name, about]) => h("li", h("b", name), `: ${about}`)),
    ),
    h("h3", "Races"),
    h(
      "p",
      "Everyone hunts the same number. In a Rush the first to find it takes it, and the first to ",
      "take five wins, unless the lobby sets another length. Fewest guesses wins a duel. Your ",
      "connection’s delay is taken off your time, so a close find waits for a photo finish.",
    ),
    h(
      "p",
      "The server commits to its number before anyone guesses, and this page checks at the end ",
      "that it never moved.",
    ),
    h("h3", "Tournaments"),
    h(
      "p",
      "Open one from the first screen and send its link. It pairs the players, calls each pair to ",
      "its table and keeps the standings. A ladder stays open, and its members challenge each other.",
    ),
  ]);
}
