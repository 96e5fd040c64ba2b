// One match as one client sees it: the events so far, their state, its room, and the moves.

import { attempts } from "../match/modes.js";
import { evolve, fold, fragmentary, openRound } from "../match/state.js";
import { Refusal } from "./connection.js";

/** Raises `change`, and each message that is no event, such as `stage`, under its type. */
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
  /** Why it is no longer followed. @type {Error | undefined} */
  #failure;
  /** The round of the turn that `turns` gave last. @type {number | undefined} */
  #turnRound;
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
    connection.addEventListener("status", () => this.#changed(), this.#following);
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

  /** What a friend opens to take a seat. */
  get link() {
    const fragment = this.invitation ? `#invite=${this.invitation}` : "";
    return `${this.connection.server}/m/${this.code}${fragment}`;
  }

  /** Your turn, if you can guess now. @returns {Turn | undefined} */
  get turn() {
    const { state } = this;
    const round = state && openRound(state);
    const hunt = round && this.#hunt(round.number);
    if (!round || hunt?.status !== "playing") return undefined;
    const { settings } = state;
    const { clues, possible } = hunt;
    const attemptsLeft = clues.length ? clues.at(-1)?.attempts_left : attempts(settings);
    return { settings, round: round.number, clues: [...clues], possible, attemptsLeft };
  }

  /** Waits for the next message about this match, or a change of the connection. */
  async changed() {
    const failure = this.#failure ?? this.connection.failure;
    if (failure) throw failure;
    await new Promise((resume) => this.addEventListener("change", resume, { once: true }));
  }

  /** Waits until the state meets the condition. @param {(state: Match) => unknown} condition */
  async until(condition) {
    while (!(this.state && condition(this.state))) await this.changed();
    return this.state;
  }

  /** Each event from the first to `match_ended`, and from the first again after a `reset`. */
  async *[Symbol.asyncIterator]() {
    let log = this.events;
    for (let given = 0; ; ) {
      if (log !== this.events) [log, given] = [this.events, 0];
      if (given >= log.length) await this.changed();
      else {
        const event = log[given++];
        yield event;
        if (event.type === "match_ended") return;
      }
    }
  }

  /** Yields whenever you can guess, until the match ends. */
  async *turns() {
    try {
      while (!this.state?.ended) {
        const { turn } = this;
        if (!turn) await this.changed();
        else {
          this.#turnRound = turn.round;
          const known = this.events.length;
          yield turn;
          // If the caller made no move, a loop of promises alone would never let the socket be read.
          if (this.events.length === known) await new Promise((resume) => setTimeout(resume));
        }
      }
    } finally {
      this.#turnRound = undefined;
    }
  }

  /** Guesses, and gives the clue: the earlier one for a repeated number. Inside `turns` it gives
   * nothing if the round ended first. @param {number} value */
  async guess(value, round = this.#turnRound ?? this.#roundNumber()) {
    const clue = () => this.#hunt(round)?.clues.find((given) => given.value === value);
    try {
      do {
        await this.send("guess", { round, value });
        // After a break, the answer can overtake the events that were missed.
        if (!clue()) await this.#subscribe();
        if (this.#failure && !clue()) throw this.#failure;
      } while (!clue());
    } catch (error) {
      if (round !== this.#turnRound || !(await this.#cameTooLate(error))) throw error;
    }
    return clue();
  }

  /** In reverse mode, says how the computer's guess compares with your number.
   * @param {Direction} direction */
  async answer(direction) {
    const value = this.state?.round?.questions.at(-1)?.value ?? 0;
    await this.send("answer", { round: this.#roundNumber(), value, direction });
  }

  /** As the host, starts the match, or the next round where each is started by hand. */
  async start() {
    await this.send("start", { round: this.#roundNumber() + (this.state?.round?.ended ? 1 : 0) });
  }

  async resign() {
    await this.send("resign", { round: this.#roundNumber() });
  }

  async leave() {
    await this.send("leave");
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

  async close() {
    const message = "This match is no longer followed. Watch it to follow it again.";
    this.#failure ??= new Refusal({ code: "not_allowed", message });
    this.dispatchEvent(new Event("change"));
    this.#following.abort();
    this.connection.followers.delete(this.code);
    if (!this.problem) await this.send("unwatch").catch(() => {});
  }

  #roundNumber() {
    return this.state?.round?.number ?? 1;
  }

  /** @param {number} round */
  #hunt(round) {
    return this.state?.rounds[round - 1]?.hunts.get(this.connection.welcome?.player ?? "");
  }

  /** @param {unknown} error */
  async #cameTooLate(error) {
    if (!(error instanceof Refusal)) return false;
    if (error.code !== "not_a_player") return error.code === "round_not_open";
    // A claim takes the seat of a player who was offline, so its events may not be here yet.
    await this.#subscribe();
    return this.state?.claim !== undefined;
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
    this.connection.dispatchEvent(new Event("change"));
  }

  /** @param {string} sentence */
  #tell(sentence) {
    this.connection.dispatchEvent(new CustomEvent("notice", { detail: sentence }));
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
    this.#changed();
  }

  /** `watch` gives a seated player their own view, so it is also the way back to a seat. */
  async #subscribe() {
    // Rivals' guesses came without their numbers. Reading a finished round again brings them.
    const partial = this.live && this.state?.rounds.find(fragmentary);
    const cursor = this.#cursor(partial ? partial.firstSeq : this.events.length);
    let watched = false;
    const watching = this.#ask("watch", { view: this.keys.view, overlay: this.overlay, ...cursor });
    // Asking for the room at once saves a round trip. An answer that comes before that of `watch`
    // is void: `watch` is being tried again, and a new subscription follows no room.
    const room = this.#askForRoom().then((ok) => (watched ? ok : undefined));
    try {
      const ok = await watching;
      watched = true;
      this.invitation = ok.invitation;
      this.live = this.events.length > 0;
      this.problem = undefined;
      if (this.#wanted()) this.#failure = undefined;
      this.dispatchEvent(new Event("arrived"));
      this.#answerCall();
      this.#followMore(room);
    } catch (error) {
      const refusal = /** @type {Refusal} */ (error);
      if (refusal.code === "not_invited" && this.keys.view) {
        this.keys.view = undefined;
        this.#tell("That view link has ended, or is incomplete. You see what any spectator sees.");
        await this.#subscribe();
        this.dispatchEvent(new Event("unlinked"));
      } else {
        this.problem = refusal.message;
        this.#failure ??= refusal;
      }
    }
    this.#changed();
  }

  #askForRoom() {
    return this.#ask("follow_room", { invitation: this.keys.invite }).catch(() => undefined);
  }

  /** A new subscription brings only events, so the stage and the room are asked for again.
   * @param {Promise<Ok | undefined>} [room] the answer, if the room has been asked for already */
  async #followMore(room) {
    if (!this.#wanted()) return;
    if (this.#staged) this.followStage();
    const ok = (await room) ?? (await this.#askForRoom());
    this.bands = ok?.bands ?? this.bands;
    this.dispatchEvent(new Event("ready"));
    this.#changed();
  }

  /** Answers a player's call to take over: a host who still follows the match has not gone. */
  #answerCall() {
    const { state } = this;
    const called = state?.call && state.host === this.connection.welcome?.player;
    if (called) this.send("take_over").catch(() => {});
  }

  /** @param {Told} told */
  #receive(told) {
    if ("seq" in told) this.#append(told);
    else if (told.type === "reset") {
      this.events = [];
      this.live = false;
      this.#tell("The server went back to an earlier point of this match. This is how it stands.");
      // The answer says when the new backlog is complete, or that the match is gone.
      this.#subscribe();
    } else {
      if (told.type === "room") this.#takeRoom(told);
      if (told.type === "crowd") this.watchers = told.watchers ?? 0;
      this.dispatchEvent(new CustomEvent(told.type, { detail: told }));
    }
    this.#changed();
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
