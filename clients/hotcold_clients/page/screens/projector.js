// For the front of a room. Everyone there is a player, so while a round is open it draws progress
// alone, however much the viewer was sent. It never shows an invitation.

import { finishedRounds, label, openRound, present, sealed, standings } from "../match/state.js";
import { boardName, counted, guesses, number, roundWords, whoWins } from "../match/words.js";
import { matchLink } from "../net/links.js";
import { connection, followRematches } from "../net/session.js";
import { classHistogram } from "../parts/classwork.js";
import { clock, countdown } from "../parts/clock.js";
import { dots } from "../parts/clues.js";
import { hostButtons, hostCall } from "../parts/hosting.js";
import { progressWords } from "../parts/lanes.js";
import { fairPlay, stoppedNote, tally } from "../parts/results.js";
import { loopbackWarning, qrCode } from "../parts/sharing.js";
import { quiet } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { awaited } from "../ui/frame.js";
import { connectionState, wordmark } from "../ui/shell.js";

const PODIUM = 8;

/** @param {URLSearchParams} _ @param {Game} game @returns {View} */
export function open(_, game) {
  followRematches(game, "projector");
  /** @type {{ seq: number, reply: { value?: Ok } } | undefined} */
  let asked;

  /** @param {Events["round_ended"]} ended */
  function spread({ seq, round, secret, results }) {
    if (secret === undefined || results.length < 2) return undefined;
    if (asked?.seq !== seq) asked = { seq, reply: awaited(game.send("get_review", { round })) };
    return asked.reply.value && classHistogram(asked.reply.value.review);
  }

  return {
    title: "Projector · hotcold",
    bare: "projector",
    awake: () => true,
    close() {
      game.onnews = undefined;
    },
    draw() {
      const state = /** @type {Match} */ (game.state);
      const { round, settings } = state;
      const open = openRound(state);
      const last = finishedRounds(state).at(-1);
      const series =
        round && settings.rounds > 1 && ` · Round ${round.number} of ${settings.rounds}`;
      return [
        h(
          "div.stage-top",
          h("h1", boardName(settings), series),
          round && settings.late_join && !state.ended && h("p.code", { translate: "no" }, game.code),
          open && clock(state, open),
          round && !round.started && !state.ended && countdown(state, round),
        ),
        hostCall(game, state),
        open && tiles(state, [...open.hunts.keys()], open),
        !open && last && outcome(state, last, last.ended && spread(last.ended)),
        !open && !last && (state.ended ? h("p", "This match is over.") : gathering(state)),
        h(
          "div.row.stage-foot",
          wordmark(),
          connectionState(),
          tally(state),
          hostButtons(game, state),
          document.fullscreenEnabled &&
            !document.fullscreenElement &&
            quiet("Full screen", () => document.documentElement.requestFullscreen()),
        ),
      ];
    },
  };
}

/** @param {Match} state */
function gathering(state) {
  const link = matchLink(state.code);
  const players = present(state).map(({ id }) => id);
  return h(
    "div.gathering",
    h(
      "div.way-in",
      qrCode(link),
      h("p", state.settings.invite_only ? "Watch at" : "Join at"),
      h(
        "p.address",
        { translate: "no" },
        link.replace(/^http:\/\//, "").slice(0, -state.code.length),
        h("b", state.code),
      ),
      state.settings.invite_only &&
        h("p", "This QR code is for watching. A seat needs the host’s invitation link."),
      loopbackWarning(),
    ),
    h("div.crowd", h("h2", `${counted(players.length, "player")} here`), tiles(state, players)),
  );
}

/** @param {Match} state @param {string[]} players @param {Round} [round] */
function tiles(state, players, round) {
  const columns = Math.max(1, Math.round(Math.sqrt(players.length * (round ? 0.85 : 0.35))));
  const items = players.map((player) => {
    const hunt = round?.hunts.get(player);
    const seat = state.seats.get(player);
    const question = round?.questions.at(-1);
    return h(
      "li.tile",
      {
        key: player,
        "data-status": hunt?.status,
        "data-heat": hunt?.status === "found" ? "found" : "plain",
      },
      h("bdi", label(state, player), seat?.bot && " (bot)", seat?.ghost && " (ghost)"),
      hunt && h("p", question ? `Is it ${number(question.value)}?` : progressWords(hunt)),
      hunt && dots(state.settings, hunt),
    );
  });
  const style = { "--columns": columns, "--rows": Math.ceil(players.length / columns) || 1 };
  return h("ul.tiles", { style, "aria-label": "Players" }, items);
}

/** Only the guesses of rounds that were found are added up. @param {Standing} row */
const finds = (row) =>
  row.rounds_found ? `${row.rounds_found} found, ${guesses(row.guesses)}` : "–";

/** @param {Match} state @param {Round} round @param {Child} spread */
function outcome(state, round, spread) {
  const { ended } = round;
  if (!ended) return undefined;
  const secret = sealed(state, connection.now()) ? undefined : ended.secret;
  const face = secret === undefined ? "" : number(secret);
  const sprint = state.settings.format === "sprint";
  const rows = standings(state)
    .slice(0, PODIUM)
    .map((row) =>
      h(
        "li",
        row.rank && h("b.rank", row.rank),
        h("bdi", label(state, row.player), state.seats.get(row.player)?.bot && " (bot)"),
        h("span", sprint ? `${row.rounds_won} won` : finds(row)),
      ),
    );
  const over = state.ended && state.settings.seats > 1 && whoWins(state, state.ended.winners, "");
  return h(
    "div.outcome",
    h(
      "div",
      h(
        "section.reveal",
        { "data-heat": ended.winners.length > 0 ? "found" : "freezing" },
        h(
          "h2",
          state.settings.rounds > 1 && `Round ${round.number}: `,
          roundWords(state, ended, ""),
        ),
        face && h("b.value", { "data-long": face.length > 5 }, face),
        stoppedNote(round),
        fairPlay(round),
      ),
      spread,
    ),
    h("section", h("h2", over ? `Final: ${over}` : "Standings"), h("ol.podium", rows)),
  );
}
