// What a game for one and a race both have around their board.

import { rulesOf } from "../match/modes.js";
import { openRound, seated } from "../match/state.js";
import { boardName, dayOf, eventWords, roundName } from "../match/words.js";
import { me } from "../net/session.js";
import { hideableClock } from "../ui/clock.js";
import { quiet } from "../ui/controls.js";
import { sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { announce } from "../ui/frame.js";
import { sound } from "../ui/sound.js";
import { heatOf } from "./clues.js";

/** With more players than this, others' every move would drown out a listener's own. */
const MOST_NARRATED = 4;

/** @param {Match} state @param {MatchEvent} event */
export function narrate(state, event) {
  const others = "player" in event && event.player !== me();
  const hunting = openRound(state)?.hunts.get(me())?.status === "playing";
  const rivalMiss = hunting && event.type === "clue" && event.status === "playing";
  const sentence = eventWords(state, event, me());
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
    sprint && !settings.first_to && "First to find it wins",
    created.kind === "ghost_race" && "A ghost race counts for no leaderboard",
    round && !ended && !seated(state, me()) && (state.host === me() ? "Hosting" : "Watching"),
  ].filter(Boolean);
  const { sealed_until: day } = created;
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

/** Whether giving up now is a round not found. One alone with no guess is not, nor is reverse.
 * @param {Match} state */
function costsARound({ settings, round, created }) {
  const untouched = round?.hunts.size === 1 && !round.hunts.get(me())?.clues.length;
  return !rulesOf(settings).reverse && !(untouched && created.revision);
}

/** @param {Game} game @param {Match} state */
export function giveUpButton(game, state) {
  const round = openRound(state);
  if (round?.hunts.get(me())?.status !== "playing") return undefined;
  return quiet("Give up", async () => {
    const cost = costsARound(state) ? "It counts as not found." : "It does not count against you.";
    if (await sure("Give up this round?", cost, "Give up")) {
      await game.send("resign", { round: round.number });
    }
  });
}
