// The stage of one match, as a part that any screen can draw.

import { heatOf } from "../board/clues.js";
import { progressWords } from "../board/lanes.js";
import { reverseBoard } from "../board/reverse.js";
import { rulesOf } from "../match/modes.js";
import { finishedRounds, label, openRound, photoFinish, sealed } from "../match/state.js";
import { guesses, roundName } from "../match/words.js";
import { secondsUntil } from "../ui/clock.js";
import { h } from "../ui/dom.js";
import { drawStage, MOST_LANES } from "./draw.js";
import { Playback } from "./playback.js";
import { sceneOfClues } from "./scene.js";

/**
 * Call it once the game has a state.
 * @param {Game} game
 * @param {object} [options]
 * @param {boolean} [options.behind] shows no clue of an open round, whatever this viewer is sent
 * @param {boolean} [options.replay] plays a finished match from its first round
 * @param {(stage: Stage) => void} [options.onreveal]
 * @returns {StagePart}
 */
export function mountStage(game, { behind = false, replay = false, onreveal } = {}) {
  const current = () => /** @type {Match} */ (game.state);
  const closing = new AbortController();
  /** Rounds up to this one are skipped, and not played back. */
  let passed = current().ended && !replay ? current().rounds.length : 0;
  const playback = new Playback((stage) => stage.round > passed && onreveal?.(stage));
  /** @type {Stage | undefined} */
  let told;

  /** @param {Event} event */
  function hear(event) {
    const stage = /** @type {CustomEvent<Stage>} */ (event).detail;
    if (!stage.live) told = stage;
    if (stage.live && behind) return;
    playback.add(stage);
    if (stage.round <= passed) playback.skip();
  }

  /** A replay asks for each round when the one before has been played. */
  let fetching = 0;
  function fetchNext() {
    const round = (playback.stage?.round ?? 0) + 1;
    if (playback.playing || fetching === round || round > finishedRounds(current()).length) return;
    fetching = round;
    game.send("get_stage", { round }).then(
      ({ stage }) => closing.signal.aborted || playback.add(stage),
      () => skip(),
    );
  }

  function skip() {
    playback.skip();
    passed = finishedRounds(current()).length;
  }

  /** When a view link ends, its live stage gets no more beats, and would look frozen. */
  function dropLive() {
    if (!playback.stage?.live) return;
    playback.stage = undefined;
    skip();
  }

  function idle() {
    const state = current();
    const staged = !rulesOf(state.settings).reverse && !sealed(state, game.connection.now());
    const { stage } = playback;
    const reached = Math.max(passed, stage ? stage.round - Number(Boolean(stage.live)) : 0);
    return !playback.playing && (!staged || reached >= finishedRounds(state).length);
  }

  function draw() {
    const state = current();
    const { stage, shown, revealed } = playback;
    const latest = openRound(state) ?? finishedRounds(state).at(-1);
    if (replay) fetchNext();
    if (rulesOf(state.settings).reverse) return latest && reverseBoard(state.settings, latest);
    if (stage) {
      const scene = { ...stage, beats: stage.beats.slice(0, shown) };
      const past = revealed ? "Result" : replay ? "Replay" : "As it happened";
      const extras = {
        tag: stage.live ? "Live" : past,
        foot: !state.ended && state.settings.rounds > 1 && rightNow(state, behind),
      };
      return drawStage(state, { ...scene, answer: revealed ? stage : undefined }, extras);
    }
    if (replay || !state.round) return undefined;
    // A round has ended but its stage is still to come. Empty lanes keep its result unspoiled.
    const coming = idle() ? undefined : finishedRounds(state).at(-1);
    if (coming) {
      const lanes = { round: coming.number, players: [...coming.hunts.keys()], beats: [] };
      return drawStage(state, lanes, { foot: !state.ended && rightNow(state, behind) });
    }
    const scene = latest
      ? sceneOfClues(latest, { progressOnly: behind })
      : { round: state.round.number, players: [...state.seats.keys()], beats: [] };
    const hint = sealed(state, game.connection.now())
      ? state.created.table
        ? "These numbers are sealed until the race closes."
        : "Today’s number is sealed until midnight UTC."
      : "Guesses are hidden while a round is open. It plays here as soon as it ends.";
    const foot = !state.round.started && rightNow(state, behind);
    return drawStage(state, scene, { tag: latest && !latest.ended ? "Live" : "", hint, foot });
  }

  if (!replay) {
    game.addEventListener("stage", hear, closing);
    game.addEventListener("unlinked", dropLive, closing);
    game.followStage();
  }
  return {
    draw,
    idle,
    skip,
    live: () => Boolean(playback.stage?.live) && playback.stage?.round === current().round?.number,
    told: () => told,
    close() {
      closing.abort();
      playback.stop();
    },
  };
}

/** The round that is being played, whichever one the stage shows.
 * @param {Match} state @param {boolean} progressOnly */
function rightNow(state, progressOnly) {
  const { round, settings } = state;
  if (!round) return undefined;
  const hunts = [...round.hunts];
  const found = hunts.filter(([, hunt]) => hunt.status === "found").length;
  const made = hunts.reduce((sum, [, hunt]) => sum + hunt.clues.length, 0);
  const each = hunts.map(([player, hunt]) => {
    const last = hunt.clues.at(-1);
    const heat = progressOnly && hunt.status !== "found" ? "plain" : heatOf(last);
    const words = [progressWords(hunt), !progressOnly && !round.ended && last?.temperature];
    return h(
      "span.chip",
      { key: player, "data-heat": round.ended ? "plain" : heat },
      h("bdi", label(state, player)),
      ` ${words.filter(Boolean).join(", ")}`,
    );
  });
  const starts = !round.started && Math.max(1, secondsUntil(round.startsAt));
  return h(
    "p.now",
    h("b", { "data-live": !round.ended }, roundName(settings, round.number)),
    photoFinish(state) && h("b", "Photo finish"),
    starts && h("span", { role: "timer" }, `starts in ${starts}`),
    hunts.length > MOST_LANES
      ? `${guesses(made)} by ${hunts.length} players${found ? `, and ${found} found it` : ""}`
      : each,
  );
}
