// This browser's player: their connection, their name, and the ways into a match.

import { askName } from "../ui/dialogs.js";
import { announce, redraw } from "../ui/frame.js";
import { Connection } from "./connection.js";
import { go } from "./links.js";
import { save, saved } from "./storage.js";

export const connection = new Connection({ token: saved.token, name: saved.name });

let wasOffline = false;

connection.addEventListener("welcome", () => {
  save({ token: connection.welcome?.token, name: connection.welcome?.name });
  redraw();
});

connection.addEventListener("status", () => {
  const offline = connection.status === "offline";
  if (offline !== wasOffline) announce(offline ? "Offline. Reconnecting." : "Back online.");
  wasOffline = offline;
  redraw();
});

/** This player's public id. */
export const me = () => connection.welcome?.player ?? "";

/** Makes a command that opens something safe to send again. */
export const freshKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Asks for a new name, and gives it once the server has taken it. */
export async function changeName() {
  const name = await askName("What should we call you?", connection.welcome?.name ?? "");
  return name === undefined ? undefined : connection.rename(name);
}

/** Sends a command that answers with a match, and goes there. @param {Command} command */
export async function enter(command, { replace = false } = {}) {
  const { match } = await connection.request(command);
  go(`m/${match}`, { replace });
}

/** Opens a match, and gives its code. @param {object} settings */
export async function create(settings) {
  const { match } = await connection.request({ type: "create", key: freshKey(), ...settings });
  // A player may have only so many open matches, and nobody else is waiting in this one.
  if (saved.unfinished?.alone) {
    connection.request({ type: "leave", match: saved.unfinished.code }).catch(() => {});
    save({ unfinished: undefined });
  }
  return match;
}

/** Keeps a screen that nobody attends on the latest match of a run, also after a reload.
 * @param {Game} game @param {string} screen */
export function followRematches(game, screen) {
  const follow = () => game.state?.next && go(`m/${game.state.next}#${screen}`, { replace: true });
  game.onnews = follow;
  follow();
}
