// The way from a friend's lobby, or a host's form, to a race that each plays when they like.

import { go } from "../net/links.js";
import { connection, freshKey, inFormWords } from "../net/session.js";

export const ANY_TIME = "Play any time";

/** Opens one, and gives the way there. @param {object} game @param {number} [seconds] */
export async function openRace(game, seconds) {
  const command = { type: "create_tournament", key: freshKey(), system: "own_pace", game };
  const asked = connection.request({ ...command, closes_in_seconds: seconds });
  const { tournament } = await asked.catch(inFormWords);
  return (replace = false) => go(`t/${tournament}`, { replace });
}

/** Gives up a lobby in which its host is alone, for a race of the same game.
 * @param {Game} game @param {Match} state */
export async function insteadOfLobby(game, { settings }) {
  const { mode, low, high, challenge, assist, made_up_names } = settings;
  const goThere = await openRace({ mode, low, high, challenge, assist, made_up_names });
  goThere(true);
  game.connection.offer({ type: "leave", match: game.code });
}
