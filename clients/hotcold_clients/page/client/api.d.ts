// The public names of hotcold.js. A node serves this file and the wire's types as /hotcold.d.ts.

export interface ConnectOptions {
  name?: string;
  /** Makes you the same player again. */
  token?: string;
  /** Say so if the program plays by itself. */
  bot?: boolean;
  /** Seconds for which a lost server or store is tried again: 60. */
  patience?: number;
}

/** Connects to a server, given as `host:port` or a URL. */
export function connect(server?: string | URL, options?: ConnectOptions): Promise<Client>;

/** The state that a log leads to. */
export function fold(events: MatchEvent[]): Match;

/** Changes the state by one event, in place. */
export function evolve(state: Match, event: MatchEvent): void;

/** A command that the server did not carry out. Its message is a sentence for a person. */
export class Refusal extends Error {
  constructor(error: { code: string; message: string });
  code: string;
}

/** The server cannot be reached, or the client was closed. */
export class Disconnected extends Error {}

/** One player at one server. */
export interface Client {
  readonly server: string;
  /** Your public id, as events give it. */
  readonly player: string;
  readonly name: string;
  /** Whether the server made up `name` because it blocks yours. */
  readonly nameRefused: boolean;
  /** Your identity. Keep it private. */
  readonly token: string;
  readonly online: boolean;
  /** The server's time in milliseconds. */
  now(): number;
  /** Stores your name at the server, and gives it as the server took it. */
  setName(name: string): Promise<string>;
  /** Opens a match, from the fields of the `create` command. */
  create(settings?: Record<string, unknown>): Promise<Game>;
  /** Takes a seat in the match with this code or link, or returns to yours. */
  join(match: string, invitation?: string): Promise<Game>;
  /** Follows a match without a seat. A wrong or ended view link gives a spectator's view. */
  watch(match: string, view?: string): Promise<Game>;
  /** Stops following. A seat or an entry stays. */
  unwatch(followed: Game | Tournament): Promise<void>;
  /** Waits for a stranger to race, or plays a bot of this level at once. */
  quick(bot?: string, options?: { rush?: boolean; listed?: boolean }): Promise<Game>;
  daily(): Promise<Game>;
  raceGhost(offer: string): Promise<Game>;
  /** Moves from an ended match to its room's open one. */
  rematch(game: Game, options?: { holdStart?: boolean }): Promise<Game>;
  /** Your unfinished matches, newest first. */
  openMatches(): Promise<OpenMatch[]>;
  /** Opens a tournament, from the fields of `create_tournament`, and does not enter it. */
  createTournament(
    system: TournamentSystem,
    settings?: Record<string, unknown>,
  ): Promise<Tournament>;
  enter(tournament: string): Promise<Tournament>;
  watchTournament(tournament: string): Promise<Tournament>;
  /** Sends any command of the protocol. */
  request(command: Command): Promise<Ok>;
  /** Closes the socket, so that Node can exit. */
  close(): void;
}

/** One match as you see it. Iterating gives its events, from the first again after a `reset`. It
 * raises `change`, and each `room`, `crowd` and `stage` message as a `CustomEvent`. */
export interface Game extends EventTarget, AsyncIterable<MatchEvent> {
  readonly code: string;
  /** What a friend opens to take a seat. */
  readonly link: string;
  readonly invitation: string | undefined;
  readonly events: MatchEvent[];
  /** The events, folded. It changes in place. */
  readonly state: Match;
  readonly room: Room | undefined;
  readonly watchers: number;
  /** Your turn, if you can guess now. */
  readonly turn: Turn | undefined;
  /** Yields whenever you can guess, until the match ends. */
  turns(): AsyncIterable<Turn>;
  /** Gives the clue. Inside `turns`, it gives nothing if the round ended first. */
  guess(value: number, round?: number): Promise<Clue | undefined>;
  /** Answers in reverse mode. */
  answer(direction: Direction): Promise<void>;
  /** As the host, starts the match or its next round. */
  start(): Promise<void>;
  /** Gives up the round. */
  resign(): Promise<void>;
  /** Gives up the seat. */
  leave(): Promise<void>;
  changed(): Promise<void>;
  until(condition: (state: Match) => unknown): Promise<Match>;
  /** Asks for `stage` messages. */
  followStage(): void;
  /** Sends any command about this match. */
  send(type: string, fields?: object): Promise<Ok>;
}

/** One tournament as you see it. It raises `change`. */
export interface Tournament extends EventTarget {
  readonly code: string;
  readonly link: string;
  readonly board: TournamentBoard;
  readonly place: TournamentPlace;
  /** Seats you at each of your tables in turn, until the end or until you are removed. */
  tables(): AsyncIterable<Game>;
  changed(): Promise<void>;
  /** Sends any command about this tournament, such as `challenge` or `withdraw`. */
  send(type: string, fields?: object): Promise<Ok>;
}
