// A log played back: at its own pace, by steps, or with a scrubber.

import { playerName, reveal } from "../board/results.js";
import { reverseBoard } from "../board/reverse.js";
import { standingsTable } from "../board/standings.js";
import { rulesOf } from "../match/modes.js";
import { eventWords } from "../match/narration.js";
import { evolve, finishedRounds, fold, openRound, REMOVED } from "../match/state.js";
import { minutes, named } from "../match/words.js";
import { matchLink } from "../net/links.js";
import { drawStage } from "../stage/draw.js";
import { sceneOfClues } from "../stage/scene.js";
import { button, choices, primary, quiet } from "../ui/controls.js";
import { copyable, dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { announce, awaited, redraw } from "../ui/frame.js";
import { loopbackWarning } from "../ui/sharing.js";
import { eventList } from "./events.js";

const SPEEDS = [0.5, 1, 2, 4];
/** A long think is not worth sitting through. */
const LONGEST_PAUSE_MS = 2500;
const SHORTEST_PAUSE_MS = 80;

/**
 * @param {() => MatchEvent[]} log
 * @param {Game} [game] has the stages, which a file lacks
 * @param {object} [options]
 * @param {string | null} [options.at] the event to open at, as a link has it
 * @param {boolean} [options.logView] puts the events beside the stage, and keeps up with new ones
 */
export function replay(log, game, { at, logView = false } = {}) {
  /** The log as it was last drawn. A live one grows, and its hidden clues may come again whole. */
  let events = [...log()];
  let shown = 1;
  let state = fold(events.slice(0, 1));
  let speed = 1;
  let timer = 0;
  let unfolded = false;
  let renamed = lastNames(fold(events));
  const asked = Number.parseInt(at ?? "", 10);
  const list = eventList(step);
  // The replay and its clock start with the first round. Stepping back shows the lobby.
  const start = () => events.findIndex((event) => event.type === "round_started");

  /** @type {Map<number, { value?: Ok }>} */
  const stages = new Map();

  /** @param {number} round */
  function stageOf(round) {
    if (game?.state?.rounds[round - 1]?.ended && !stages.has(round)) {
      stages.set(round, awaited(game.send("get_stage", { round })));
    }
    return stages.get(round)?.value?.stage;
  }

  /** @param {number} count how many events have happened */
  function seek(count) {
    const target = Math.min(Math.max(count, 1), events.length);
    if (target < shown) state = fold(events.slice(0, target).map(renamed));
    else for (const event of events.slice(shown, target)) evolve(state, renamed(event));
    shown = target;
    redraw();
  }

  /** Takes in what the log has gained or lost. Whoever was at its end stays there. */
  function catchUp() {
    const now = log();
    const kept = events.every((event, index) => event === now[index]);
    if (game?.live === false || (kept && now.length === events.length)) return;
    const following = logView && shown === events.length;
    if (events.some((event, index) => event.at !== now[index]?.at)) stages.clear();
    events = [...now];
    renamed = lastNames(game?.state ?? fold(events));
    shown = following ? events.length : Math.min(shown, events.length);
    state = fold(events.slice(0, shown).map(renamed));
  }

  function pause() {
    clearTimeout(timer);
    timer = 0;
    redraw();
  }

  function play() {
    pause();
    const [last, next] = events.slice(shown - 1, shown + 1);
    if (!next) return;
    const gap = Math.min(Math.max(next.at - last.at, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    timer = setTimeout(() => {
      seek(shown + 1);
      play();
    }, gap / speed);
  }

  function caption() {
    const event = events[shown - 1];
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
    if (shown === events.length) seek(1);
    bringIntoView();
    play();
  }

  function controls() {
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
      Math.max(0, events[shown - 1].at - (events[start()] ?? events[shown - 1]).at) / 1000,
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

  function links() {
    const live = logView && !game?.state?.ended;
    const atEnd = shown === events.length;
    return h(
      "div.row",
      asked > events.length && h("p.warning", `This match has no event ${asked}.`),
      game && quiet("Link to this moment", () => offerMoment(game.code, shown)),
      live &&
        (atEnd ? h("p.note", "Following live") : quiet("Follow live", () => step(events.length))),
    );
  }

  function foldedLog() {
    /** @type {Attributes["ontoggle"]} */
    const ontoggle = ({ currentTarget }) => {
      unfolded = currentTarget.open;
      redraw();
    };
    return h(
      "details",
      { ontoggle, open: unfolded },
      h("summary", "Show the events"),
      unfolded && list(events, shown),
    );
  }

  seek(asked > 0 ? asked : logView && !game?.state?.ended ? events.length : start() + 1);
  // After the frame that first draws it.
  if (!logView) requestAnimationFrame(() => setTimeout(bringIntoView));
  return {
    close: pause,
    draw() {
      catchUp();
      const player = h("div.replay", controls(), picture(state, stageOf));
      if (logView) return h("div.log-view", player, h("div", links(), list(events, shown)));
      return [player, links(), foldedLog(), result(state)];
    },
  };
}

/** @param {string} code @param {number} seq */
function offerMoment(code, seq) {
  dialog(`Link to event ${seq}`, [
    copyable("Link to this moment", `${matchLink(code)}#replay=${seq}`, "Copy link"),
    loopbackWarning(),
  ]);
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
