// One match as this page sees it: the events so far, their state, and the way to act on it.

import { evolve, fold } from "../match/state.js";
import { notify, redraw } from "../ui/frame.js";

export class Game {
  /** The log as this viewer may see it. @type {MatchEvent[]} */
  events = [];
  /** Whether the backlog is here, so that what comes now is news. */
  live = false;
  /** Why the match cannot be shown. @type {string | undefined} */
  problem;
  /** What the server gives the creator of a match that needs one. @type {string | undefined} */
  invitation;
  /** Gets each event that is news. @type {((event: MatchEvent) => void) | undefined} */
  onnews;

  /** @type {Match | undefined} */
  #state;
  #stale = false;
  #connection;
  #following = new AbortController();

  /** @param {import("./connection.js").Connection} connection @param {string} code */
  constructor(connection, code) {
    this.code = code;
    this.#connection = connection;
    connection.followers.set(code, (told) => this.#receive(told));
    connection.addEventListener("welcome", () => this.#subscribe(), this.#following);
    if (connection.welcome) this.#subscribe();
  }

  /** The match, once its backlog is here. Through a rollback the old state stands in. */
  get state() {
    if (this.#stale && this.live) {
      this.#state = fold(this.events);
      this.#stale = false;
    }
    return this.#state;
  }

  /** Sends a command about this match. @param {string} type @param {object} [fields] */
  send(type, fields) {
    return this.#connection.request({ type, match: this.code, ...fields });
  }

  /** @param {string | undefined} invitation */
  join(invitation) {
    return this.send("join", { invitation, ...this.#cursor(this.events.length) });
  }

  close() {
    this.#following.abort();
    this.#connection.followers.delete(this.code);
    if (!this.problem) this.send("unwatch").catch(() => {});
  }

  /** @param {number} after */
  #cursor(after) {
    return { after, after_at: this.events[after - 1]?.at };
  }

  /** `watch` gives a seated player their own view, so it is also the way back to a seat. */
  async #subscribe() {
    // A finished round that came in part is read again, whole.
    const partial = this.live && this.state?.rounds.find(seenInPart);
    const cursor = this.#cursor(partial ? partial.firstSeq : this.events.length);
    const command = { type: "watch", match: this.code, ...cursor };
    try {
      const ok = await this.#connection.request(command, () => !this.#following.signal.aborted);
      this.invitation = ok.invitation;
      this.live = this.events.length > 0;
      this.problem = undefined;
    } catch (refusal) {
      this.problem = /** @type {Error} */ (refusal).message;
    }
    redraw();
  }

  /** @param {MatchEvent | Reset} told */
  #receive(told) {
    if (told.type === "reset") {
      this.events = [];
      this.live = false;
      notify("The server went back to an earlier point of this match. This is how it stands.");
      // The answer says when the new backlog is complete, or that the match is gone.
      this.#subscribe();
      return;
    }
    const known = this.events.length;
    if (told.seq > known + 1) return;
    if (told.seq <= known && this.events[told.seq - 1].at !== told.at)
      this.events.length = told.seq;
    this.events[told.seq - 1] = told;
    const news = this.live && told.seq > known;
    if (news && this.#state && !this.#stale) evolve(this.#state, told);
    else this.#stale = true;
    if (news) this.onnews?.(told);
    if (news && told.type === "round_ended" && this.state?.rounds.some(seenInPart)) {
      this.#subscribe();
    }
    redraw();
  }
}

/** @param {Round} round */
const seenInPart = (round) =>
  round.ended?.secret !== undefined &&
  [...round.hunts.values()].some((hunt) => hunt.clues.some((clue) => clue.value === undefined));
