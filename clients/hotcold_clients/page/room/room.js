// The room that a run of rematches is: its tally, where it is now, and your place in it. The
// server says what you may do there, so nothing is offered that it would refuse.

import { spectatorWords, wayToRematch } from "../match/narration.js";
import { playedOut } from "../match/standings.js";
import { openRound, present, seated } from "../match/state.js";
import { minutes, named } from "../match/words.js";
import { go } from "../net/links.js";
import { connection, me } from "../net/session.js";
import { secondsUntil } from "../ui/clock.js";
import { button, primary, quiet } from "../ui/controls.js";
import { changeName, sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { rematch } from "./race.js";

const MOST_TALLIED = 4;
/** A host who is connected is given longer than this to answer a call. */
const BRIEF_CALL_MS = 60_000;

/** Matches won in this room. @param {Room | undefined} room */
export function tally(room) {
  if (!room || room.seats < 2) return undefined;
  if (room.number < 2 && !(room.phase === "over" && room.you.can_rematch)) return undefined;
  const members = room.members.filter(({ seat }) => seat !== "removed");
  const shown = members.length > MOST_TALLIED ? members.filter(({ wins }) => wins) : members;
  const items = shown
    .sort((a, b) => (b.wins ?? 0) - (a.wins ?? 0))
    .filter(({ player }, place) => place < MOST_TALLIED || player === me())
    .map(({ name, wins }) => h("span", h("bdi", name), " ", h("b", wins ?? 0), " "));
  return items.length > 0 && h("p.tally", h("span.note", "Matches won: "), items);
}

/** Whether the room says that this member has no connection. @param {Room | undefined} room
 * @param {string} player */
export const offline = (room, player) =>
  room?.members.some((member) => member.player === player && member.online === false);

/** The seats that are neither taken nor held. @param {Game} game @param {Match} state */
export const freeSeats = ({ room }, state) =>
  state.settings.seats -
  present(state).length -
  (room?.members.filter(({ seat }) => seat === "held").length ?? 0);

/** A match whose room has moved on, with the names as the host has them now. Its own log cannot
 * take a rename or a removal any more. @param {Game} game @returns {Match} */
export function withRoomsNames({ state, room, code }) {
  const match = /** @type {Match} */ (state);
  if (!room || room.current === code) return match;
  const [seats, removed] = [new Map(match.seats), new Set(match.removed)];
  for (const { player, name, seat } of room.members) {
    const old = seats.get(player);
    if (old) seats.set(player, { ...old, name });
    if (old && seat === "removed") removed.add(player);
  }
  return { ...match, seats, removed };
}

/** Under an old match: the way to the room's newest.
 * @param {Game} game @param {boolean} offered whether the screen has its own Rematch button */
export function roomNow(game, offered) {
  const { room } = game;
  if (!room || room.current === game.code) return undefined;
  const href = game.pathTo(room.current);
  if (room.phase === "over") {
    return h("p.note", "This room has played since. ", h("a", { href }, "See its latest result"));
  }
  const { can_rematch: belongs, can_sit: welcome } = room.you;
  // The screen's own button says that a rematch is open. A banner would move it under a finger.
  if (belongs && offered) return undefined;
  const way = belongs
    ? button(wayToRematch(room), () => rematch(game))
    : h("a.button", { href }, welcome ? "Go to the rematch" : "Watch the rematch");
  const waiting = room.members.filter(({ seat }) => seat === "taken").length;
  const news =
    room.phase === "lobby"
      ? `A rematch is open: ${waiting} of ${room.seats} are in.`
      : "A rematch is being played.";
  return h("div.banner", h("p", news), way);
}

/**
 * Takes a screen that nobody attends to each match that the host moves to. An old link stays on
 * its own result, so Back puts the final standings on the wall again.
 * @param {Game} game @param {string} [screen] @param {string} [from] where the wall was at first
 * @returns {() => void} to call whenever the screen has nothing left to show
 */
export function followWall(game, screen, from = game.room?.wall) {
  let seen = from;
  return () => {
    const wall = game.room?.wall;
    if (!wall || game.pinned || wall === seen || wall === game.code) return;
    seen = wall;
    queueMicrotask(() => go(game.pathTo(wall, screen)));
  };
}

/** Opening a link never takes a seat: this does. @param {Game} game @param {Match} state */
export function seatOffer(game, state) {
  const you = game.room?.you;
  if (seated(state, me())) {
    const late = openRound(state)?.hunts.has(me()) === false;
    return late && h("p.banner", "You have a seat, and play from the next round.");
  }
  if (!you || state.settings.seats === 1) return undefined;
  // A host with no seat held for them chose not to play.
  if (state.host === me() && you.seat !== "held") return undefined;
  if (!you.can_sit) {
    const aside = state.round && you.seat !== "removed";
    return you.why_not && h(aside ? "p.note.reason" : "p.banner", you.why_not);
  }
  const label = state.round ? "Join from the next round" : "Join the match";
  return h(
    "div.banner.offer",
    primary(label, () => game.join(), { focus: true }),
    seatWords(you, state.settings),
    h("p.terms", spectatorWords(state.settings)),
  );
}

/** The name that you would sit under. It can be changed only if the match lets you choose it.
 * @param {Room["you"]} you @param {Settings} settings */
function seatWords({ seat, sits_as: given }, settings) {
  if (seat === "held") return h("p", "Your seat is held for you.");
  const name = h("span", "as ", h("bdi", h("b", given ?? connection.welcome?.name)));
  if (given) return h("p", name, ", the name that you were given for this match");
  const change = quiet("Change name", () => changeName());
  return !settings.made_up_names && h("p.row", name, change);
}

/** A call for a host who has gone. A host's own page answers it. @param {Match} state */
export function hostCall(state) {
  const { call } = state;
  if (!call || state.host === me()) return undefined;
  const left = h("b", { role: "timer" }, minutes(secondsUntil(call.until)));
  const caller = call.player === me() ? "You become" : `${named(state, call.player)} becomes`;
  const connected = call.until - call.at > BRIEF_CALL_MS;
  const why = connected ? "The host is online, and has been called." : "The host has gone.";
  const words = [`${why} ${caller} host in `, left, " if there is no answer."];
  return h("p.banner.hostless", h("span", words));
}

/** Not offered while the host has this room on screen, since their page would answer at once.
 * @param {Game} game */
export function takeOverOffer(game) {
  const { room } = game;
  if (!room?.you.can_call_at || room.host_online !== false) return undefined;
  const offer = button("Host gone? Take over", () => game.send("take_over"));
  const news = h(
    "p",
    { role: "status" },
    "The host is not here, and the match is waiting for them.",
  );
  return secondsUntil(room.you.can_call_at) === 0 && h("div.banner.hostless", news, offer);
}

/** @param {Game} game */
export const takeBackButton = (game) =>
  game.room?.you.can_take_back &&
  // The desk comes up at the top, and this button is at the foot.
  quiet("Take the room back", () => game.send("take_over").then(() => scrollTo(0, 0)));

/** Tells a player that rivals have lost their connection, and offers the win where the rules do.
 * @param {Game} game @param {Match} state */
export function absence(game, state) {
  const away = [...state.away].filter((player) => player !== me());
  if (away.length === 0 || !seated(state, me())) return undefined;
  const who = away.length > 1 ? `${away.length} players are` : `${named(state, away[0])} is`;
  const claim = game.room?.you.can_claim && primary("Claim the win", () => game.send("claim_win"));
  return h("div.banner.absence", h("p", `${who} away, with no connection.`), claim);
}

/** What leaving would cost, in sentences. @param {Match} state */
function costOfLeaving(state) {
  const others = present(state).filter(({ id }) => id !== me());
  const heirs = others.some(({ level, ghost }) => !level && !ghost);
  const hosting = state.host === me();
  const playing = state.round && seated(state, me());
  const done = playedOut(state, me());
  return [
    state.created.table && !done && "You forfeit this table.",
    hosting && heirs && "One of the players becomes the host.",
    playing && done && "You have finished, so your result stands.",
    playing && !done && others.length > 0 && "You rank below whoever stays.",
    playing && "You cannot come back to this match.",
    state.round && !heirs && (hosting || !state.host) && "The match closes.",
  ].filter(Boolean);
}

/** @param {Game} game @param {Match} state */
export function leaveButton(game, state) {
  const belongs = state.host === me() || seated(state, me()) || game.room?.you.seat === "held";
  if (!belongs) return undefined;
  return quiet("Leave", async () => {
    const costs = costOfLeaving(state);
    if (costs.length > 0 && !(await sure("Leave this match?", costs.join(" "), "Leave"))) return;
    await game.send("leave");
    go(state.created.table ? `t/${state.created.table.tournament}` : "./");
  });
}
