// The wire's messages, and a match folded from them. docs/protocol.md says what the fields mean.

type Mode = string;
type Level = "progress" | "heat" | "everything";
type Direction = "too_low" | "too_high" | "correct";
type Temperature = "boiling" | "hot" | "warm" | "cool" | "cold" | "freezing";
type Kind = "quick" | "daily" | "ghost_offer" | "ghost_race";
type TableVerdict =
  "played" | "forfeit" | "walkover" | "lot" | "award" | "set_aside" | "interrupted";
type Pairs = [number, number][];

interface ModeRules {
  high: number;
  attempts?: number;
  direction?: boolean;
  temperature?: "fixed" | "relative";
  trend?: boolean;
  score_percent?: number;
  assist?: boolean;
  counts_out_of_range?: boolean;
  reverse?: boolean;
}

interface ModeRow {
  title: string;
  about: string;
  rules: ModeRules;
}

interface Ruled {
  mode: Mode;
  mode_rules?: ModeRules;
}

interface Settings extends Ruled {
  low: number;
  high: number;
  challenge: boolean;
  assist: boolean;
  seats: number;
  rounds: number;
  format: "duel" | "sprint";
  rivals_see: Level;
  spectators_see: Level;
  public: boolean;
  countdown_seconds: number;
  round_seconds: number;
  invite_only?: boolean;
  made_up_names?: boolean;
  late_join?: boolean;
  manual_start?: boolean;
  first_to?: number;
}

interface Result {
  player: string;
  found: boolean;
  guesses: number;
  rank: number;
  score?: number;
  closest?: number;
}

interface Standing {
  player: string;
  rank?: number;
  rounds_found: number;
  rounds_won: number;
  guesses: number;
  time_ms: number;
  unranked?: "removed" | "forfeited";
  left?: boolean;
}

interface EventFields {
  match_created: {
    version: number;
    settings: Settings;
    host?: string;
    kind?: Kind;
    sealed_until?: number;
    revision?: number;
    practice?: boolean;
    table?: TableOf;
    room?: { number: number; locked?: boolean; members: { player: string; held?: boolean }[] };
  };
  player_joined: {
    player: string;
    name: string;
    bot?: boolean;
    ghost?: boolean;
    level?: string;
    round_trip_ms?: number;
  };
  player_away: { player: string };
  player_back: { player: string };
  win_claimed: { player: string; absent: string };
  race_changed: { settings: Settings };
  start_held: object;
  photo_finish: { round: number; until: number };
  seal_lifted: object;
  table_decided: { how: TableVerdict; winner?: string };
  player_left: { player: string; removed?: boolean; stays_host?: boolean; forfeits?: string };
  player_readmitted: { player: string; held?: boolean };
  player_renamed: { player: string; name: string };
  room_locked: { locked: boolean };
  room_changed: { seats: number; late_join: boolean; reactions?: boolean };
  view_shared: { player: string };
  view_withdrawn: { player: string };
  host_arrived: object;
  host_called: { player: string; until: number };
  host_changed: { host: string };
  round_scheduled: { round: number; starts_at: number };
  round_started: { round: number; commitment?: string; deadline?: number };
  clue: {
    round: number;
    player: string;
    guesses: number;
    status: "playing" | "found" | "out";
    attempts_left?: number;
    value?: number;
    direction?: Direction;
    temperature?: Temperature;
    trend?: "warmer" | "colder" | "same";
    possible?: Pairs;
    round_trip_ms?: number;
    credit_ms?: number;
  };
  player_resigned: { round: number; player: string };
  computer_guessed: { round: number; value: number; guesses: number; possible: Pairs };
  player_answered: { round: number; value: number; direction: Direction };
  round_stopped: { round: number; forfeits?: string };
  match_stopped: { forfeits?: string };
  round_ended: {
    round: number;
    winners: string[];
    results: Result[];
    secret?: number;
    salt?: string;
    outcome?: "found" | "no_number_fits" | "unfinished";
  };
  match_ended: {
    reason: "completed" | "abandoned";
    winners: string[];
    standings: Standing[];
    walkover?: boolean;
  };
  rematch_offered: { next: string };
}

type Events = {
  [Type in keyof EventFields]: EventFields[Type] & {
    type: Type;
    match: string;
    seq: number;
    at: number;
  };
};
type MatchEvent = Events[keyof Events];
type Clue = Events["clue"];
type Command = { type: string; [field: string]: unknown };

interface Guess {
  match: string;
  round: number;
  value: number;
}

interface Identity {
  token: string;
  name?: string;
}

interface Welcome {
  type: "welcome";
  player: string;
  token: string;
  name: string;
  name_refused?: boolean;
  now?: number;
}

/** Each command's `ok` has only the fields that the reference gives it. */
interface Ok {
  type: "ok";
  re: number;
  match: string;
  invitation?: string;
  now: number;
  qr: string[];
  review: Review;
  tried: GuessReview;
  accuracy: AccuracyHistory;
  profile: Profile;
  open?: OpenMatch[];
  tournaments?: OwnTournament[];
  bands?: Band[];
  stage: Stage;
  summary: Summary;
  view: string;
  replay?: boolean;
  name: string;
  name_refused?: boolean;
}

type Reset = { type: "reset"; match: string };
type Named = { type: "named"; name: string };
type Refused = { type: "error"; code: string; message: string; re?: number };
/** What a subscription brings. */
type Told = MatchEvent | Reset | Room | Stage | Crowd;
type Message = Told | Welcome | Named | Ok | Refused;

type Seated = "taken" | "held" | "none" | "removed";
type Phase = "lobby" | "playing" | "over";

interface Room {
  type: "room";
  code: string;
  current: string;
  wall: string;
  number: number;
  phase: Phase;
  seats: number;
  members: {
    player: string;
    name: string;
    seat: Seated;
    wins?: number;
    bot?: boolean;
    online?: boolean;
  }[];
  you: {
    seat: Seated;
    can_sit?: boolean;
    why_not?: string;
    can_rematch?: boolean;
    can_rename?: boolean;
    can_take_back?: boolean;
    can_share?: boolean;
    sharing?: boolean;
    sits_as?: string;
    can_call_at?: number;
    can_start_at?: number;
    can_claim?: boolean;
    can_set_race?: boolean;
    forfeits?: boolean;
  };
  host?: string;
  host_online?: boolean;
  reactions?: boolean;
  views?: string[];
}

interface Call {
  id: string;
  kind: string;
  text: string;
  at: number;
  until?: number;
  match?: string;
  tournament?: string;
  player?: string;
  needs_answer?: boolean;
  over?: boolean;
}

interface OwnTournament {
  tournament: string;
  at: number;
  title: string;
  organiser?: boolean;
  entered?: boolean;
  started?: boolean;
  rank?: number;
  ranked?: number;
}

interface OpenMatch {
  match: string;
  at: number;
  settings: Settings;
  round: number;
  players: number;
  seat: Seated;
  host?: boolean;
  kind?: Kind;
  sealed_until?: number;
  untouched?: boolean;
}

interface Band {
  temperature: Temperature;
  near: number;
  far?: number;
}

interface Beat extends Pick<Clue, "value" | "direction" | "temperature" | "trend"> {
  ms: number;
  player: string;
  guesses: number;
  status: Hunt["status"];
  fits?: Pairs;
  left?: number;
  verdict?: string;
  luck?: string;
  ahead?: string[];
  says?: string;
}

interface Answer {
  secret?: number;
  winners?: string[];
  result?: string;
  outlook?: string;
}

interface Stage extends Answer {
  type: "stage";
  code: string;
  round: number;
  players: string[];
  beats: Beat[];
  live?: boolean;
  first?: number;
  ms?: number;
  /** Of a finished round. */
  pace: { waits_ms: number[]; result_ms: number; hurry: number };
}

interface Summary {
  sentence: string;
  exact: boolean;
  players: {
    player: string;
    guesses: number;
    skill: number;
    luck: number;
    note: string;
    too_few?: true;
  }[];
}

interface Reacted {
  reaction: string;
  count: number;
  player?: string;
}

interface Crowd {
  type: "crowd";
  code: string;
  watchers?: number;
  reactions?: Reacted[];
}

interface Listing {
  match: string;
  settings: Settings;
  players: number;
  round: number;
  joinable: boolean;
}

interface GuessReview {
  value: number;
  before: number;
  after: number;
  best: number;
  verdict: "best" | "good" | "loose" | "wasted";
  accuracy: number;
  luck: "lucky" | "even" | "unlucky";
  note: string;
}

interface PlayerReview {
  player: string;
  found: boolean;
  accuracy?: number;
  guesses: GuessReview[];
}

interface Review {
  round: number;
  secret: number;
  size: number;
  exact: boolean;
  method: string;
  players: PlayerReview[];
  par?: number;
  best_spread?: Pairs;
}

type Board = Pick<Settings, "mode" | "low" | "high">;

interface Bests extends Board {
  rounds: number;
  found: number;
  streak: number;
  best_streak: number;
  spread: Pairs;
  best_score?: number;
  fewest_guesses?: number;
}

interface Played extends Board {
  at: number;
  players: number;
  rounds: number;
  rank: number;
  won: boolean;
  rounds_found: number;
  guesses: number;
  score?: number;
  kind?: Kind;
  match?: string;
  hosted?: boolean;
  verdict?: TableVerdict;
}

interface AccuracyHistory {
  matches: (Played & { accuracy: number })[];
  pending?: number;
}

interface Profile {
  player: string;
  name?: string;
  bot: boolean;
  matches: number;
  bests: Bests[];
  daily_streak: number;
  best_daily_streak: number;
  history: Played[];
  more?: string;
  ratings?: Rating[];
  daily_guesses?: number;
  tournaments?: OwnTournament[];
}

interface Rating {
  mode: Mode;
  rating: number;
  rounds: number;
  ranked: number;
  rank?: number;
  rounds_needed?: number;
}

interface Leaderboard {
  bots: boolean;
  method: string;
  leaders: { rank: number; player: string; name: string; rating: number; rounds: number }[];
  own?: Rating;
}

interface DailyReport {
  day: string;
  ends_at: number;
  spread: Pairs;
  missed: number;
}

// A match, folded from its events.

interface Seat {
  id: string;
  name: string;
  bot: boolean;
  ghost: boolean;
  /** Of one of the server's own bots. */
  level?: string;
  /** The latest that the server measured, in milliseconds. */
  roundTrip: number;
}

interface Hunt {
  clues: Clue[];
  status: Clue["status"] | "resigned";
  /** Whether it ended because its player left the match. */
  left?: boolean;
  possible: Pairs;
}

/** All that a player knows when it is time to guess. */
interface Turn {
  settings: Settings;
  round: number;
  clues: Clue[];
  possible: Pairs;
  attemptsLeft?: number;
}

interface Round {
  number: number;
  firstSeq: number;
  startsAt: number;
  hunts: Map<string, Hunt>;
  questions: Events["computer_guessed"][];
  answers: Events["player_answered"][];
  started?: Events["round_started"];
  stopped?: boolean;
  photoFinish?: Events["photo_finish"];
  ended?: Events["round_ended"];
}

interface Match {
  code: string;
  created: Events["match_created"];
  settings: Settings;
  seats: Map<string, Seat>;
  departures: Map<string, Events["player_left"]>;
  removed: Set<string>;
  away: Set<string>;
  startHeld?: boolean;
  claim?: Events["win_claimed"];
  verdict?: Events["table_decided"];
  forfeited?: string[];
  stopped?: boolean;
  rounds: Round[];
  round?: Round;
  host?: string;
  locked?: boolean;
  call?: Events["host_called"];
  ended?: Events["match_ended"];
}
