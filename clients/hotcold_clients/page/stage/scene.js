// What the stage draws at one moment: a round's beats, gathered into a lane for each player.

import { sizeOf } from "../match/words.js";

/** A round with no stage from the server, from the clues that this viewer was sent.
 * @param {Round} round @param {{ progressOnly?: boolean }} [options] @returns {Scene} */
export function sceneOfClues(round, { progressOnly = false } = {}) {
  /** @type {Beat[]} */
  const beats = [...round.hunts].flatMap(([player, { clues, status }]) => [
    ...timed(round, clues).map(
      ({ ms, guesses, status, value, direction, temperature, trend, possible }) => ({
        ms,
        player,
        guesses,
        status,
        ...(progressOnly ? {} : { value, direction, temperature, trend, fits: possible }),
        left: progressOnly ? undefined : possible && sizeOf(possible),
      }),
    ),
    ...(status === "resigned" ? [{ ms: Infinity, player, guesses: clues.length, status }] : []),
  ]);
  beats.sort((a, b) => a.ms - b.ms);
  return { round: round.number, players: [...round.hunts.keys()], beats };
}

/** One player's clues, each with their time at it, net of their connection.
 * @template {{ at: number, credit_ms?: number }} Guess @param {Round} round @param {Guess[]} clues */
function timed({ startsAt }, clues) {
  let credit = 0;
  return clues.map((clue) => {
    credit += clue.credit_ms ?? 0;
    return { ...clue, ms: clue.at - startsAt - credit };
  });
}

/** @param {Board} board @param {Scene} scene @returns {Lane[]} */
export function lanesOf({ low, high }, { players, beats }) {
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  for (const player of players) {
    const fits = /** @type {Pairs} */ ([[low, high]]);
    lanes.set(player, { player, status: "playing", guesses: [], fits, left: high - low + 1 });
  }
  for (const beat of beats) {
    const lane = lanes.get(beat.player);
    if (!lane) continue;
    lane.status = beat.status;
    if (beat.status === "resigned") continue;
    lane.guesses.push(beat);
    lane.fits = beat.fits ?? lane.fits;
    lane.left = beat.left;
  }
  return [...lanes.values()];
}

/** Those whom the server calls ahead, then the finders, then whoever is closest.
 * @param {Lane[]} lanes @param {string[]} ahead */
export function leadersFirst(lanes, ahead) {
  /** @param {Lane} lane */
  const order = ({ player, status, left, guesses }) => [
    ahead.includes(player) ? ahead.indexOf(player) : ahead.length,
    ["found", "playing", "out", "resigned"].indexOf(status),
    status === "found" ? guesses.length : (left ?? Number.MAX_SAFE_INTEGER),
  ];
  return lanes
    .map((lane) => ({ lane, keys: order(lane) }))
    .sort((a, b) => a.keys.map((key, at) => key - b.keys[at]).find(Boolean) ?? 0)
    .map(({ lane }) => lane);
}
