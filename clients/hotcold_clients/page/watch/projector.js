// For the front of a room. Everyone there is a player, so of an open round it draws progress alone,
// however much the viewer was sent. It never shows an invitation.

import { dots } from "../board/clues.js";
import { progressWords } from "../board/lanes.js";
import { fairPlay, stoppedNotes } from "../board/results.js";
import { totalWords, verdictWords, walkoverWords } from "../match/narration.js";
import { standings } from "../match/standings.js";
import { finishedRounds, label, openRound, present, sealed } from "../match/state.js";
import { boardName, counted, number, roundName, roundWords, whoWins } from "../match/words.js";
import { matchLink } from "../net/links.js";
import { connection, me } from "../net/session.js";
import { classHistogram } from "../review/classwork.js";
import { followMove } from "../room/anytime.js";
import { lockButton, manage, nextAct, reactionsToggle } from "../room/hosting.js";
import { openRematch, startWhenReady } from "../room/race.js";
import { followWall, freeSeats, hostCall, offline, tally, withRoomsNames } from "../room/room.js";
import { crowd } from "../stage/crowd.js";
import { MOST_LANES } from "../stage/draw.js";
import { mountStage } from "../stage/mount.js";
import { clock, countdown } from "../ui/clock.js";
import { button, quiet } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { awaited } from "../ui/frame.js";
import { loopbackWarning, qrCode } from "../ui/sharing.js";
import { connectionState, wordmark } from "../ui/shell.js";

const PODIUM = 8;

/** @param {URLSearchParams} _ @param {Game} game @returns {View} */
export function open(_, game) {
  const stage = mountStage(game, { behind: true });
  const audience = crowd(game, { buttons: false });
  const follow = followWall(game, "projector");
  const moving = followMove(game, "#projector");
  /** @type {{ seq: number, reply: { value?: Ok } } | undefined} */
  let asked;

  /** @param {Events["round_ended"]} ended */
  function spread({ seq, round, secret, results }) {
    // A sprint stops everybody at the first find, so it has no spread.
    const sprint = game.state?.settings.format === "sprint";
    if (sprint || secret === undefined || results.length < 2) return undefined;
    if (asked?.seq !== seq) asked = { seq, reply: awaited(game.send("get_review", { round })) };
    return asked.reply.value && classHistogram(asked.reply.value.review);
  }

  /** A small race keeps its stage up. A class gets its tiles or standings once a round has played.
   * @param {Match} state */
  function middle(state) {
    if (moving()) return undefined;
    const open = openRound(state);
    const last = finishedRounds(state).at(-1);
    const few = state.seats.size <= MOST_LANES && last && !state.ended;
    if (few || !stage.idle()) return stage.draw();
    if (open) return tiles(game, state, [...open.hunts.keys()], open);
    if (last) return outcome(game, state, last, last.ended && spread(last.ended));
    return state.ended ? h("p", "This match is over.") : gathering(game, state);
  }

  return {
    title: "Projector · hotcold",
    bare: "projector",
    awake: () => true,
    close() {
      stage.close();
      audience.close?.();
    },
    draw() {
      const state = withRoomsNames(game);
      const { round, settings } = state;
      const open = openRound(state);
      const series = round && settings.rounds > 1 && ` · ${roundName(settings, round.number)}`;
      const admits = settings.late_join && !state.locked && !settings.invite_only;
      const joinable = admits && freeSeats(game, state) > 0;
      startWhenReady(game, state);
      if (stage.idle()) follow();
      return [
        h(
          "div.wall-top",
          h("h1", boardName(settings), !state.ended && series),
          round &&
            !state.ended &&
            h("div.beside", joinable ? "Join at" : "Watch at", address(state)),
          open && clock(state, open),
          round && !round.started && !state.ended && countdown(round),
        ),
        h("div.wall-middle", middle(state)),
        hostCall(state),
        h(
          "div.row.wall-foot",
          wordmark(),
          connectionState(),
          stage.idle() && tally(game.room),
          nextAct(game, state),
          lockButton(game, state),
          game.room?.host === me() && reactionsToggle(game),
          stage.idle()
            ? onwards(game, state)
            : (state.ended || state.seats.size > MOST_LANES) &&
                quiet("Skip to the result", stage.skip),
          document.fullscreenEnabled &&
            !document.fullscreenElement &&
            quiet("Full screen", () => document.documentElement.requestFullscreen()),
          audience.draw(),
        ),
      ];
    },
  };
}

/** From a match that is over to the room's next. @param {Game} game @param {Match} state */
function onwards(game, state) {
  const { room, code } = game;
  if (!state.ended || !room) return undefined;
  if (room.wall !== code) {
    return h("a.button", { href: `m/${room.wall}#projector` }, "Go to the latest match");
  }
  const next = () => openRematch(game);
  return room.host === me() && room.you.can_rematch && button("Next match", next);
}

/** @param {Match} state */
const address = ({ code }) =>
  h("p.address", { translate: "no" }, matchLink("").replace(/^http:\/\//, ""), h("b", code));

/** @param {Game} game @param {Match} state */
function gathering(game, state) {
  const players = present(state).map(({ id }) => id);
  const { invite_only: invited } = state.settings;
  const way = state.locked
    ? [h("h2", "The room is locked"), h("p", "Its players can still come back.")]
    : [
        qrCode(matchLink(state.code)),
        h("p", invited ? "Watch at" : "Join at"),
        address(state),
        invited && h("p", "This QR code is for watching. A seat needs the host’s invitation link."),
        loopbackWarning(),
      ];
  return h(
    "div.gathering",
    h("div.way-in", way),
    h(
      "div.crowd",
      h("h2", `${counted(players.length, "player")} here`),
      tiles(game, state, players),
    ),
  );
}

/** For the host, an unseen button over a player's name. @param {Game} game @param {Match} state
 * @param {string} player */
const manageButton = (game, state, player) =>
  game.room?.host === me() &&
  h("button.over", {
    onclick: () => manage(game, player),
    "aria-label": `Rename or remove ${label(state, player)}`,
  });

/** @param {Game} game @param {Match} state @param {string[]} players @param {Round} [round] */
function tiles(game, state, players, round) {
  const columns = Math.max(1, Math.round(Math.sqrt(players.length * (round ? 0.85 : 0.35))));
  const items = players.map((player) => {
    const hunt = round?.hunts.get(player);
    const seat = state.seats.get(player);
    const question = round?.questions.at(-1);
    const name = label(state, player);
    return h(
      "li.tile",
      {
        key: player,
        "data-status": hunt?.status,
        "data-heat": hunt?.status === "found" ? "found" : "plain",
        "data-offline": offline(game.room, player),
      },
      h("bdi", name, seat?.bot && " (bot)", seat?.ghost && " (ghost)"),
      hunt &&
        h(
          "p",
          question ? `Is it ${number(question.value)}?` : progressWords(hunt),
          offline(game.room, player) && ", offline",
        ),
      hunt && dots(state.settings, hunt),
      manageButton(game, state, player),
    );
  });
  const style = { "--columns": columns, "--rows": Math.ceil(players.length / columns) || 1 };
  return h("ul.tiles", { style, "aria-label": "Players" }, items);
}

/** @param {Game} game @param {Match} state @param {Round} round @param {Child} spread */
function outcome(game, state, round, spread) {
  const { ended } = round;
  if (!ended) return undefined;
  const secret = sealed(state, connection.now()) ? undefined : ended.secret;
  const face = secret === undefined ? "" : number(secret);
  const rows = standings(state)
    .slice(0, PODIUM)
    .map((row) =>
      h(
        "li",
        row.rank && h("b.rank", row.rank),
        h("bdi", label(state, row.player), state.seats.get(row.player)?.bot && " (bot)"),
        h("span", row.left ? "left" : totalWords(state.settings, row)),
        manageButton(game, state, row.player),
      ),
    );
  const final = state.settings.seats > 1 ? state.ended : undefined;
  const how = [
    state.settings.rounds > 1 && `Round ${round.number}: `,
    roundWords(state, ended, ""),
  ];
  const title = final && !state.verdict ? `Final: ${whoWins(state, final.winners, "")}` : "Final";
  // At the end the card is the match's, whose winner need not be the last round's.
  const news = final
    ? [
        h("h2.winner", { "data-long": title.length > 26 }, title),
        h(
          "p",
          state.verdict
            ? verdictWords(state, state.verdict, "")
            : (walkoverWords(state, "") ?? [
                how,
                ".",
                face && [" The number was ", h("b", face), "."],
              ]),
        ),
      ]
    : [h("h2", how), face && h("b.value", { "data-long": face.length > 5 }, face)];
  return h(
    "div.outcome",
    h(
      "div",
      h(
        "section.reveal",
        { "data-heat": (final ?? ended).winners.length > 0 ? "found" : "freezing" },
        news,
        stoppedNotes(state, round),
        fairPlay(round),
      ),
      spread,
    ),
    h(
      "section",
      h(
        "h2",
        state.seats.size > PODIUM ? `The first ${PODIUM} of ${state.seats.size}` : "Standings",
      ),
      h("ol.podium", rows),
    ),
  );
}
