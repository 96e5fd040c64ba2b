// Duels of hilo, round after round, told in hotcold's events. game.py is the same game in Python.
import { createHash, randomBytes, randomInt } from "node:crypto";

export function newMatch(code, seats, high) {
  return { code, seats, high, seq: 0, round: 0, secret: 0, salt: "", hunts: {} };
}

// Gives the events that taking this seat caused.
export function sit(match, player) {
  match.hunts[player] = null;
  return Object.keys(match.hunts).length === match.seats ? [startRound(match)] : [];
}

// Gives the guesser's clue, the others' view of it, and the events that follow; null if refused.
export function guess(match, player, round, value) {
  const hunt = match.hunts[player];
  if (!hunt || hunt.found || round !== match.round) return null;
  if (!Number.isInteger(value) || hunt.values.includes(value)) return null;
  hunt.values.push(value);
  hunt.found = value === match.secret;
  if (value <= match.secret) hunt.low = Math.max(hunt.low, hunt.found ? value : value + 1);
  if (value >= match.secret) hunt.high = Math.min(hunt.high, hunt.found ? value : value - 1);
  const seq = ++match.seq;
  const at = Date.now();
  const guesses = hunt.values.length;
  const status = hunt.found ? "found" : "playing";
  const direction = hunt.found ? "correct" : value < match.secret ? "too_low" : "too_high";
  const progress = { type: "clue", match: match.code, seq, at, round, player, guesses, status };
  // Written out, because a spread with added fields is many times slower in V8.
  const clue = {
    type: "clue",
    match: match.code,
    seq,
    at,
    round,
    player,
    guesses,
    status,
    value,
    direction,
    possible: [[hunt.low, hunt.high]],
  };
  const over = hunt.found && Object.values(match.hunts).every((other) => other.found);
  return { clue, progress, after: over ? [endRound(match), startRound(match)] : [] };
}

function event(match, type, fields) {
  return { type, match: match.code, seq: ++match.seq, at: Date.now(), ...fields };
}

function startRound(match) {
  match.round += 1;
  match.secret = randomInt(1, match.high + 1);
  match.salt = randomBytes(16).toString("hex");
  for (const player of Object.keys(match.hunts)) {
    match.hunts[player] = { low: 1, high: match.high, values: [], found: false };
  }
  const commitment = createHash("sha256").update(`${match.salt}:${match.secret}`).digest("hex");
  return event(match, "round_started", { round: match.round, commitment });
}

function endRound(match) {
  const results = Object.entries(match.hunts)
    .sort(([, one], [, other]) => one.values.length - other.values.length)
    .map(([player, { values }], n) => ({
      player,
      found: true,
      guesses: values.length,
      rank: n + 1,
    }));
  const { round, secret, salt } = match;
  return event(match, "round_ended", {
    round,
    secret,
    salt,
    results,
    winners: [results[0].player],
  });
}
