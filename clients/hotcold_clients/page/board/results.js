// A finished round.

import { keptCommitment } from "../match/fairness.js";
import { finishedRounds, label } from "../match/state.js";
import { addsUp, counted, guesses, named, number, roundWords } from "../match/words.js";
import { figures } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { chips, numberLine } from "./clues.js";

const EMBERS = ["boiling", "hot", "warm", "found", "cool", "cold"];

/** The secret and who got it. @param {Match} state @param {Round} round @param {string} viewer
 * @param {string[]} [best] those for whom it is good news, if they are not its winners */
export function reveal(state, round, viewer, best = round.ended?.winners ?? []) {
  const { ended } = round;
  if (!ended) return undefined;
  const mine = ended.results.find((result) => result.player === viewer);
  const won = mine ? mine.found && best.includes(viewer) : ended.winners.length > 0;
  const lostAs = mine?.found ? "warm" : "freezing";
  const value = ended.outcome === "found" ? round.answers.at(-1)?.value : ended.secret;
  const face = value === undefined ? "?" : number(value);
  /** @type {[string, Child][]} */
  const facts = [];
  if (mine?.score !== undefined) facts.push(["Your score", number(mine.score)]);
  if (mine?.closest !== undefined) facts.push(["Your closest", number(mine.closest)]);
  const why = state.created.table
    ? "The race’s board gives the number, from its close on."
    : "The number is sealed until the day ends (UTC).";
  return h(
    "section.reveal",
    { key: round.number, "data-heat": won ? "found" : lostAs },
    h("h2", roundWords(state, ended, viewer)),
    h(
      "p",
      value !== undefined && h("small", "The number was "),
      h("b.value", { "data-long": face.length > 5 }, face),
    ),
    facts.length > 0 && figures(facts),
    ended.outcome === "no_number_fits" && h("p", "One of the answers must have been a slip."),
    !ended.outcome && value === undefined && h("p", why),
    state.created.kind === "daily" &&
      ended.at >= (state.created.sealed_until ?? Number.POSITIVE_INFINITY) &&
      h("p", "The day ended at midnight UTC, and its number closed."),
    !addsUp(state.settings) && tieNote(state, ended),
    stoppedNotes(state, round),
    fairPlay(round),
  );
}

/** @param {Match} state @param {Events["round_ended"]} ended */
function tieNote(state, { results: [first, second] }) {
  if (!second?.found || state.forfeited || state.removed.has(second.player)) return undefined;
  const sooner = `${named(state, first.player)} took less time`;
  if (state.settings.format === "sprint") return h("p", `Photo finish: ${sooner}.`);
  return (
    first.guesses === second.guesses && h("p", `Level on ${guesses(first.guesses)}: ${sooner}.`)
  );
}

/** What the host cut short. @param {Match} state @param {Round} round */
export const stoppedNotes = (state, round) => [
  round.stopped && h("p", "The host ended this round."),
  state.stopped &&
    round === finishedRounds(state).at(-1) &&
    h("p", "The host ended the match early."),
];

/** @param {Round} round */
export function fairPlay(round) {
  const kept = keptCommitment(round);
  if (kept === undefined) return undefined;
  if (!kept) return h("p.warning", "This is not the number that the server committed to.");
  const title = "This page checked the number against the hash sent before the first guess.";
  return h("p.fair", { title }, "✓ Fair play verified");
}

/** Sparks for a win. @param {string | number} key a new one sets them off again */
export function celebration(key) {
  const embers = Array.from({ length: 36 }, (_, index) =>
    h("i", {
      "data-heat": EMBERS[index % EMBERS.length],
      style: { "--turn": `${index * 137.5}deg`, "--reach": `${18 + ((index * 7) % 32)}vmin` },
    }),
  );
  return h("div.celebration", { key, "aria-hidden": true }, embers);
}

/** Everyone's way to the secret, side by side.
 * @param {Match} state @param {Round} round @param {string} viewer */
export function paths(state, round, viewer) {
  const { ended, answers } = round;
  const many = (ended?.results.length ?? 0) > 1;
  const rows = ended?.results.map(({ player, found, rank, guesses: count, score, closest }) => {
    const clues = ended.outcome ? answers : (round.hunts.get(player)?.clues ?? []);
    const known = clues.filter((clue) => clue.value !== undefined);
    const summary = [
      found ? `Found in ${number(count)}` : `Not found, ${guesses(count)}`,
      closest !== undefined && `closest ${number(closest)}`,
      score && counted(score, "point"),
    ];
    return h(
      "li.path",
      { key: player },
      h(
        "p.between",
        h("span.ranked", many && h("b.rank", rank), playerName(state, player, viewer)),
        h("span.progress", summary.filter(Boolean).join(" · ")),
      ),
      known.length > 0 && numberLine(state.settings, [], known, ended.secret),
      chips(known, "Path"),
    );
  });
  return h("ol.paths", { "aria-label": `Paths in round ${round.number}` }, rows);
}

/** A name with its marks. It is isolated, so that its direction stays its own.
 * @param {Match} state @param {string} player @param {string} [viewer] */
export function playerName(state, player, viewer) {
  const seat = state.seats.get(player);
  const departure = state.departures.get(player);
  const marks = [
    player === viewer && "you",
    seat?.bot && "bot",
    seat?.ghost && "ghost",
    departure && !state.removed.has(player) && "left",
  ];
  const badges = marks.map((mark) => mark && [" ", h("small.mark", mark)]);
  return h("span.name", h("bdi", label(state, player)), badges);
}
