// The host's desk. The next act stays in reach above any number of players, and nothing here
// spoils a round if the screen is mirrored to a wall.

import { finishedRounds, openRound, present, seated } from "../match/state.js";
import { counted, number, roundWords } from "../match/words.js";
import { me } from "../net/session.js";
import { secondsUntil } from "../ui/clock.js";
import { button, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { redraw } from "../ui/frame.js";
import {
  endMatchButton,
  lockButton,
  nextAct,
  ownSeatButton,
  reactionsToggle,
  seatsButton,
} from "./hosting.js";
import { invitation, lobby } from "./lobby.js";
import { freeSeats, leaveButton, offline } from "./room.js";
import { roster } from "./roster.js";
import { screenLinks, viewButton } from "./views.js";

export const MOST_SEATS = 100;
const SEATS_FOR_LATECOMERS = 5;

/** @param {Game} game @param {StagePart} stage */
export function desk(game, stage) {
  let peeking = false;
  const peek = () => {
    peeking = !peeking;
    redraw();
  };
  /** @param {Match} state */
  return (state) => {
    const mine = seated(state, me());
    const group = state.settings.seats > 2;
    const last = !openRound(state) && finishedRounds(state).at(-1)?.ended;
    return [
      !awaitsFriend(state) &&
        h(
          "section.desk",
          { "aria-label": "Host’s desk" },
          h("p", status(game, state)),
          h(
            "div.row",
            mine && state.round && h("a.button.primary", { href: `m/${game.code}` }, "Your board"),
            nextAct(game, state),
            group && lockButton(game, state),
          ),
        ),
      group && h("div.row.footer.tight", screenLinks(game)),
      h("details", h("summary", "Manage the room"), settings(game, state)),
      state.round
        ? [
            last &&
              h(
                "p",
                `Round ${last.round}: ${roundWords(state, last, me())}.`,
                last.secret !== undefined && ` The number was ${number(last.secret)}.`,
              ),
            !mine &&
              h(
                "div.row",
                button(peeking ? "Hide the stage" : "Show the stage", peek),
                h("span.note", "It may show every clue: keep it off the wall."),
              ),
            peeking && !mine && stage.draw(),
            roster(game, state),
          ]
        : lobby(game, state),
    ];
  };
}

/** Whether the host is alone in a race of two. They need the link then, more than the desk.
 * @param {Match} state */
const awaitsFriend = (state) =>
  !state.round && state.settings.seats === 2 && present(state).length === 1 && seated(state, me());

/** @param {Game} game @param {Match} state */
function status(game, state) {
  const { round } = state;
  const players = present(state);
  const hunts = [...(openRound(state)?.hunts.values() ?? [])];
  const count = (/** @type {string} */ status) =>
    hunts.filter((hunt) => hunt.status === status).length;
  const away = players.filter(({ id }) => offline(game.room, id)).length;
  const facts = [
    round && !round.started && `Starting in ${Math.max(1, secondsUntil(round.startsAt))}`,
    hunts.length > 0
      ? `${count("found")} found · ${count("playing")} hunting`
      : counted(players.length, "player"),
    away > 0 && `${away} offline`,
    state.locked && "locked",
  ];
  return facts.filter(Boolean).join(" · ");
}

/** @param {Game} game @param {Match} state */
function settings(game, state) {
  const { seats, late_join: late = false } = state.settings;
  return h(
    "div.columns",
    h(
      "div.stack",
      h(
        "div.row",
        state.round && endMatchButton(game),
        seats > 1 && seatsButton(game, state),
        awaitsFriend(state) && nextAct(game, state),
        ownSeatButton(game, state),
        seats <= 2 && lockButton(game, state),
      ),
      seats > 1 && latecomersToggle(game, state),
      reactionsToggle(game, "Six presets, and no free text."),
      h(
        "div.row.footer",
        seats <= 2 && screenLinks(game),
        viewButton(game),
        leaveButton(game, state),
      ),
    ),
    state.round && late && invitation(game, state),
  );
}

/** Latecomers need seats, so in a full room this adds some. @param {Game} game @param {Match} state */
function latecomersToggle(game, state) {
  const { seats, rounds, late_join: late = false } = state.settings;
  const full = freeSeats(game, state) <= 0;
  const more = full && !late ? Math.min(SEATS_FOR_LATECOMERS, MOST_SEATS - seats) : 0;
  let hint = "They play from the next round.";
  if (state.round?.started && state.round.number === rounds) {
    hint = "This is the last round, so they play in the rematch.";
  }
  if (full) {
    hint = more
      ? `${hint} The room is full, so this adds ${counted(more, "seat")}.`
      : "The room is full, so nobody can get in.";
  }
  return toggle("Let latecomers in", hint, late, (on) =>
    game.send("set_room", { late_join: on, seats: seats + more }),
  );
}

/** A match that is over still shows names, and its room still sends reactions.
 * @param {Game} game @param {Match} state */
export const deskAfterwards = (game, state) =>
  game.room?.host === me() &&
  state.settings.seats > 2 &&
  h(
    "details",
    h("summary", "Manage the room"),
    h("div.stack", reactionsToggle(game), roster(game, state)),
  );
