// What each event changed in the state, found by comparing the state before it and after it.

import { evolve, fold, label } from "./state.js";

const LAST_FEW = 3;

/** @typedef {{ path: string, before?: string, after?: string }} Change */

/** The changes made by each event from `first` to `last`.
 * @param {MatchEvent[]} events @param {number} first @param {number} last @returns {Change[][]} */
export function changesOf(events, first, last) {
  const state = fold(events.slice(0, Math.max(1, first - 1)));
  // No event changes a round before the current one, and a long match has many.
  const settled = Math.max(0, state.rounds.length - 1);
  let before = first === 1 ? new Map() : fieldsOf(state, settled);
  return events.slice(first - 1, last).map((event) => {
    if (event.seq > 1) evolve(state, event);
    const after = fieldsOf(state, settled);
    const changes = [...new Set([...before.keys(), ...after.keys()])]
      .filter((path) => before.get(path) !== after.get(path))
      .map((path) => ({
        path: withNames(state, path),
        before: before.get(path),
        after: after.get(path),
      }));
    before = after;
    return changes;
  });
}

/** Each value of the state as text, by its path. @param {Match} state @param {number} settled */
function fieldsOf({ round: _, rounds, ...rest }, settled) {
  const recent = new Map(rounds.slice(settled).map((round) => [round.number, round]));
  return new Map(leaves({ ...rest, rounds: recent }, ""));
}

/** @param {any} value @param {string} path @returns {Generator<[string, string]>} */
function* leaves(value, path) {
  if (value === undefined) return;
  if (value instanceof Set || Array.isArray(value)) {
    const items = [...value];
    const cut =
      items.length > LAST_FEW && items[0]?.seq
        ? ["…", ...items.slice(-LAST_FEW).map(text)]
        : items.map(text);
    if (items.length > 0) yield [path, `[${cut.join(", ")}]`];
  } else if (typeof value !== "object" || !value || value.seq) {
    yield [path, text(value)];
  } else {
    for (const [key, part] of value instanceof Map ? value : Object.entries(value)) {
      yield* leaves(part, path ? `${path}.${key}` : key);
    }
  }
}

/** The state keeps some events whole, and those go by their numbers. @param {any} value */
const text = (value) => (value?.seq ? `event ${value.seq}` : JSON.stringify(value));

/** A path with names in place of players' ids. @param {Match} state @param {string} path */
const withNames = (state, path) =>
  path
    .split(".")
    .map((key) => (state.seats.has(key) ? `\u2068${label(state, key)}\u2069` : key))
    .join(".");
