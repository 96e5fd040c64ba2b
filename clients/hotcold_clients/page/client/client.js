// One player at one server, and the commands that give a `Game` or a `Tournament`.

import { DEFAULT_SERVER, readServer, readTarget } from "./address.js";
import { Connection, freshKey } from "./connection.js";
import { Game } from "./game.js";
import { Tournament } from "./tournament.js";

/** How many matches a server lets one socket follow. */
const SUBSCRIPTIONS = 32;

/** Connects as the player with this `token`, or as a new one. A broken connection or an
 * `unavailable` store is tried again for `patience` seconds.
 * @param {string | URL} server @param {import("./api.js").ConnectOptions} options */
export async function connect(server = DEFAULT_SERVER, { name, token, bot, patience = 60 } = {}) {
  const connection = new Connection(readServer(server), { name, token, bot }, patience);
  while (!connection.welcome) {
    if (connection.failure) throw connection.failure;
    await new Promise((resume) => connection.addEventListener("status", resume, { once: true }));
  }
  return new Client(connection);
}

class Client {
  #connection;
  /** @type {Map<string, Game>} */
  #games = new Map();
  /** @type {Map<string, Tournament>} */
  #tournaments = new Map();

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    this.server = connection.server;
  }

  get #welcome() {
    return /** @type {Welcome} */ (this.#connection.welcome);
  }

  get player() {
    return this.#welcome.player;
  }

  get name() {
    return this.#welcome.name;
  }

  get nameRefused() {
    return this.#welcome.name_refused ?? false;
  }

  get token() {
    return this.#welcome.token;
  }

  get online() {
    return !["offline", "closed"].includes(this.#connection.status);
  }

  now() {
    return this.#connection.now();
  }

  /** @param {Command} command */
  request(command) {
    return this.#connection.request(command);
  }

  /** @param {string} name */
  async setName(name) {
    await this.#connection.setName(name);
    return this.name;
  }

  async create(settings = {}) {
    await this.#makeRoom();
    return this.#enter({ type: "create", key: freshKey(), ...settings });
  }

  /** @param {string} match @param {string} [invitation] */
  async join(match, invitation) {
    const { code, invite } = readTarget(match);
    const followed = this.#games.has(code);
    const game = await this.watch(code);
    game.keys.invite = invitation || invite;
    await game.join().catch((refusal) => {
      if (!followed) this.unwatch(game);
      throw refusal;
    });
    return game;
  }

  /** @param {string} match @param {string} [view] */
  async watch(match, view) {
    const { code, view: linked } = readTarget(match);
    const keys = { view: view || linked };
    const known = this.#games.get(code);
    if (known && (known.problem || (keys.view && keys.view !== known.keys.view))) {
      this.unwatch(known);
    }
    if (!this.#games.has(code)) await this.#makeRoom();
    const game = this.#games.get(code) ?? new Game(this.#connection, code, keys);
    this.#games.set(code, game);
    await game
      .until(() => true)
      .catch((refusal) => {
        this.unwatch(game);
        throw refusal;
      });
    return /** @type {Game & { state: Match }} */ (game);
  }

  /** @param {{ code: string }} followed a game or a tournament */
  async unwatch({ code }) {
    const followed = this.#games.get(code) ?? this.#tournaments.get(code);
    this.#games.delete(code);
    this.#tournaments.delete(code);
    await followed?.close();
  }

  /** @param {string} [bot] @param {{ rush?: boolean, listed?: boolean }} [options] */
  quick(bot, options) {
    return this.#enter({ type: "quick", bot, ...options });
  }

  daily() {
    return this.#enter({ type: "daily" });
  }

  /** @param {string} offer */
  raceGhost(offer) {
    return this.#enter({ type: "race_ghost", match: readTarget(offer).code });
  }

  /** @param {{ code: string }} game */
  async rematch(game, { holdStart = false } = {}) {
    const next = await this.#enter({ type: "rematch", match: game.code, hold_start: holdStart });
    if (next.code !== game.code) this.unwatch(game);
    return next;
  }

  async openMatches() {
    return (await this.request({ type: "get_open" })).open ?? [];
  }

  /** @param {TournamentSystem} system */
  async createTournament(system, settings = {}) {
    const command = { type: "create_tournament", key: freshKey(), system, ...settings };
    return this.watchTournament((await this.request(command)).tournament);
  }

  /** @param {string} tournament */
  async enter(tournament) {
    await this.request({ type: "enter", tournament: readTarget(tournament).code });
    return this.watchTournament(tournament);
  }

  /** @param {string} tournament */
  async watchTournament(tournament) {
    const { code } = readTarget(tournament);
    const followed =
      this.#tournaments.get(code) ??
      new Tournament(this.#connection, code, (match) => this.join(match));
    this.#tournaments.set(code, followed);
    await followed.subscribe().catch((refusal) => {
      this.unwatch(followed);
      throw refusal;
    });
    return followed;
  }

  close() {
    this.#connection.close();
  }

  /** Sends a command that answers with a match, and follows that. @param {Command} command */
  async #enter(command) {
    return this.watch((await this.request(command)).match);
  }

  /** At the limit, drops the match that ended longest ago. */
  async #makeRoom() {
    if (this.#games.size < SUBSCRIPTIONS) return;
    const end = (/** @type {Game} */ game) => game.state?.ended?.at ?? 0;
    const [oldest] = [...this.#games.values()].filter(end).sort((a, b) => end(a) - end(b));
    if (oldest) await this.unwatch(oldest);
  }
}
