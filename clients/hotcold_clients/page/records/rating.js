import { counted, number } from "../match/words.js";

export const RATING_EXPLAINED =
  "A rating is guesses a round, so lower is better. Five rounds of 8 guesses are added to " +
  "everyone’s, so it nears a player’s own average only with more rounds.";

/** A player's place on a leaderboard, in a sentence. @param {Rating} own */
export function standing({ rating, rounds, ranked, rank, rounds_needed }) {
  const figures = `rating ${rating.toFixed(2)} over ${counted(rounds, "round")}`;
  return rank
    ? `place ${number(rank)} of ${number(ranked)}, with ${figures}.`
    : `${figures}. Listed after ${rounds_needed} more.`;
}
