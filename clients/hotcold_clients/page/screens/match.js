// A match at its own link: the lobby, the rounds and the end, for a player or a spectator.

import { rulesOf } from "../match/modes.js";
import { finishedRounds, openRound, present, seated } from "../match/state.js";
import { boardName, dayOf, eventWords, settingsWords } from "../match/words.js";
import { go } from "../net/links.js";
import { changeName, connection, enter, me } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { countdown, hideableClock, midnightWarning } from "../parts/clock.js";
import { heatOf } from "../parts/clues.js";
import { ending } from "../parts/ending.js";
import { Board } from "../parts/guessing.js";
import {
  endRoundButton,
  hostButtons,
  hostCall,
  racesTheClock,
  roster,
  takeOverButton,
} from "../parts/hosting.js";
import { lanes, playerName } from "../parts/lanes.js";
import { invitation, lobby } from "../parts/lobby.js";
import {
  celebration,
  foldedRound,
  paths,
  reveal,
  standingsTable,
  tally,
} from "../parts/results.js";
import { answerByKey, reverseBoard } from "../parts/reverse.js";
import { primary, quiet } from "../ui/controls.js";
import { sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { announce } from "../ui/frame.js";
import { sound } from "../ui/sound.js";

/** With more players than this, others' every move would drown out a listener's own. */
const MOST_NARRATED = 4;

/** @param {URLSearchParams} params @param {Game} game @returns {View} */
export function open(params, game) {
  const current = () => /** @type {Match} */ (game.state);
  if (current().created.kind === "ghost_offer") return ghostOffer(game, current());
  const board = new Board(game);
  const end = ending(game, params);
  const invite = params.get("invite") ?? undefined;
  let wonAt = 0;
  remember(current());
  game.onnews = (event) => {
    const state = current();
    narrate(state, event);
    remember(state);
    if (event.type === "match_ended" && event.winners.includes(me())) wonAt = event.seq;
    // Somebody who scrolled down a long lobby or result must not miss the board.
    if (event.type.startsWith("round_") && seated(state, me())) scrollTo(0, 0);
    // Spectators follow the players to their rematch, unless they are studying this one.
    if (event.type === "rematch_offered" && !state.seats.has(me()) && !end.studying()) {
      go(`m/${event.next}`);
    }
  };
  return {
    title: `${boardName(current().settings)} · hotcold`,
    awake: () => !current().ended && current().settings.seats > 1,
    onkey: (event) => answerByKey(game, event),
    close() {
      game.onnews = undefined;
      end.close();
    },
    draw() {
      const state = current();
      const solo = state.settings.seats === 1 && state.round;
      return h(
        "div.stack",
        { "data-width": solo ? "narrow" : "wide" },
        heading(state),
        midnightWarning(state),
        hostCall(game, state),
        !state.ended && seatOffer(game, state, invite),
        state.ended ? end.draw(state) : underway(game, state, board),
        wonAt > 0 && celebration(wonAt),
      );
    },
  };
}

/** @param {Match} state @param {MatchEvent} event */
function narrate(state, event) {
  const others = "player" in event && event.player !== me();
  const hunting = openRound(state)?.hunts.get(me())?.status === "playing";
  const rivalMiss = hunting && event.type === "clue" && event.status === "playing";
  const sentence = eventWords(state, event, me());
  if (sentence && !(others && (rivalMiss || state.seats.size > MOST_NARRATED))) announce(sentence);
  if (event.type === "clue" && !others) sound(heatOf(event));
  if (event.type === "player_answered") sound(heatOf(event));
  if (event.type === "round_started" && state.settings.seats > 1) sound("start");
}

/** Whether giving up now is a round not found. One alone with no guess is not, nor is reverse.
 * @param {Match} state */
function costsARound({ settings, round, created }) {
  const untouched = round?.hunts.size === 1 && !round.hunts.get(me())?.clues.length;
  return !rulesOf(settings).reverse && !(untouched && created.revision);
}

/** Keeps the way back to a seat, and that the daily number is done. @param {Match} state */
function remember(state) {
  const { code } = state;
  if ((seated(state, me()) || state.host === me()) && !state.ended) {
    const company = present(state).some((seat) => seat.id !== me() && !seat.bot);
    // A lobby's link may be on its way to a friend, and a daily number or a ghost is one try.
    const alone =
      !company && state.round !== undefined && !state.created.kind && !state.settings.late_join;
    const unfinished = { code, alone, counts: costsARound(state) };
    if (JSON.stringify(unfinished) !== JSON.stringify(saved.unfinished)) save({ unfinished });
  } else if (saved.unfinished?.code === code) save({ unfinished: undefined });
  const until = state.created.sealed_until ?? 0;
  if (state.ended && state.seats.has(me()) && until > (saved.dailyDoneUntil ?? 0)) {
    save({ dailyDoneUntil: until });
  }
}

/** @param {Match} state */
function heading(state) {
  const { settings, round, created } = state;
  const open = openRound(state);
  const facts = [
    round && settings.rounds > 1 && !state.ended && `Round ${round.number} of ${settings.rounds}`,
    settings.seats > 1 && settings.format === "sprint" && "First to find it wins",
    created.kind === "ghost_race" && "A ghost race counts for no leaderboard",
    round && !state.ended && !seated(state, me()) && (state.host === me() ? "Hosting" : "Watching"),
  ].filter(Boolean);
  return h(
    "div.heading",
    h(
      "div",
      h(
        "h1",
        created.sealed_until ? `Daily number, ${dayOf(created.sealed_until)}` : boardName(settings),
      ),
      facts.length > 0 && h("p.note", facts.join(" · ")),
      tally(state),
    ),
    open && hideableClock(state, open),
  );
}

/** Opening a link never takes a seat: this does.
 * @param {Game} game @param {Match} state @param {string | undefined} invite */
function seatOffer(game, state, invite) {
  const { settings, round } = state;
  if (seated(state, me())) {
    const late = openRound(state)?.hunts.has(me()) === false;
    return late && h("p.banner", "You have a seat, and play from the next round.");
  }
  if (state.departures.get(me())?.removed) {
    return h("p.banner", "The host removed you from this match. You can watch it.");
  }
  const lastBegun = round?.started && round.number === settings.rounds;
  const closed = round && (!settings.late_join || lastBegun || state.seats.has(me()));
  if (closed || present(state).length >= settings.seats) return undefined;
  if (state.host === me()) return undefined;
  if (state.locked) return h("p.banner", "The host has locked this room. You can watch.");
  if (settings.invite_only && !invite && !game.invitation) {
    return h("p.banner", "A seat here needs the host’s invitation link. You can watch.");
  }
  return h(
    "div.banner.offer",
    primary(round ? "Join from the next round" : "Join the match", () => game.join(invite), {
      focus: true,
    }),
    !settings.made_up_names &&
      h(
        "p.row",
        h("span", "as ", h("bdi", h("b", connection.welcome?.name))),
        quiet("Change name", () => changeName()),
      ),
  );
}

/** @param {Game} game @param {Match} state @param {Board} board */
function underway(game, state, board) {
  const { round, settings } = state;
  const last = finishedRounds(state).at(-1);
  const tucked = racesTheClock(state);
  const host = h("div.row", hostButtons(game, state, !tucked));
  if (!round) {
    const pairing = state.created.kind === "quick";
    return [host, pairing ? h("p.note", "Starting…") : lobby(game, state), footer(game, state)];
  }
  const open = openRound(state);
  const running = settings.seats > 1 || settings.rounds > 1;
  return [
    !open && host,
    !round.started && countdown(state, round),
    !round.started && !last && state.created.kind && briefing(state),
    round.ended && state.host !== me() && h("p.banner", "The host starts the next round."),
    open && playing(game, state, open, board),
    open && host,
    last &&
      !open && [
        h("div.columns.even", reveal(state, last, me()), running && standingsTable(state, me())),
        paths(state, last, me()),
      ],
    last && open && foldedRound(state, last, me()),
    state.host === me() &&
      settings.seats > 1 &&
      h(
        "details",
        h("summary", "Manage the match"),
        h(
          "div.columns",
          h("div.stack", roster(game, state), h("div.row", tucked && endRoundButton(game, state))),
          settings.late_join && invitation(game, state),
        ),
      ),
    footer(game, state),
  ];
}

/** For those who came without a lobby, as in a quick match. @param {Match} state */
const briefing = (state) =>
  h(
    "div.columns.even",
    h(
      "ul.roster",
      present(state).map(({ id }) => h("li", playerName(state, id, me()))),
    ),
    h(
      "ul.sentences",
      settingsWords(state).map((sentence) => h("li", sentence)),
    ),
  );

/** @param {Game} game @param {Match} state @param {Round} round @param {Board} board */
function playing(game, state, round, board) {
  const { settings } = state;
  const hunt = seated(state, me()) ? round.hunts.get(me()) : undefined;
  if (rulesOf(settings).reverse) return reverseBoard(settings, round, hunt && game);
  if (!hunt) return lanes(state, round);
  const rivals = lanes(state, round, me());
  return h(
    "div.race",
    { "data-rivals": Boolean(rivals) },
    board.draw(settings, round, hunt),
    rivals,
  );
}

/** @param {Game} game @param {Match} state */
function footer(game, state) {
  const round = openRound(state);
  const mine = seated(state, me());
  const group = state.settings.seats > 1;
  const giveUp = async () => {
    const cost = costsARound(state) ? "It counts as not found." : "It does not count against you.";
    if (await sure("Give up this round?", cost, "Give up")) {
      await game.send("resign", { round: round?.number });
    }
  };
  const leave = async () => {
    if (state.round && !(await sure("Leave this match?", "You cannot come back to it.", "Leave"))) {
      return;
    }
    await game.send("leave");
    if (saved.unfinished?.code === game.code) save({ unfinished: undefined });
    go("./");
  };
  const view = (/** @type {string} */ name, /** @type {string} */ text) =>
    h("a.button.quiet", { href: `m/${game.code}#${name}`, target: "_blank" }, text);
  return h(
    "div.row.footer",
    mine && round?.hunts.get(me())?.status === "playing" && quiet("Give up", giveUp),
    (mine || state.host === me()) && (group || !round) && quiet("Leave", leave),
    !mine &&
      state.host === me() &&
      !state.round &&
      quiet("Take a seat", () => game.join(undefined)),
    takeOverButton(game, state),
    (!mine || (group && state.host === me())) && [
      view("projector", "Projector view"),
      view("overlay", "Stream overlay"),
    ],
  );
}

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
