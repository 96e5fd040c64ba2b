// One tournament as this page sees it. The server sends its board and your place in it whole, so
// nothing is folded here.

import { connection } from "../net/session.js";
import { save } from "../net/storage.js";
import { announce, redraw } from "../ui/frame.js";
import { sound } from "../ui/sound.js";

/** The last table that this tab was taken to, in each tournament. @type {Map<string, YourTable>} */
export const visited = new Map();

export class Cup {
  /** @type {TournamentBoard | undefined} */
  board;
  /** @type {TournamentPlace | undefined} */
  place;
  /** Why it cannot be shown. @type {string | undefined} */
  problem;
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
    const last = visited.get(this.code);
    const same = table?.match === last?.match && table?.closes_at === last?.closes_at;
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
    if (before && place.status && before.note !== place.note) announce(place.note);
    const { table } = place;
    if (table && table.match !== before?.table?.match) sound("start");
  }
}

/** @type {Map<string, Cup>} */
const followed = new Map();

/** The tournament for a screen, which calls `leave` when it closes. @param {string} code */
export function follow(code) {
  const cup = followed.get(code) ?? new Cup(connection, code);
  followed.set(code, cup);
  cup.shown++;
  return cup;
}

/** @param {Cup} cup */
export function leave(cup) {
  cup.shown--;
  // The next screen may be of the same tournament.
  queueMicrotask(() => {
    if (!cup.shown && followed.get(cup.code) === cup && followed.delete(cup.code)) cup.close();
  });
}

/** An older page kept a player's tournaments in the browser. The server puts a tournament in the
 * list of whoever watches it and has a part in it. @param {{ code: string }[]} remembered */
export async function handOver(remembered) {
  for (const { code: tournament } of remembered) {
    // A refusal means that it has been deleted.
    await connection.request({ type: "watch_tournament", tournament }).catch(() => {});
    if (!followed.has(tournament)) connection.offer({ type: "unwatch_tournament", tournament });
  }
  save({ tournaments: undefined });
}
