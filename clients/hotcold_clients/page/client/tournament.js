// One tournament as one client sees it. The server sends its board and your place in it whole, so
// nothing is folded here.

import { Refusal } from "./connection.js";

const TABLE_CLOSED = new Set(["match_full", "no_such_match"]);

export class Tournament extends EventTarget {
  /** Both are here once `subscribe` has ended. */
  board = /** @type {TournamentBoard} */ ({});
  place = /** @type {TournamentPlace} */ ({});

  #connection;
  #join;
  #following = new AbortController();
  /** @type {Error | undefined} */
  #failure;

  /** @param {import("./connection.js").Connection} connection @param {string} code
   * @param {(match: string) => Promise<import("./api.js").Game>} join */
  constructor(connection, code, join) {
    super();
    this.code = code;
    this.link = `${connection.server}/t/${code}`;
    this.#connection = connection;
    this.#join = join;
    /** @param {string} type @param {(message: any) => unknown} take */
    const on = (type, take) => {
      /** @param {Event} event */
      const hear = async (event) => {
        await take(/** @type {CustomEvent} */ (event).detail);
        this.dispatchEvent(new Event("change"));
      };
      connection.addEventListener(type, hear, this.#following);
    };
    on("tournament_board", (board) => board.tournament === code && Object.assign(this, { board }));
    on("tournament_place", (place) => place.tournament === code && Object.assign(this, { place }));
    on("status", () => {});
    on("welcome", () =>
      this.subscribe().catch((refusal) => {
        this.#failure = refusal;
      }),
    );
  }

  subscribe() {
    const command = { type: "watch_tournament", tournament: this.code };
    return this.#connection.request(command, () => !this.#following.signal.aborted);
  }

  /** Sends a command about this tournament. @param {string} type @param {object} [fields] */
  send(type, fields) {
    return this.#connection.request({ type, tournament: this.code, ...fields });
  }

  /** Waits for a new board or place, or a change of the connection. */
  async changed() {
    const failure = this.#failure ?? this.#connection.failure;
    if (failure) throw failure;
    await new Promise((resume) => this.addEventListener("change", resume, { once: true }));
  }

  /** Seats you at each of your tables in turn, until the end or until you are removed. In an
   * own-pace race, it stops after your one table. */
  async *tables() {
    let visited = "";
    while (!(this.place.ended || this.place.played) && this.place.status !== "removed") {
      const { table } = this.place;
      // A table that a failover took away is opened again under its code, with a new time.
      const called = `${table?.match} ${table?.closes_at}`;
      if (!table || called === visited) await this.changed();
      else {
        visited = called;
        const game = await this.#join(table.match).catch((refusal) => {
          if (!TABLE_CLOSED.has(refusal.code)) throw refusal;
        });
        if (game) yield game;
      }
    }
  }

  async close() {
    const message = "This tournament is no longer followed.";
    this.#failure ??= new Refusal({ code: "not_allowed", message });
    this.dispatchEvent(new Event("change"));
    this.#following.abort();
    await this.send("unwatch_tournament").catch(() => {});
  }
}
