// This browser's player: their connection, their name, and the ways into a match.

import { Connection, freshKey } from "../client/connection.js";
import { isolated, nameRefused } from "../match/words.js";
import { go, ROOT } from "./links.js";
import { save, saved } from "./storage.js";
import { changed, tell } from "./updates.js";

export { freshKey };

/** @param {Partial<Identity>} hello */
export function open(hello) {
  const opened = new Connection(ROOT.href.slice(0, -1), hello);
  opened.addEventListener("change", changed);
  opened.addEventListener("notice", (event) => tell(/** @type {CustomEvent} */ (event).detail));
  addEventListener("online", () => opened.probe());
  addEventListener("offline", () => opened.drop());
  return opened;
}

export const connection = open({ token: saved.token });

connection.addEventListener("welcome", () => {
  save({ token: connection.welcome?.token });
  changed();
});

connection.addEventListener("welcome", handOverName, { once: true });

/** The server takes a saved name only for a player who has none, and has not been forgotten. */
async function handOverName() {
  const { name, adopted } = saved;
  // A name that is refused is dropped like one that is taken.
  const ok = name ? await connection.setName(name, { ifUnnamed: true }).catch(() => null) : null;
  if (connection.failure || !(name || adopted)) return;
  save({ name: undefined, adopted: undefined });
  const now = connection.welcome?.name ?? "";
  if (ok?.name_refused) tell(nameRefused(now));
  else if (adopted) tell(`You are ${isolated(now)} in this browser now.`);
}

connection.addEventListener("status", changed);

/** @type {Connection | undefined} */
let nobody;

/** A second connection with no identity, which is sent only what any spectator may see. */
export function anonymous() {
  nobody ??= open({});
  return nobody;
}

/** Checks that the sockets are alive. After a phone was locked, one can be dead with no sign. */
export function probeConnections() {
  connection.probe();
  nobody?.probe();
}

/** This player's public id. */
export const me = () => connection.welcome?.player ?? "";

/** Sends a command that answers with a match, and goes there. @param {Command} command */
export async function enter(command, { replace = false } = {}) {
  const { match } = await connection.request(command);
  go(`m/${match}`, { replace });
}

/** Opens a match, and goes there.
 * @param {object} settings @param {(code: string) => unknown} [prepare] runs just before going */
export async function create(settings, prepare) {
  const command = { type: "create", key: freshKey(), ...settings };
  const { match } = await connection.request(command).catch(inFormWords);
  prepare?.(match);
  go(`m/${match}`);
}

/** @type {Record<string, string>} */
export const FIELD_LABELS = {
  low: "From",
  high: "To",
  seats: "Seats",
  rounds: "Rounds",
  first_to: "First to",
  round_seconds: "Round seconds",
  countdown_seconds: "Countdown seconds",
};

/** The server names a setting as the protocol does, and a form has its own label for it.
 * @param {Error} refusal @returns {never} */
export function inFormWords(refusal) {
  refusal.message = refusal.message.replace(/The setting (\w+)/, (words, setting) =>
    setting in FIELD_LABELS ? `“${FIELD_LABELS[setting]}”` : words,
  );
  throw refusal;
}
