// A tournament's messages, as docs/protocol.md gives them. What is false or empty is left out.

type TournamentSystem = "knockout" | "round_robin" | "swiss" | "ladder" | "own_pace";
type EntrantStatus = "waiting" | "playing" | "out" | "left" | "away" | "removed";

interface TableOf {
  tournament: string;
  players: string[];
  wait_ms: number;
  own_pace?: true;
}

interface TableScore {
  rounds: [number, number];
  guesses?: [number, number];
}

interface EntrantRow {
  player: string;
  name: string;
  rank: number;
  status: EntrantStatus;
  wins: number;
  draws: number;
  losses: number;
  bot?: true;
  points?: number;
  tiebreak?: number;
  rating?: number;
  provisional?: true;
  byes?: number;
  own?: { found: number; guesses: number; accuracy?: number };
  finished?: true;
}

interface OwnPaceRow {
  closes_at: number;
  commitments: string[];
  entered: number;
  number: number;
  closed?: true;
  seen?: true;
  secrets?: number[];
  previous?: string;
  next?: string;
}

interface Progress {
  races: { tournament: string; number: number; opened_at: number; standings: EntrantRow[] }[];
}

interface PairingRow {
  round: number;
  slot: number;
  players: string[];
  matches?: string[];
  score?: TableScore;
  how?: "played" | "forfeit" | "walkover" | "bye" | "lot" | "award";
  winner?: string;
  changes?: number[];
  disputable?: true;
  replayed?: string[];
  unrated?: true;
}

interface TableRow {
  match: string;
  players: string[];
  round: number;
  score?: TableScore;
  closes_at?: number;
  missing?: string[];
}

interface TournamentBoard {
  tournament: string;
  name?: string;
  settings: {
    system: TournamentSystem;
    game: Settings;
    bot_game: Settings;
    wait_seconds: number;
  };
  organiser: string;
  headline: string;
  started: boolean;
  ended: boolean;
  takes_entries: boolean;
  standings: EntrantRow[];
  rounds: string[];
  pairings: PairingRow[];
  tables: TableRow[];
  challenges?: { player: string; rival?: string }[];
  acts?: { seq: number; text: string }[];
  closest?: string;
  own_pace?: OwnPaceRow;
  champion?: string;
}

interface YourTable {
  match: string;
  rival: string;
  rival_name: string;
  title: string;
  stake: string;
  closes_at: number;
}

interface TournamentPlace {
  tournament: string;
  ended: boolean;
  note: string;
  status?: EntrantStatus;
  table?: YourTable;
  challengers?: string[];
  can_challenge?: true;
  challenging?: true;
  played?: string;
}

interface Rivals {
  rivals: { player: string; name: string; wins: number; draws: number; losses: number }[];
}

interface Ok {
  names: Record<string, string>;
  progress: Progress;
  tournament: string;
}
