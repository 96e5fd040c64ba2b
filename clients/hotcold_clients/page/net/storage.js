// What this browser remembers. A copy rides in the tab's history entry, which outlives a reload
// even where storage is blocked. An embed has no identity, so it neither reads nor writes any of it.

import { embedded, ROOT } from "./links.js";

const KEY = `hotcold:1:${ROOT.pathname}`;

/**
 * @typedef {object} Saved
 * @property {string} [token]
 * @property {string} [name] one from an identity link or an older page, until the server has it
 * @property {boolean} [adopted] whether this page is still to say whose link it has taken
 * @property {Waiting[]} [others] the other players who take turns on this device
 * @property {boolean} [sound]
 * @property {boolean} [hideTimer]
 * @property {Choice} [choice]
 * @property {boolean} [muted] whether reactions are hidden
 * @property {"rush" | "duel"} [race] what Race a friend and Quick match play
 * @property {boolean} [listed] whether others may watch your quick matches
 * @property {{ code: string }[]} [tournaments] what an older page kept, until it is handed over
 * @property {Guess[]} [outbox] guesses that have no answer yet
 * @property {boolean} [offeredKeeping] whether the identity link was shown or declined
 */

/** @returns {Saved | undefined} */
function stored() {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? "{}");
  } catch {
    return undefined;
  }
}

/** @type {Saved} */
export const saved = embedded ? {} : (stored() ?? { ...history.state });

/** @param {Saved} changes */
export function save(changes) {
  Object.assign(saved, changes);
  if (embedded) return;
  try {
    localStorage.setItem(KEY, JSON.stringify({ ...stored(), ...changes }));
  } catch {
    history.replaceState(saved, "");
  }
}

// Reload when another tab adopts an identity. Otherwise this one would write the old one back.
addEventListener("storage", ({ key, oldValue }) => {
  const { token } = JSON.parse((key === KEY && oldValue) || "{}");
  if (token && token !== stored()?.token) location.reload();
});
