// One socket that outlives its breaks: it reconnects, and sends again what had no reply. The
// protocol makes every command safe to send twice.

const FINAL_CLOSES = new Set([1002, 1009]);
const TRY_AGAIN = new Set(["unavailable", "rate_limited"]);
const LARGEST_FRAME = 4096;
const PING_MS = 10_000;
const PROBE_AFTER_MS = 300;
const SLOW_MS = 500;
const DELAY_MS = 1_000;
const ANSWER_MS = 5_000;
const OPEN_MS = 10_000;
/** @type {Refused} */
const CANCELLED = { type: "error", code: "cancelled", message: "That was cancelled." };

/** A command that the server did not carry out. Its message is a sentence for a person. */
export class Refusal extends Error {
  /** @param {{ code: string, message: string }} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** The server cannot be reached, or the connection was closed. */
export class Disconnected extends Error {}

/** Makes a command that opens something safe to send again. */
export const freshKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** The wait before the next try. It is random, so that a node's clients do not all come back at
 * once. @param {number} attempt */
const backoff = (attempt) => (0.5 + Math.random() / 2) * Math.min(100 * 2 ** attempt, 2000);

/** Raises `status` when `status` changes, `welcome` on each new socket, and each message that is
 * about no followed match under its type. Its games raise `change` here when they have something
 * new, and `notice` with a sentence for a person. */
export class Connection extends EventTarget {
  /** `slow` is a socket that has not answered a ping yet. `waiting` is one that is up, to a server
   * that cannot take commands just now.
   * @type {"connecting" | "online" | "slow" | "waiting" | "offline" | "closed"} */
  status = "connecting";
  /** @type {Welcome | undefined} */
  welcome;
  /** Why it has closed for good. @type {Error | undefined} */
  failure;
  /** Who gets the events of each match. @type {Map<string, (told: Told) => void>} */
  followers = new Map();

  /** @type {WebSocket | undefined} */
  #socket;
  #greeted = false;
  /** @type {Map<number, { frame: string, wanted(): boolean, answer(reply: Ok | Refused): void }>} */
  #unanswered = new Map();
  #hello;
  #patienceMs;
  #pings;
  /** When the present break began, or 0. */
  #lostAt = 0;
  #lastId = 0;
  #failures = 0;
  #timer = 0;
  /** Runs from a ping until the next message, and then marks the socket as slow. */
  #slowTimer = 0;
  #askedAt = 0;
  #clockOffset = 0;

  /** @param {string} server its page's URL, with no slash at the end
   * @param {{ token?: string, name?: string, bot?: boolean }} hello
   * @param {number} patience seconds for which a lost server or store is tried again. With no limit
   * it never gives up: it even does without a name or token that the server refuses. */
  constructor(server, hello, patience = Infinity) {
    super();
    this.server = server;
    this.#hello = hello;
    this.#patienceMs = patience * 1000;
    this.#open();
    this.#pings = setInterval(() => this.probe(), PING_MS);
  }

  /** Ends it for good. Whatever waits for an answer gets the failure. @param {Error} failure */
  close(failure = new Disconnected("The client was closed.")) {
    this.failure ??= failure;
    clearInterval(this.#pings);
    this.#abandon();
    for (const { answer } of this.#unanswered.values()) answer(CANCELLED);
    this.#unanswered.clear();
    this.#become("closed");
  }

  /** The server's time, whatever this device's clock says. */
  now() {
    return Date.now() + this.#clockOffset;
  }

  /** Sends a command until it has an answer, or until nobody wants one any more.
   * @param {Command} command @param {() => boolean} wanted
   * @param {(why: string) => void} [ondelay] gets a sentence with the reason, once the wait is long
   * @returns {Promise<Ok>} */
  async request(command, wanted = () => true, ondelay) {
    const began = Date.now();
    for (let attempt = 0; ; attempt++) {
      const reply = this.failure ? CANCELLED : await this.#exchange(command, wanted);
      if (this.failure && reply === CANCELLED) throw this.failure;
      const patient = Date.now() - began < this.#patienceMs;
      const again = reply.type === "error" && TRY_AGAIN.has(reply.code) && patient;
      if (this.#greeted) this.#become(again ? "waiting" : "online");
      if (reply.type === "ok") return reply;
      if (again && Date.now() > began + DELAY_MS) {
        ondelay?.(`${reply.message} This page keeps trying.`);
      }
      if (again) await new Promise((resume) => setTimeout(resume, backoff(attempt)));
      if (!again || !wanted()) throw new Refusal(reply);
    }
  }

  /** Sends a command once, and ignores the answer. For what would be useless if it came late.
   * @param {Command} command */
  offer(command) {
    this.#exchange(command, () => false);
  }

  /** Stores the player's name at the server. With `ifUnnamed`, only if they have none there.
   * @param {string} name */
  async setName(name, { ifUnnamed = false } = {}) {
    const ok = await this.request({ type: "set_name", name, if_unnamed: ifUnnamed });
    if (!ifUnnamed) this.#hello = { ...this.#hello, name: undefined };
    this.#named(ok);
    return ok;
  }

  /** @param {{ name: string, name_refused?: boolean }} told */
  #named({ name, name_refused }) {
    this.welcome &&= { ...this.welcome, name, name_refused };
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Command} command */
  #frame(command) {
    const frame = JSON.stringify(command);
    if (new Blob([frame]).size <= LARGEST_FRAME) return frame;
    throw new Refusal({ code: "bad_message", message: "That is far too long to send." });
  }

  /** @param {Command} command @param {() => boolean} wanted @returns {Promise<Ok | Refused>} */
  #exchange(command, wanted) {
    const id = ++this.#lastId;
    const frame = this.#frame({ ...command, id });
    return new Promise((answer) => {
      this.#unanswered.set(id, { frame, wanted, answer });
      if (this.#greeted) this.#socket?.send(frame);
      // Some answers take long, and only a ping tells that from a stalled network.
      setTimeout(() => this.#greeted && this.#unanswered.has(id) && this.probe(), PROBE_AFTER_MS);
    });
  }

  #open() {
    this.#abandon();
    if (!globalThis.WebSocket) throw new Error("hotcold needs a browser, or Node 22 or later.");
    const socket = new WebSocket(`${this.server.replace("http", "ws")}/ws`);
    this.#socket = socket;
    this.#expectAnswer(OPEN_MS);
    socket.onopen = () => {
      this.#askedAt = Date.now();
      socket.send(JSON.stringify({ type: "hello", ...this.#hello }));
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code }) => {
      if (!FINAL_CLOSES.has(code)) return this.drop();
      this.close(new Disconnected(`The server closed the connection with code ${code}.`));
    };
    // Node raises only `error` for a socket that could not be opened.
    socket.onerror = () => this.drop();
  }

  /** @param {Message} message */
  #receive(message) {
    this.#stopTimers();
    if (this.status === "slow") this.#become("online");
    if (message.type === "welcome") this.#greet(message);
    else if (message.type === "named") this.#named(message);
    else if (message.type === "error" && !this.#greeted) this.#helloRefused(message);
    else if (message.type === "ok" && message.re === 0) this.#setClock(message.now);
    else if (message.type === "ok" || message.type === "error") {
      this.#unanswered.get(message.re ?? 0)?.answer(message);
      this.#unanswered.delete(message.re ?? 0);
    } else {
      const follower = this.followers.get("match" in message ? message.match : message.code);
      if (follower) follower(message);
      else this.dispatchEvent(new CustomEvent(message.type, { detail: message }));
    }
  }

  /** @param {Welcome} welcome */
  #greet(welcome) {
    for (const [id, { wanted, answer }] of this.#unanswered) {
      if (wanted()) continue;
      this.#unanswered.delete(id);
      answer(CANCELLED);
    }
    const unanswered = [...this.#unanswered.values()];
    this.welcome = welcome;
    this.#hello = { ...this.#hello, token: welcome.token };
    this.#greeted = true;
    this.#failures = 0;
    this.#lostAt = 0;
    this.#setClock(welcome.now);
    // Matches subscribe first. Otherwise a guess that is sent again would get no clue.
    this.dispatchEvent(new Event("welcome"));
    for (const { frame } of unanswered) this.#socket?.send(frame);
    this.#become("online");
  }

  /** @param {Refused} error */
  #helloRefused(error) {
    const final = !TRY_AGAIN.has(error.code) && this.#patienceMs < Infinity;
    if (final) return this.close(new Refusal(error));
    if (error.code !== "bad_message") return this.drop();
    // Either the name is at fault, or the token that was kept is no identity.
    this.#hello = this.#hello.name ? { token: this.#hello.token } : {};
    this.#open();
  }

  /** @param {number | undefined} serverTime */
  #setClock(serverTime) {
    const trip = Date.now() - this.#askedAt;
    // Ignore a slow answer: it may have lain unread in a frozen tab, so its time is stale.
    if (serverTime && (trip < ANSWER_MS || !this.#clockOffset)) {
      this.#clockOffset = serverTime + trip / 2 - Date.now();
    }
  }

  /** Pings the server, or reconnects now if there is no socket. */
  probe() {
    if (this.#slowTimer) return;
    if (this.#greeted) {
      this.#slowTimer = setTimeout(() => this.#become("slow"), SLOW_MS);
      this.#askedAt = Date.now();
      this.#socket?.send('{"type":"ping","id":0}');
      this.#expectAnswer(ANSWER_MS);
    } else if (!this.#socket && this.status !== "closed") this.#open();
  }

  /** @param {number} within */
  #expectAnswer(within) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.drop(), within);
  }

  #stopTimers() {
    clearTimeout(this.#timer);
    clearTimeout(this.#slowTimer);
    this.#slowTimer = 0;
  }

  /** Gives up the socket as broken, and opens another soon. */
  drop() {
    if (this.failure) return;
    this.#lostAt ||= Date.now();
    // A server that has never answered most likely has another address, so that is said at once.
    const left = this.welcome ? this.#lostAt + this.#patienceMs - Date.now() : 0;
    if (left <= 0 && this.#patienceMs < Infinity) {
      return this.close(new Disconnected(`No hotcold server takes a socket at ${this.server}.`));
    }
    this.#abandon();
    this.#become("offline");
    this.#timer = setTimeout(() => this.#open(), backoff(this.#failures++));
  }

  /** Forgets the socket without waiting for it to close, which can take minutes if it is dead. */
  #abandon() {
    this.#stopTimers();
    const deaf = { onopen: null, onmessage: null, onerror: null, onclose: null };
    if (this.#socket) Object.assign(this.#socket, deaf).close();
    this.#socket = undefined;
    this.#greeted = false;
  }

  /** @param {Connection["status"]} status */
  #become(status) {
    if (status === this.status) return;
    this.status = status;
    this.dispatchEvent(new Event("status"));
  }
}
