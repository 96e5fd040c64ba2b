// The types of what the page draws.

/** A round on the stage, as far as it has been played. The `answer` comes last. */
interface Scene extends Pick<Stage, "round" | "players" | "beats"> {
  answer?: Answer;
}

interface Lane {
  player: string;
  status: Hunt["status"];
  guesses: Beat[];
  fits: Pairs;
  left?: number;
}

/** Something on its way from the server. */
interface Slot<T> {
  value?: T;
  problem?: string;
  retry?(): void;
}

interface Part {
  draw(): Child;
  close?(): void;
}

interface StagePart extends Required<Part> {
  /** Whether every round that has ended has been played. */
  idle(): boolean;
  skip(): void;
  /** Whether it shows the open round's clues. */
  live(): boolean;
  /** The last finished round, played or not. */
  told(): Stage | undefined;
}

/** The parts of a finished match's result that differ between one round alone and a race. */
interface Outcome {
  headline: Child;
  /** The buttons that lead to another match. */
  again: Child;
  table?: Child;
  rounds?: Child;
}

interface MatchScreen {
  open(params: URLSearchParams, game: Game): View;
}

interface Attributes {
  /** Tells an element from its siblings; one with a new key is made afresh. */
  key?: string | number;
  /** Takes the focus when it appears; a number is a delay in milliseconds. */
  focus?: boolean | number;
  style?: Record<string, string | number>;
  onclick?: (event: MouseEvent & { currentTarget: HTMLButtonElement }) => unknown;
  onmousedown?: (event: MouseEvent) => unknown;
  ontoggle?: (event: Event & { currentTarget: HTMLDetailsElement }) => unknown;
  onpointerup?: (event: PointerEvent) => unknown;
  onsubmit?: (event: SubmitEvent & { currentTarget: HTMLFormElement }) => unknown;
  oninput?: (event: Event & { currentTarget: HTMLInputElement }) => unknown;
  onchange?: (event: Event & { currentTarget: HTMLInputElement }) => unknown;
  [name: string]: unknown;
}

interface Tag {
  name: string;
  attributes: Attributes;
  children: Child[];
}

type Child = Tag | string | number | boolean | null | undefined | Child[];

/** The game that the first screen is set to. */
interface Choice {
  mode: Mode;
  /** The top of a range from 1. 0 is the custom range. */
  preset: number;
  /** The custom range, as typed. */
  low: string;
  high: string;
  challenge: boolean;
  /** Left out, the mode decides. */
  assist?: boolean;
}

interface View {
  title: string;
  draw(): Child;
  /** Fills the window with no header, under this class on the root element. */
  bare?: "projector" | "overlay";
  /** Whether the screen should stay on. */
  awake?(): boolean;
  /** Back returns to it as it was left. */
  kept?: boolean;
  onkey?(event: KeyboardEvent): void;
  close?(): void;
}

type Game = import("./hotcold_clients/page/client/game.js").Game;
type Cup = import("./hotcold_clients/page/tournaments/cup.js").Cup;

/** One number of an own-pace race, on the stage. */
interface Hunts extends Part {
  round: number;
  close(): void;
}

/** A player who shares this device, while it is somebody else's turn. */
interface Waiting {
  token: string;
  player: string;
  name: string;
  outbox: Guess[];
  /** Whether they handed the device over at a race that they organise. */
  organiser: boolean;
}
