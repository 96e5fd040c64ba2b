// One tournament as this page sees it. The server sends its board and your place in it whole, so
// nothing is folded here.

import { go } from "../net/links.js";
import { connection } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { announce, notify, redraw } from "../ui/frame.js";
import { sound } from "../ui/sound.js";
import { SYSTEMS } from "./words.js";

const MOST_REMEMBERED = 10;

export class Cup {
  /** @type {TournamentBoard | undefined} */
  board;
  /** @type {TournamentPlace | undefined} */
  place;
  /** Why it cannot be shown. @type {string | undefined} */
  problem;
  /** The last table that this tab was taken to. @type {YourTable | undefined} */
  visited;
  /** How many screens show it. */
  shown = 0;

  #connection;
  #following = new AbortController();

  /** @param {import("../client/hotcold.js").Connection} via @param {string} code */
  constructor(via, code) {
    this.code = code;
    this.#connection = via;
    /** @param {string} type @param {(message: any) => void} take */
    const on = (type, take) => {
      /** @param {Event} event */
      const hear = (event) => {
        const { detail } = /** @type {CustomEvent} */ (event);
        if (detail.tournament === code) take(detail);
        redraw();
      };
      via.addEventListener(type, hear, this.#following);
    };
    on("tournament_board", (board) => this.#takeBoard(board));
    on("tournament_place", (place) => this.#takePlace(place));
    via.addEventListener("welcome", () => this.#subscribe(), this.#following);
    if (via.welcome) this.#subscribe();
  }

  /** Your table, if this tab has not been to it. One that is opened again has a new time. */
  get called() {
    const { table } = this.place ?? {};
    const same =
      table?.match === this.visited?.match && table?.closes_at === this.visited?.closes_at;
    return same ? undefined : table;
  }

  /** Whether a table may yet be called for you. */
  get expecting() {
    const { status, ended, can_challenge: idle, challenging } = this.place ?? {};
    return !ended && (status === "waiting" || status === "playing") && (!idle || challenging);
  }

  /** Sends a command as this browser's player. @param {string} type @param {object} [fields] */
  send(type, fields) {
    return connection.request({ type, tournament: this.code, ...fields });
  }

  close() {
    this.#following.abort();
    const command = { type: "unwatch_tournament", tournament: this.code };
    if (!this.problem) this.#connection.request(command).catch(() => {});
  }

  async #subscribe() {
    const command = { type: "watch_tournament", tournament: this.code };
    /** @param {string} why */
    const delayed = (why) => {
      if (!this.board) this.problem = why;
      redraw();
    };
    try {
      await this.#connection.request(command, () => !this.#following.signal.aborted, delayed);
      this.problem = undefined;
    } catch (refusal) {
      this.problem = /** @type {Error} */ (refusal).message;
      if (/** @type {{ code?: string }} */ (refusal).code === "no_such_tournament") {
        remember(this.code, undefined);
      }
    }
    redraw();
  }

  /** @param {TournamentBoard} board */
  #takeBoard(board) {
    const act = board.acts?.at(-1);
    if (this.board && act && act.seq !== this.board.acts?.at(-1)?.seq) announce(act.text);
    this.board = board;
  }

  /** @param {TournamentPlace} place */
  #takePlace(place) {
    const before = this.place;
    this.place = place;
    if (this.#connection !== connection || !this.board) return;
    const mine = place.status || this.board.organiser === connection.welcome?.player;
    const going = mine && !place.ended && place.status !== "removed";
    remember(this.code, going ? SYSTEMS[this.board.settings.system].title : undefined);
    if (before && place.status && before.note !== place.note) announce(place.note);
    const { table } = place;
    if (table && table.match !== before?.table?.match) {
      sound("start");
      const offer = { label: "Go to it", act: () => go(`m/${table.match}`) };
      if (!this.shown) notify("Your table in the tournament is ready.", offer);
    }
    if (!this.shown) release(this);
  }
}

/** @type {Map<string, Cup>} */
const followed = new Map();

/** The tournament for a screen, which calls `leave` when it closes. @param {string} code */
export function follow(code) {
  const cup = listenTo(code);
  cup.shown++;
  return cup;
}

/** Follows it with no screen, for as long as a table may be called. @param {string} code */
export function listenTo(code) {
  const cup = followed.get(code) ?? new Cup(connection, code);
  followed.set(code, cup);
  return cup;
}

/** @param {Cup} cup */
export function leave(cup) {
  cup.shown--;
  // The next screen may be of the same tournament.
  queueMicrotask(() => release(cup));
}

/** An entrant who wanders off to another screen is still told of their table. @param {Cup} cup */
function release(cup) {
  if (cup.shown || cup.expecting || followed.get(cup.code) !== cup) return;
  followed.delete(cup.code);
  cup.close();
}

/** Keeps a way back on the first screen, or with no title takes it away.
 * @param {string} code @param {string | undefined} title */
function remember(code, title) {
  const known = saved.tournaments ?? [];
  const others = known.filter((one) => one.code !== code);
  if (others.length < known.length === Boolean(title)) return;
  save({ tournaments: (title ? [{ code, title }, ...others] : others).slice(0, MOST_REMEMBERED) });
}
