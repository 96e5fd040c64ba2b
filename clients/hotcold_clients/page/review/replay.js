// A log played back: at its own pace, by steps, or with a scrubber.

import { playerName, reveal } from "../board/results.js";
import { reverseBoard } from "../board/reverse.js";
import { standingsTable } from "../board/standings.js";
import { rulesOf } from "../match/modes.js";
import { eventWords } from "../match/narration.js";
import { evolve, finishedRounds, fold, openRound, REMOVED } from "../match/state.js";
import { minutes, named } from "../match/words.js";
import { drawStage } from "../stage/draw.js";
import { sceneOfClues } from "../stage/scene.js";
import { button, choices, primary } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { announce, awaited, redraw } from "../ui/frame.js";

const SPEEDS = [0.5, 1, 2, 4];
/** A long think is not worth sitting through. */
const LONGEST_PAUSE_MS = 2500;
const SHORTEST_PAUSE_MS = 80;

/** @param {() => MatchEvent[]} log @param {Game} [game] has the stages, which a file lacks */
export function replay(log, game) {
  let shown = 1;
  let state = fold(log().slice(0, 1));
  let speed = 1;
  let timer = 0;
  // The replay and its clock start with the first round. Stepping back shows the lobby.
  const start = log().findIndex((event) => event.type === "round_started");
  const renamed = lastNames(fold(log()));

  /** @type {Map<number, { value?: Ok }>} */
  const stages = new Map();

  /** @param {number} round */
  function stageOf(round) {
    if (game && !stages.has(round)) stages.set(round, awaited(game.send("get_stage", { round })));
    return stages.get(round)?.value?.stage;
  }

  /** @param {number} count how many events have happened */
  function seek(count) {
    const target = Math.min(Math.max(count, 1), log().length);
    if (target < shown) state = fold(log().slice(0, target).map(renamed));
    else for (const event of log().slice(shown, target)) evolve(state, renamed(event));
    shown = target;
    redraw();
  }

  function pause() {
    clearTimeout(timer);
    timer = 0;
    redraw();
  }

  function play() {
    pause();
    const [last, next] = log().slice(shown - 1, shown + 1);
    if (!next) return;
    const gap = Math.min(Math.max(next.at - last.at, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    timer = setTimeout(() => {
      seek(shown + 1);
      play();
    }, gap / speed);
  }

  function caption() {
    const event = log()[shown - 1];
    if (event.type === "player_renamed") return `${named(state, event.player)} was renamed.`;
    return eventWords(state, event, "") ?? "Something newer happened.";
  }

  /** @param {number} count */
  function step(count) {
    pause();
    seek(count);
    announce(caption());
  }

  function playOrPause() {
    if (timer) return pause();
    if (shown === log().length) seek(1);
    bringIntoView();
    play();
  }

  function controls() {
    const events = log();
    const scrubber = h("input", {
      type: "range",
      min: 1,
      max: events.length,
      value: shown,
      "aria-label": "Position",
      "aria-valuetext": `Event ${shown} of ${events.length}`,
      oninput: (event) => step(Number(event.currentTarget.value)),
    });
    const elapsed = minutes(
      Math.max(0, events[shown - 1].at - (events[start] ?? events[shown - 1]).at) / 1000,
    );
    return h(
      "section.card.transport",
      { "aria-label": "Replay controls" },
      h(
        "div.row",
        button("‹", () => step(shown - 1), { "aria-label": "Step back", "data-repeats": true }),
        primary(timer ? "Pause" : "Play", playOrPause),
        button("›", () => step(shown + 1), { "aria-label": "Step forward", "data-repeats": true }),
      ),
      choices(
        "Speed",
        SPEEDS.map((times) => [times, `${times}×`]),
        speed,
        (times) => {
          speed = times;
        },
      ),
      scrubber,
      h("p.caption", caption()),
      h("p.note", `${elapsed} · event ${shown} of ${events.length}`),
    );
  }

  seek(start + 1);
  // After the frame that first draws it.
  requestAnimationFrame(() => setTimeout(bringIntoView));
  return {
    close: pause,
    draw: () =>
      log().length >= shown && [
        h("div.replay", controls(), picture(state, stageOf)),
        result(state),
      ],
  };
}

/** A small screen has room for the controls and the stage, but not for the headings as well. */
const bringIntoView = () => document.querySelector(".replay")?.scrollIntoView({ block: "nearest" });

/** Gives each player their final name, so that a name that the host took away is never shown.
 * @param {Match} end @returns {(event: MatchEvent) => MatchEvent} */
const lastNames = (end) => (event) => {
  if (event.type !== "player_joined" && event.type !== "player_renamed") return event;
  const name = end.seats.get(event.player)?.name ?? "A player";
  return { ...event, name: end.removed.has(event.player) ? REMOVED : name };
};

/** @param {Match} state @param {(round: number) => Stage | undefined} stageOf */
function picture(state, stageOf) {
  const { settings } = state;
  const round = openRound(state) ?? finishedRounds(state).at(-1);
  if (!round) {
    const seats = [...state.seats.keys()].map((player) => h("li", playerName(state, player)));
    return h("ul.names", seats);
  }
  return rulesOf(settings).reverse
    ? reverseBoard(settings, round)
    : drawStage(state, sceneAt(round, stageOf(round.number)));
}

/** @param {Match} state */
function result(state) {
  const round = openRound(state) ? undefined : finishedRounds(state).at(-1);
  const table = state.settings.seats > 1 || state.settings.rounds > 1;
  return (
    round && h("div.columns.even", reveal(state, round, ""), table && standingsTable(state, ""))
  );
}

/** The beats of the events that have been played. @param {Round} round @param {Stage} [stage]
 * @returns {Scene} */
function sceneAt(round, stage) {
  if (!stage) return { ...sceneOfClues(round), answer: round.ended };
  const beats = stage.beats.filter(({ player, guesses, status }) => {
    const hunt = round.hunts.get(player);
    return status === "resigned" ? hunt?.status === status : guesses <= (hunt?.clues.length ?? 0);
  });
  return { ...stage, beats, answer: round.ended && stage };
}
