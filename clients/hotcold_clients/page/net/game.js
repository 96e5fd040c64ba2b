// One match as this page sees it: the events so far, their state, its room, and the way to act.

import { evolve, fold, fragmentary } from "../match/state.js";
import { changed, tell } from "./updates.js";

/** Raises each message that is no event, such as `stage`, under its type. */
export class Game extends EventTarget {
  /** The log as this viewer may see it. @type {MatchEvent[]} */
  events = [];
  /** Whether the backlog is here, so that what comes now is news. */
  live = false;
  /** Why the match cannot be shown. @type {string | undefined} */
  problem;
  /** What the server gives the host of a match that needs one. @type {string | undefined} */
  invitation;
  /** @type {Room | undefined} */
  room;
  /** How far each temperature reaches. @type {Band[]} */
  bands = [];
  watchers = 0;
  /** Whether the screen stays on this match when the room's wall moves on. */
  pinned = false;
  /** Gets each event that is news. @type {((event: MatchEvent) => void) | undefined} */
  onnews;

  /** @type {Match | undefined} */
  #state;
  #stale = false;
  #staged = false;
  #following = new AbortController();
  #wanted = () => !this.#following.signal.aborted;

  /** @param {import("./connection.js").Connection} connection @param {string} code
   * @param {{ invite?: string, view?: string }} keys what the link carried
   * @param {boolean} overlay whether this is a stream's overlay, which is no spectator */
  constructor(connection, code, keys = {}, overlay = false) {
    super();
    this.connection = connection;
    this.code = code;
    this.keys = keys;
    this.overlay = overlay;
    /** Settles once there is a state. */
    this.arrived = new Promise((resolve) => this.addEventListener("arrived", resolve));
    /** Settles once the room is here too. */
    this.ready = new Promise((resolve) => this.addEventListener("ready", resolve));
    connection.followers.set(code, (told) => this.#receive(told));
    connection.addEventListener("welcome", () => this.#subscribe(), this.#following);
    if (connection.welcome) this.#subscribe();
  }

  /** The match, once its backlog is here. After a rollback, the old state until the new one is. */
  get state() {
    if (this.#stale && this.live) {
      this.#state = fold(this.events);
      this.#stale = false;
    }
    return this.#state;
  }

  /** Sends a command about this match. @param {string} type @param {object} [fields] */
  send(type, fields) {
    return this.connection.request({ type, match: this.code, ...fields });
  }

  async join() {
    await this.send("join", { invitation: this.keys.invite, ...this.#cursor(this.events.length) });
    await this.#followMore();
  }

  /** Asks for `stage` messages, now and after each break. */
  followStage() {
    this.#staged = true;
    this.#ask("follow_stage").catch(() => {});
  }

  /** The address of another match of this room, with what this one's link carried.
   * @param {string} code @param {string} [screen] */
  pathTo(code, screen) {
    const keys = Object.entries(this.keys).map(([key, value]) => value && `${key}=${value}`);
    const fragment = [screen, ...keys].filter(Boolean).join("&");
    return `m/${code}${fragment && `#${fragment}`}`;
  }

  close() {
    this.#following.abort();
    this.connection.followers.delete(this.code);
    if (!this.problem) this.send("unwatch").catch(() => {});
  }

  /** @param {number} after */
  #cursor(after) {
    return { after, after_at: this.events[after - 1]?.at };
  }

  /** @param {string} type @param {object} [fields] */
  #ask(type, fields) {
    const command = { type, match: this.code, ...fields };
    return this.connection.request(command, this.#wanted, (why) => this.#delayed(why));
  }

  /** Shows why the server is slow to answer, unless the match is already on the screen. @param {string} why */
  #delayed(why) {
    if (this.state) return;
    this.problem = why;
    changed();
  }

  /** `watch` gives a seated player their own view, so it is also the way back to a seat. */
  async #subscribe() {
    // Rivals' guesses came without their numbers. Reading a finished round again brings them.
    const partial = this.live && this.state?.rounds.find(fragmentary);
    const cursor = this.#cursor(partial ? partial.firstSeq : this.events.length);
    try {
      const ok = await this.#ask("watch", {
        view: this.keys.view,
        overlay: this.overlay,
        ...cursor,
      });
      this.invitation = ok.invitation;
      this.live = this.events.length > 0;
      this.problem = undefined;
      this.dispatchEvent(new Event("arrived"));
      this.#answerCall();
      this.#followMore();
    } catch (error) {
      const refusal = /** @type {import("./connection.js").Refusal} */ (error);
      if (refusal.code === "not_invited" && this.keys.view) {
        this.keys.view = undefined;
        tell("That view link has ended, or is incomplete. You see what any spectator sees.");
        await this.#subscribe();
        this.dispatchEvent(new Event("unlinked"));
      } else this.problem = refusal.message;
    }
    changed();
  }

  /** A new subscription brings only events, so the stage and the room are asked for again. */
  async #followMore() {
    if (!this.#wanted()) return;
    if (this.#staged) this.followStage();
    const ok = await this.#ask("follow_room", { invitation: this.keys.invite }).catch(() => {});
    this.bands = ok?.bands ?? this.bands;
    this.dispatchEvent(new Event("ready"));
    changed();
  }

  /** Answers a player's call to take over: a host whose page is open has not gone. */
  #answerCall() {
    const { state } = this;
    if (state?.call && state.host === this.connection.welcome?.player) this.send("take_over");
  }

  /** @param {Told} told */
  #receive(told) {
    if ("seq" in told) this.#append(told);
    else if (told.type === "reset") {
      this.events = [];
      this.live = false;
      tell("The server went back to an earlier point of this match. This is how it stands.");
      // The answer says when the new backlog is complete, or that the match is gone.
      this.#subscribe();
    } else {
      if (told.type === "room") this.#takeRoom(told);
      if (told.type === "crowd") this.watchers = told.watchers ?? 0;
      this.dispatchEvent(new CustomEvent(told.type, { detail: told }));
    }
    changed();
  }

  /** @param {Room} room */
  #takeRoom(room) {
    const linkEnded = this.room?.views?.some((maker) => !room.views?.includes(maker));
    this.room = room;
    // A view link has ended. Subscribing again tells whether it was the one that this page uses.
    if (linkEnded && this.keys.view) this.#subscribe();
  }

  /** @param {MatchEvent} event */
  #append(event) {
    const known = this.events.length;
    if (event.seq > known + 1) return;
    if (event.seq <= known && this.events[event.seq - 1].at !== event.at) {
      this.events.length = event.seq;
    }
    this.events[event.seq - 1] = event;
    const news = this.live && event.seq > known;
    if (news && this.#state && !this.#stale) evolve(this.#state, event);
    else this.#stale = true;
    if (!news) return;
    this.onnews?.(event);
    if (event.type === "host_called") this.#answerCall();
    if (this.#showsPathsAfter(event) && this.state?.rounds.some(fragmentary)) this.#subscribe();
  }

  /** Whether the screen after this event lists everyone's guesses: it does at the match's end, and
   * for a player between rounds, except in a Rush.
   * @param {MatchEvent} event */
  #showsPathsAfter(event) {
    if (event.type !== "round_ended") return event.type === "match_ended";
    const { settings, seats } = /** @type {Match} */ (this.state);
    const more = event.round < settings.rounds && !settings.first_to;
    return more && seats.has(this.connection.welcome?.player ?? "");
  }
}
