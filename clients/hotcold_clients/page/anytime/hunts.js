// One number on the stage: your hunt and the others', as if you had raced.

import { withNames } from "../match/words.js";
import { me } from "../net/session.js";
import { drawStage } from "../stage/draw.js";
import { Playback } from "../stage/playback.js";
import { quiet, whenHere } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { announce, fetched } from "../ui/frame.js";
import { load } from "../ui/loading.js";

/** @param {Cup} cup @param {number} round @param {string} [player] whom to see, else the leaders
 * @returns {Hunts} */
export function hunts(cup, round, player) {
  let closed = false;
  let drawn = false;
  const asked = fetched(async () => {
    const players = player ? [player] : [];
    const { stage, names } = await load(Promise.resolve(), "race", "stage").then(() =>
      cup.send("get_hunts", { round, players }).catch((refusal) => {
        if (refusal.code === "sealed") asked.retry = undefined;
        throw refusal;
      }),
    );
    const state = asMatch(/** @type {TournamentBoard} */ (cup.board), names);
    const playback = new Playback(({ result = "" }) => announce(withNames(state, result)));
    if (!closed) playback.add(stage);
    return { stage, state, playback };
  });
  return {
    round,
    close() {
      closed = true;
      asked.value?.playback.stop();
    },
    draw: () =>
      whenHere(asked, ({ stage, state, playback }) => {
        const { shown, revealed } = playback;
        if (!drawn) queueMicrotask(bringIntoView);
        drawn = true;
        if (stage.players.length === 0) return h("p.note.hunts", stage.result);
        const alone = !player && stage.players.every((one) => one === me());
        const scene = { ...stage, beats: stage.beats.slice(0, shown) };
        const answer = revealed ? stage : undefined;
        const entered = cup.board?.own_pace?.entered ?? 0;
        const partial = stage.players.length < entered;
        const share = partial ? ` · ${stage.players.length} of ${entered} players` : "";
        return h(
          "div.stack.hunts",
          alone && h("p.note", "No other hunt is here yet, so this is your own."),
          drawStage(state, { ...scene, answer }, { tag: `Number ${round}${share}`, partial }),
          !revealed &&
            h(
              "div.row",
              quiet("Skip to the result", () => playback.skip()),
            ),
        );
      }),
  };
}

const bringIntoView = () => document.querySelector(".hunts")?.scrollIntoView({ block: "nearest" });

/** As much of a match as the stage reads: one round, with a seat for each lane.
 * @param {TournamentBoard} board @param {Record<string, string>} names */
function asMatch({ settings }, names) {
  const seats = new Map(Object.entries(names).map(([id, name]) => [id, { id, name }]));
  const game = { ...settings.game, rounds: 1, seats: seats.size };
  const nobodyGone = { departures: new Map(), removed: new Set() };
  const known = { settings: game, seats, rounds: [], created: {}, ...nobodyGone };
  return /** @type {Match} */ (/** @type {unknown} */ (known));
}
