// A match at its own link: the lobby, the rounds and the end. It is a board for a player, a desk
// for a host and a stage for a spectator.

import { Board } from "../board/guessing.js";
import { lanes } from "../board/lanes.js";
import { giveUpButton, heading, narrate } from "../board/playing.js";
import { celebration, paths, playerName, reveal } from "../board/results.js";
import { answerByKey, reverseBoard } from "../board/reverse.js";
import { interlude, lastNumber } from "../board/rush.js";
import { rushScore, scoreLine } from "../board/score.js";
import { foldedRound, standingsTable } from "../board/standings.js";
import { rulesOf } from "../match/modes.js";
import { eventWords, spectatorWords } from "../match/narration.js";
import { standings } from "../match/standings.js";
import { finishedRounds, openRound, photoFinish, present, seated } from "../match/state.js";
import { addsUp, boardName, number, withNames } from "../match/words.js";
import { enter, me } from "../net/session.js";
import { followMove } from "../room/anytime.js";
import { desk, deskAfterwards } from "../room/desk.js";
import { nextAct } from "../room/hosting.js";
import { briefing, lobby } from "../room/lobby.js";
import { startWhenReady } from "../room/race.js";
import {
  absence,
  followWall,
  hostCall,
  leaveButton,
  offline,
  roomNow,
  seatOffer,
  takeBackButton,
  takeOverOffer,
  tally,
} from "../room/room.js";
import { logLink, screenLinks, viewButton, viewNotices } from "../room/views.js";
import { crowd } from "../stage/crowd.js";
import { mountStage } from "../stage/mount.js";
import { countdown, midnightWarning } from "../ui/clock.js";
import { primary, quiet } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { announce } from "../ui/frame.js";
import { sound } from "../ui/sound.js";
import { ending } from "./ending.js";
import { outcome } from "./outcome.js";
import { playsAlone } from "./solo.js";

/** @param {URLSearchParams} params @param {Game} game @returns {View} */
export function open(params, game) {
  const current = () => /** @type {Match} */ (game.state);
  if (current().created.kind === "ghost_offer") return ghostOffer(game, current());
  const hosting = () => current().host === me();
  // One whose rival claimed the win has no seat any more, but is owed the result at once.
  const spectating = () =>
    !hosting() && !seated(current(), me()) && current().claim?.absent !== me();
  const stage = mountStage(game, {
    onreveal: (told) => spectating() && sayResult(current(), told),
  });
  const board = new Board(game);
  const end = ending(game, params, (state, last) => outcome(game, state, last));
  const audience = crowd(game);
  const drawDesk = desk(game, stage);
  const follow = followWall(game);
  const moving = followMove(game);
  let wonAt = 0;

  game.onnews = (event) => {
    const state = current();
    const mine = seated(state, me());
    // A spectator hears of a round's end from the stage, which has not played it yet.
    const spoils = /_ended$/.test(event.type) && spectating() && !stage.idle();
    const flicker = event.type === "photo_finish" && !photoFinish(state);
    if (!spoils && !flicker) narrate(state, event, eventWords(state, event, me()));
    board.hear(event);
    if (event.type === "match_ended" && event.winners.includes(me())) wonAt = event.seq;
    // A removed player is told so at the top, and may be far down a long lobby.
    if (event.type === "player_left" && event.removed && event.player === me()) scrollTo(0, 0);
    if (!mine || !event.type.startsWith("round_")) return;
    const rushing = state.settings.first_to && state.rounds.length > 1;
    // Somebody who scrolled down a long lobby or result must not miss the board.
    if (!rushing) scrollTo(0, 0);
    const snatched = event.type === "round_ended" && !event.winners.includes(me());
    if (snatched && state.settings.first_to) sound("snatched");
  };

  /** @param {Match} state */
  const reactions = (state) => (!playsAlone(state) || game.watchers > 0) && audience.draw();

  /** @param {Match} state */
  function body(state) {
    if (moving()) return h("p.note.loading", "Loading…");
    if (state.ended) {
      if (spectating() && !stage.idle()) {
        return [
          stage.draw(),
          audience.draw(),
          h("div.row.footer", quiet("Skip to the result", stage.skip)),
        ];
      }
      if ((hosting() || !state.seats.has(me())) && !end.studying()) follow();
      return [end.draw(state), deskAfterwards(game, state), reactions(state)];
    }
    const atDesk = hosting() && (!state.round || !seated(state, me()) || params.has("desk"));
    return [
      hostCall(state),
      takeOverOffer(game),
      absence(game, state),
      !atDesk && state.settings.seats > 2 && h("div.row.footer.tight", deskLink(state)),
      seatOffer(game, state),
      atDesk
        ? h("div.stack", { key: "desk" }, drawDesk(state))
        : h("div.stack", underway(game, state, board, stage)),
      viewNotices(game, state),
      state.round && reactions(state),
      !atDesk && footer(game, state),
    ];
  }

  return {
    title: `${boardName(current().settings)} · hotcold`,
    awake: () => !current().ended,
    onkey: (event) => answerByKey(game, event),
    close() {
      game.onnews = undefined;
      for (const part of [end, stage, audience]) part.close?.();
    },
    draw() {
      const state = current();
      // The tally counts a match as soon as it ends, which the stage may not have shown yet.
      const tallied = state.ended ? !spectating() || stage.idle() : !state.round;
      const onwards = state.ended && tallied && roomNow(game, !end.studying());
      const { first_to: goal, seats } = state.settings;
      const rushing = goal && seats <= 2 && state.round && !state.ended && seated(state, me());
      startWhenReady(game, state);
      return h(
        "div.stack",
        { "data-width": (rushing && !params.has("desk")) || playsAlone(state) ? "narrow" : "wide" },
        heading(state, tallied && tally(game.room), onwards),
        midnightWarning(state),
        h("div.stack", { key: state.ended ? "over" : "on" }, body(state)),
        wonAt > 0 && celebration(wonAt),
      );
    },
  };
}

/** @param {Match} state @param {Stage} told */
function sayResult(state, { secret, result = "", outlook = "" }) {
  const answer = secret === undefined ? "" : `The number was ${number(secret)}.`;
  announce(withNames(state, `${answer} ${result} ${outlook}`));
}

/** @param {Game} game @param {Match} state @param {Board} board @param {StagePart} stage */
function underway(game, state, board, stage) {
  const { round, settings, created } = state;
  if (!round) {
    return created.kind === "quick" && !created.room
      ? h("p.note", "Starting…")
      : lobby(game, state);
  }
  const open = openRound(state);
  if (!seated(state, me()) || open?.hunts.has(me()) === false) return stage.draw();
  const rivals = open && lanes(state, open, me(), (player) => offline(game.room, player));
  const waitsForHost =
    round.ended && (nextAct(game, state) ?? h("p.banner", "The host starts the next round."));
  if (settings.first_to) {
    const own = h(
      "div.stack.rush",
      rushScore(state, standings(state), me()),
      board.draw(state, !open && interlude(state, me(), stage.told())),
      waitsForHost,
    );
    const beside = h("div.stack", rivals, open && lastNumber(state, me(), stage.told()));
    return h("div.race", { "data-rivals": settings.seats > 2 }, own, beside);
  }
  const last = finishedRounds(state).at(-1);
  if (!open) return [waitsForHost, between(state, round, stage.told())];
  if (rulesOf(settings).reverse) return reverseBoard(settings, open, game);
  const waits = open.hunts.get(me())?.status === "found" && settings.format === "duel";
  return [
    waits && stage.live()
      ? [h("p.done", "You found it. While others hunt, you see their clues."), stage.draw()]
      : h(
          "div.race",
          { "data-rivals": Boolean(rivals) },
          h("div.stack", scoreLine(state, standings(state), me()), board.draw(state)),
          rivals,
        ),
    last && foldedRound(state, last, me()),
  ];
}

/** Before a round: the count to it, and how the match stands.
 * @param {Match} state @param {Round} round @param {Stage | undefined} told */
function between(state, round, told) {
  const last = finishedRounds(state).at(-1);
  const outlook = told?.round === last?.number && told?.outlook;
  // Where the guesses add up, a round is good news only for whoever it leaves in the lead.
  const best = addsUp(state.settings) ? [standings(state)[0].player] : undefined;
  const rivals = present(state).map(({ id }) => h("li", playerName(state, id, me())));
  return [
    !round.started && countdown(round),
    last
      ? [
          outlook && h("p.outlook", withNames(state, outlook)),
          h("div.columns.even", reveal(state, last, me(), best), standingsTable(state, me())),
          paths(state, last, me()),
        ]
      : state.settings.seats > 1 && [
          h("p.outlook", spectatorWords(state.settings)),
          state.created.kind && h("div.columns.even", h("ul.names", rivals), briefing(state)),
        ],
  ];
}

/** @param {Match} state */
const deskLink = ({ host, code }) =>
  host === me() && h("a.button.quiet", { href: `m/${code}#desk` }, "Host’s desk");

/** @param {Game} game @param {Match} state */
const footer = (game, state) =>
  h(
    "div.row.footer",
    giveUpButton(game, state),
    !playsAlone(state) && [
      state.settings.seats <= 2 && deskLink(state),
      leaveButton(game, state),
      takeBackButton(game),
      seated(state, me()) ? [viewButton(game), logLink(game)] : screenLinks(game),
    ],
  );

/** @param {Game} game @param {Match} state @returns {View} */
function ghostOffer(game, state) {
  const [ghost] = state.seats.values();
  const race = () => enter({ type: "race_ghost", match: game.code });
  return {
    title: "Race a ghost · hotcold",
    draw: () =>
      h(
        "div.narrow.stack.centred",
        h("h1", "Can you beat ", h("bdi", ghost?.name), "?"),
        h(
          "p",
          `${boardName(state.settings)}. You hunt the same number, while their guesses replay at `,
          "their own pace. Fewest guesses wins.",
        ),
        primary("Race the ghost", race, { focus: true }),
        h("p.note", "You get one try. A ghost race counts for no leaderboard."),
      ),
  };
}
