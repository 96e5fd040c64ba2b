// The stage: one picture for the watch screen, the wall, the overlay, TV and the replay.

import { heatOf } from "../board/clues.js";
import { playerName } from "../board/results.js";
import { rushScore } from "../board/score.js";
import { totalWords } from "../match/narration.js";
import { standings } from "../match/standings.js";
import { label } from "../match/state.js";
import {
  capital,
  clueWords,
  counted,
  DIRECTIONS,
  named,
  number,
  roundName,
  withNames,
} from "../match/words.js";
import { h } from "../ui/dom.js";
import { lanesOf, leadersFirst } from "./scene.js";

/** With more players than this, the leaders get a lane each and the rest share one picture. */
export const MOST_LANES = 4;
const LEADERS = 3;
const MOST_CHIPS = 6;

/**
 * @param {Match} state @param {Scene} scene
 * @param {{ tag?: string, hint?: string, foot?: Child, partial?: boolean }} [extras] `hint` stands
 *   in for commentary. A `partial` stage has only some of the players, so it calls nobody first.
 */
export function drawStage(state, scene, { tag, hint, foot, partial } = {}) {
  const { settings } = state;
  const { answer, beats, round } = scene;
  const ahead = answer?.winners ?? beats.at(-1)?.ahead ?? [];
  const all = lanesOf(settings, scene);
  const crowded = all.length > MOST_LANES;
  const front = crowded ? leadersFirst(all, ahead).slice(0, LEADERS) : all;
  const leaders = all.length > 1 && !partial ? (answer ? ahead : ahead.slice(0, 1)) : [];
  return h(
    "section.stage",
    { "aria-label": "Stage", "data-lanes": crowded ? "many" : all.length },
    h(
      "div.set",
      h(
        "p.between.bill",
        h("b", settings.rounds > 1 ? roundName(settings, round) : "The hunt"),
        tag && h("span", { "data-live": tag === "Live" }, tag),
      ),
      score(state, answer ? round : round - 1),
      h(
        "ul.runners",
        { key: round, "aria-label": "Players" },
        front.map((lane) => runner(state, lane, scene, leaders.includes(lane.player))),
        crowded && pack(state, all, scene, partial),
      ),
      answer
        ? verdict(state, answer)
        : commentary(state, beats, crowded ? Math.ceil(all.length / 2) : 1, hint),
      foot,
    ),
  );
}

/** The match as it stood after a round, so that the score gives no later one away.
 * @param {Match} state @param {number} after */
function score(state, after) {
  const { settings, seats, rounds } = state;
  if (seats.size < 2 || settings.rounds < 2) return undefined;
  const table = standings({ ...state, ended: undefined, rounds: rounds.slice(0, after) });
  if (settings.first_to) return rushScore(state, table, "");
  const rows = table
    .slice(0, LEADERS)
    .map((row) => h("li", h("bdi", label(state, row.player)), " ", totalWords(settings, row)));
  return after > 0 && h("ol.so-far", { "aria-label": "The match so far" }, rows);
}

/** @param {Match} state @param {Lane} lane @param {Scene} scene @param {boolean} leads */
function runner(state, lane, scene, leads) {
  const last = lane.guesses.at(-1);
  const [figure, unit] = figureOf(lane, state.rounds[scene.round - 1]?.hunts.get(lane.player));
  const judged = [
    last?.verdict && `${capital(last.verdict)} guess`,
    last?.luck !== "even" && last?.luck,
  ];
  return h(
    "li.runner",
    { key: lane.player, "data-status": lane.status, "data-heat": heatOf(last) },
    h(
      "p.who",
      playerName(state, lane.player),
      leads && h("small.lead", scene.answer ? "first" : "ahead"),
    ),
    h("p.left", h("b", { key: figure }, figure), " ", unit),
    track(state.settings, lane, scene),
    h(
      "div.trail",
      h("ol.chips", { "aria-label": "Guesses" }, lane.guesses.slice(-MOST_CHIPS).map(chip)),
      h("p.judged", { "data-verdict": last?.verdict }, judged.filter(Boolean).join(", ")),
    ),
  );
}

/** @param {Lane} lane @param {Hunt | undefined} hunt @returns {[string, string]} */
function figureOf({ status, guesses, left }, hunt) {
  const count = guesses.length;
  if (status === "found") return ["✓", `Found in ${number(count)}`];
  if (status === "resigned") return ["✕", hunt?.left ? "Left" : "Gave up"];
  if (status === "out") return ["✕", "Out"];
  return left === undefined
    ? [number(count), count === 1 ? "guess" : "guesses"]
    : [number(left), "possible"];
}

/** @param {Beat} beat */
function chip(beat) {
  const { value, direction, temperature, status } = beat;
  const mark = status === "found" ? "✓" : direction && DIRECTIONS[direction].arrow;
  const face = h(
    "span",
    { "aria-hidden": true },
    value === undefined ? mark || temperature || "?" : [h("b", number(value)), mark],
    value !== undefined && temperature && h("small", temperature),
  );
  const words = status === "found" && value === undefined ? "Found it." : clueWords(beat);
  return h(
    "li.chip",
    { key: beat.guesses, "data-heat": heatOf(beat) },
    face,
    h("span.unseen", words),
  );
}

/** Where on a number line a stretch lies. @param {Board} board @param {number} from */
function place({ low, high }, from, to = from) {
  const size = high - low + 1;
  const start = Math.min(Math.max(from, low), high) - low;
  return { "--from": start / size, "--width": (to - from + 1) / size };
}

/** @param {Board} board @param {Lane} lane */
const fitting = (board, { fits }) =>
  fits.map(([from, to]) => h("i.fits", { style: place(board, from, to) }));

/** @param {Board} board @param {Lane} lane @param {Scene} scene */
function track(board, lane, { answer }) {
  const pins = lane.guesses.map(
    (beat) =>
      beat.value !== undefined &&
      h("i.mark-at", { "data-heat": heatOf(beat), style: place(board, beat.value) }),
  );
  const hidden = lane.guesses.length > 0 && lane.guesses.every(({ fits }) => !fits);
  return h(
    "div.course",
    { "aria-hidden": true, "data-hidden": hidden },
    h("small", number(board.low)),
    h("small", number(board.high)),
    fitting(board, lane),
    pins,
    answer?.secret !== undefined && h("i.answer", { style: place(board, answer.secret) }),
  );
}

/** Everyone on one number line, a thin row each. @param {Match} state @param {Lane[]} lanes
 * @param {Scene} scene @param {boolean} [partial] */
function pack({ settings }, lanes, { answer }, partial) {
  const count = (/** @type {string} */ status) =>
    lanes.filter((lane) => lane.status === status).length;
  const hunting = answer ? 0 : count("playing");
  const stopped = lanes.length - count("found") - hunting;
  const counts = [
    `${count("found")} found`,
    hunting && `${hunting} hunting`,
    stopped && `${stopped} did not`,
  ];
  const rows = lanes.map((lane) =>
    h(
      "div",
      { "data-heat": heatOf(lane.guesses.at(-1)), "data-status": lane.status },
      fitting(settings, lane),
    ),
  );
  return h(
    "li.pack",
    { key: "pack" },
    h(
      "p.between",
      h("b", `${partial ? "These" : "All"} ${counted(lanes.length, "player")}`),
      counts.filter(Boolean).join(" · "),
    ),
    h(
      "div.course",
      { "aria-hidden": true },
      rows,
      answer?.secret !== undefined && h("i.answer", { style: place(settings, answer.secret) }),
    ),
  );
}

/** A crowd's beats land too fast to read, so its line changes only at `every` so many.
 * @param {Match} state @param {Beat[]} beats @param {number} every @param {string} [hint] */
function commentary(state, beats, every, hint) {
  const heard = beats.slice(0, beats.length - ((beats.length - 1) % every));
  const line = heard.filter(({ says }) => says).at(-1)?.says;
  return h("div.says", h("p", { key: line }, line ? withNames(state, line) : hint));
}

/** @param {Match} state @param {Answer} answer */
function verdict(state, { secret, winners = [], result, outlook }) {
  const plain = winners.length > 0 ? `${named(state, winners[0])} came first.` : "Nobody won it.";
  return h(
    "div.says",
    { key: "answer" },
    secret !== undefined &&
      h("b.secret-number", h("span.unseen", "The number was "), number(secret)),
    h(
      "p",
      result ? withNames(state, result) : plain,
      outlook && h("small", withNames(state, outlook)),
    ),
  );
}
