// The way from a friend's lobby, or a host's form, to a race that each plays when they like.

import { go } from "../net/links.js";
import { connection, freshKey, inFormWords } from "../net/session.js";
import { awaited } from "../ui/frame.js";

export const ANY_TIME = "Play any time";

/** Opens one, and gives its code. @param {object} game @param {number} [seconds]
 * @returns {Promise<string>} */
export async function openRace(game, seconds) {
  const command = { type: "create_tournament", key: freshKey(), system: "own_pace", game };
  const asked = connection.request({ ...command, closes_in_seconds: seconds });
  return (await asked.catch(inFormWords)).tournament;
}

/** Gives up a lobby in which its host is alone, for a race of the same game.
 * @param {Game} game @param {Match} state */
export async function insteadOfLobby(game, { settings }) {
  const { mode, low, high, challenge, assist, made_up_names } = settings;
  const race = await openRace({ mode, low, high, challenge, assist, made_up_names });
  await game.send("end_match", { moved_to: race });
}

/**
 * Takes a screen from a lobby to the race that replaced it. A view link stays where it is.
 * @param {Game} game @param {string} [fragment] the race's screen
 * @returns {() => boolean} to call at each draw: whether the screen may be about to leave
 */
export function followMove(game, fragment = "") {
  /** @type {Slot<Ok> | undefined} */
  let asked;
  let gone = false;
  return () => {
    const { state, keys } = game;
    if (!state?.stopped || state.round || keys.view) return false;
    asked ??= awaited(game.send("find_moved", { invitation: keys.invite }));
    const race = asked.value?.tournament;
    if (race && !gone) {
      gone = true;
      queueMicrotask(() => go(`t/${race}${fragment}`, { replace: true }));
    }
    return gone || !(asked.value || asked.problem);
  };
}
