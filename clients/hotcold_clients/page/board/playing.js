// What a game for one and a race both have around their board.

import { rulesOf } from "../match/modes.js";
import { openRound, seated } from "../match/state.js";
import { boardName, DAILY_COST, dayOf, roundName } from "../match/words.js";
import { me } from "../net/session.js";
import { hideableClock } from "../ui/clock.js";
import { quiet } from "../ui/controls.js";
import { sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { announce } from "../ui/frame.js";
import { sound } from "../ui/sound.js";
import { heatOf } from "./clues.js";

/** With more players than this, a screen reader is not told of the others' moves. */
const MOST_NARRATED = 4;

/** Says and sounds an event. @param {Match} state @param {MatchEvent} event
 * @param {string | undefined} sentence */
export function narrate(state, event, sentence) {
  const others = "player" in event && event.player !== me();
  const hunting = openRound(state)?.hunts.get(me())?.status === "playing";
  const rivalMiss = hunting && event.type === "clue" && event.status === "playing";
  if (sentence && !(others && (rivalMiss || state.seats.size > MOST_NARRATED))) announce(sentence);
  if (event.type === "clue" && !others) sound(heatOf(event));
  if (event.type === "player_answered") sound(heatOf(event));
  if (event.type === "round_started" && state.settings.seats > 1) sound("start");
}

/** @param {Match} state @param {Child} [more] goes under the title
 * @param {Child} [beside] goes beside it, where there is room */
export function heading(state, more, beside) {
  const { settings, round, created, ended } = state;
  const open = openRound(state);
  const sprint = settings.seats > 1 && settings.format === "sprint";
  const facts = [
    settings.first_to && `Rush: first to ${settings.first_to}`,
    round &&
      !ended &&
      !settings.first_to &&
      settings.rounds > 1 &&
      roundName(settings, round.number),
    !round && settings.seats > 1 && !sprint && "Duel: fewest guesses",
    sprint && !settings.first_to && "First to find it wins",
    created.practice && "Practice: with other games unfinished, it counts for no leaderboard",
    created.kind === "ghost_race" && "A ghost race counts for no leaderboard",
    round && !ended && !seated(state, me()) && (state.host === me() ? "Hosting" : "Watching"),
  ].filter(Boolean);
  const day = created.kind === "daily" && created.sealed_until;
  return h(
    "div.heading",
    h(
      "div",
      h("h1", day ? `Daily number, ${dayOf(day)}` : boardName(settings)),
      facts.length > 0 && h("p.note", facts.join(" · ")),
      more,
    ),
    open && hideableClock(state, open),
    beside,
  );
}

/** What giving up the open round costs. @param {Match} state */
function costOfGivingUp({ settings, round, created }) {
  if (created.kind === "daily") return DAILY_COST;
  if (created.table?.own_pace) return "This number counts as not found, with no second try.";
  if ((round?.hunts.size ?? 0) > 1) return "It counts as not found. You keep your seat.";
  const untouched = created.revision && !round?.hunts.get(me())?.clues.length;
  const free = untouched || rulesOf(settings).reverse;
  return free ? "It does not count against you." : "It counts as not found, and ends a streak.";
}

/** @param {Game} game @param {Match} state */
export function giveUpButton(game, state) {
  const round = openRound(state);
  if (round?.hunts.get(me())?.status !== "playing") return undefined;
  return quiet("Give up", async () => {
    if (await sure("Give up this round?", costOfGivingUp(state), "Give up")) {
      await game.send("resign", { round: round.number });
    }
  });
}
