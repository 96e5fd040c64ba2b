// What waits for this player, as the server tells it, and when their figures need fetching again.

import { connection } from "./session.js";
import { changed } from "./updates.js";

const DAY_MS = 86_400_000;
/** The records are written just after a match ends, perhaps by another node. */
const RECORDS_MS = 1000;

/** Most urgent first. @type {Call[]} */
let current = [];
let following = false;
let changes = 0;
let timer = 0;

export const myCalls = () => current;

/** Changes whenever the player's lists or records may have. */
export const edition = () => `${changes} ${Math.floor(connection.now() / DAY_MS)}`;

function outdate() {
  changes++;
  changed();
}

/** From now on, the server counts this player as one who can be reached. */
export function followCalls() {
  if (following) return;
  following = true;
  const follow = () => connection.request({ type: "follow_calls" });
  connection.addEventListener("welcome", follow);
  if (connection.welcome) follow();
}

connection.addEventListener("calls", (event) => {
  current = /** @type {CustomEvent} */ (event).detail.calls;
  clearTimeout(timer);
  if (changes > 0) timer = setTimeout(outdate, RECORDS_MS);
  outdate();
});
addEventListener("popstate", () => changes++);
