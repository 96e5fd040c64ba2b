// The host's choice of race, and its start. A race that is opened from the page does not start when
// its seats fill: the host's page starts it, once the host is looking.

import { touchScreen } from "../board/keypad.js";
import { go } from "../net/links.js";
import { connection, freshKey, me } from "../net/session.js";
import { button, choices, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { redraw } from "../ui/frame.js";

const GOALS = [3, 5, 7];
const ROUNDS = [1, 3, 5];
const LIVE = { spectators_see: "everything" };

/** The matches whose settings the host has open, by code. @type {Set<string>} */
const changing = new Set();
/** The matches whose `start` is on its way. @type {Set<string>} */
const starting = new Set();

addEventListener("focus", redraw);
document.addEventListener("visibilitychange", redraw);

/** On a computer, a window can stay visible behind the app in which the link is being sent. */
const looking = () => !document.hidden && (touchScreen.matches || document.hasFocus());

/** Whether a race has all its players, and waits only for its host. @param {Match} state */
export const readyToStart = ({ startHeld, settings, seats, round, ended }) =>
  startHeld && !settings.manual_start && !round && !ended && seats.size === settings.seats;

/** Call it at each draw of a host's screen. @param {Game} game @param {Match} state */
export function startWhenReady(game, state) {
  const { code } = game;
  if (state.host !== me() || !readyToStart(state) || !looking()) return;
  if (changing.has(code) || starting.has(code) || document.querySelector("dialog")) return;
  starting.add(code);
  // After a break it is sent again only if the host is still looking. Otherwise a later draw asks.
  connection.request({ type: "start", match: code, round: 1 }, looking).catch((refusal) => {
    if (refusal.code !== "cancelled") throw refusal;
    starting.delete(code);
  });
}

/** @param {Game} game @param {Match} state */
export function raceSettings(game, { settings }) {
  if (!game.room?.you.can_set_race) return undefined;
  const { first_to: goal, rounds, format, rivals_see: rivals } = settings;
  const set = (/** @type {object} */ change) => game.send("set_race", change);
  /** @type {[string, string][]} */
  const kinds = [
    ["sprint", "Rush: first to find it"],
    ["duel", "Duel: fewest guesses"],
  ];
  /** @param {string} legend @param {number[]} usual @param {number} now @param {string} field */
  function length(legend, usual, now, field) {
    const all = [...new Set([...usual, now])].sort((a, b) => a - b);
    const options = all.map((count) => /** @type {[number, string]} */ ([count, String(count)]));
    return choices(legend, options, now, (count) => set({ [field]: count }));
  }
  /** @type {Attributes["ontoggle"]} */
  const ontoggle = ({ currentTarget }) => {
    if (currentTarget.open) changing.add(game.code);
    else changing.delete(game.code);
    redraw();
  };
  return h(
    "details",
    { open: changing.has(game.code), ontoggle },
    h("summary", "Change the race"),
    h(
      "div.stack",
      choices("Kind of race", kinds, goal || format === "duel" ? format : "", (kind) =>
        set({ format: kind }),
      ),
      goal
        ? length("First to", GOALS, goal, "first_to")
        : length("Rounds", ROUNDS, rounds, "rounds"),
      toggle(
        "Spectators see the clues live",
        "A spectator could then help a player. Everybody is told before the start.",
        settings.spectators_see === "everything",
        (live) => set(live ? LIVE : { spectators_see: rivals === "heat" ? "heat" : "progress" }),
      ),
    ),
  );
}

/** A bot needs no time to get ready, so adding one also ends the changing of the race.
 * @param {Game} game @param {string} level */
export async function addBot(game, level) {
  await game.send("add_bot", { level, key: freshKey() });
  changing.delete(game.code);
  redraw();
}

/** One press, since a bot does not mind what spectators tell its rival.
 * @param {Game} game @param {Match} state */
export const liveBotButton = (game, { settings }) =>
  game.room?.you.can_set_race &&
  settings.seats === 2 &&
  settings.spectators_see !== "everything" &&
  button("Race a bot, live for spectators", async () => {
    await game.send("set_race", LIVE);
    await addBot(game, "steady");
  });

/** Opens or joins the room's next match, and gives its code. @param {Game} game */
export async function openRematch({ code, room }) {
  const hold = room?.host === me() && room.seats > 1;
  return (await connection.request({ type: "rematch", match: code, hold_start: hold })).match;
}

/** @param {Game} game */
export const rematch = async (game) => go(`m/${await openRematch(game)}`);

/** @param {Game} game */
export async function rematchToChange(game) {
  const match = await openRematch(game);
  changing.add(match);
  go(`m/${match}`);
}

/** @param {Game} game */
export async function rematchLive(game) {
  const match = await openRematch(game);
  await connection.request({ type: "set_race", match, ...LIVE });
  go(`m/${match}`);
}
