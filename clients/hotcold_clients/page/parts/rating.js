import { counted, number } from "../match/words.js";

/** A player's place on a leaderboard, in a sentence. @param {Rating} own */
export function standing({ rating, rounds, ranked, rank, rounds_needed }) {
  const figures = `${rating.toFixed(2)} over ${counted(rounds, "round")}`;
  return rank
    ? `place ${number(rank)} of ${number(ranked)}, with ${figures}.`
    : `${figures}. Listed after ${rounds_needed} more.`;
}
