// A host's acts. The server decides each of them; these only offer what usually makes sense.

import { rulesOf } from "../match/modes.js";
import { readNumber } from "../match/numbers.js";
import { openRound, present, seated } from "../match/state.js";
import { isolated } from "../match/words.js";
import { me } from "../net/session.js";
import { button, primary, toggle } from "../ui/controls.js";
import { dialog, sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { notify } from "../ui/frame.js";
import { addBot } from "./race.js";

const FORFEIT = "You are playing, so if that cuts a rival short you cannot win this match.";

/** @param {Game} game @param {string} consequence */
const withForfeit = (game, consequence) =>
  game.room?.you.forfeits ? `${consequence} ${FORFEIT}` : consequence;

/** The act that moves the match on. @param {Game} game @param {Match} state */
export function nextAct(game, state) {
  const { round, settings } = state;
  if (state.host !== me() || state.ended) return undefined;
  const open = openRound(state);
  if (open) {
    const consequence = "Whoever is still hunting is cut off, and everyone sees that you ended it.";
    return button("End round", async () => {
      if (await sure("End this round now?", withForfeit(game, consequence), "End the round")) {
        await game.send("end_round", { round: open.number });
      }
    });
  }
  if (round && !round.ended) return undefined;
  const next = state.rounds.length + 1;
  // Starting alone is allowed, but it is seldom what the host of a race came for.
  const company =
    round || present(state).length > Number(settings.seats > 1 && seated(state, me()));
  const start = () => game.send("start", { round: next });
  const first = company && game.room?.you.seat !== "held";
  return (first ? primary : button)(round ? `Start round ${next}` : "Start now", start);
}

/** @param {Game} game @param {Match} state */
export const lockButton = (game, { settings, round, locked, host, ended }) =>
  host === me() &&
  !ended &&
  settings.seats > 1 &&
  (!round || settings.late_join) &&
  button(locked ? "Unlock room" : "Lock room", () => game.send("lock", { locked: !locked }));

/** @param {Game} game */
export const endMatchButton = (game) =>
  button("End the match now", async () => {
    const begun = game.state?.rounds.some((round) => round.started);
    const consequence = begun
      ? "It ends with the results so far, and they count."
      : "Nobody has played yet, so it has no result.";
    if (await sure("End the match now?", withForfeit(game, consequence), "End the match")) {
      await game.send("end_match");
    }
  });

/** @param {Game} game @param {Match} state */
export function seatsButton(game, { settings }) {
  const input = { name: "seats", value: settings.seats, inputmode: "numeric", autocomplete: "off" };
  return button("Add seats", () =>
    dialog(
      "How many seats in all?",
      h("label.field", "Seats", h("input", input)),
      "Save",
      (form) => {
        const seats = readNumber(String(form.get("seats")));
        if (typeof seats === "string") throw new Error(seats);
        return game.send("set_room", { seats });
      },
    ),
  );
}

/** @param {Game} game @param {Match} state */
export function ownSeatButton(game, state) {
  const you = game.room?.you;
  if (!seated(state, me())) {
    // A held seat is offered above the desk.
    return you?.can_sit && you.seat !== "held" && button("Take a seat", () => game.join());
  }
  return button("Give up my seat", async () => {
    const cost = "You stay the host, but you cannot win this match or sit down in it again.";
    if (!state.round || (await sure("Give up your seat?", cost, "Give it up"))) {
      await game.send("free_seat");
    }
  });
}

/** @param {Game} game @param {Match} state */
export function botAdder(game, state) {
  const buttons = ["easy", "steady", "perfect"].map((level) =>
    button(level, () => addBot(game, level), {
      "aria-label": `Add a bot: ${level}`,
    }),
  );
  return !rulesOf(state.settings).reverse && h("div.row.bots", h("span", "Add a bot"), buttons);
}

/** The room's newest match takes a host's acts, whichever one is on the screen.
 * @param {Game} game @param {string} type @param {object} fields */
function moderate(game, type, fields) {
  // Any act of the host's there moves the wall to it, but this screen is still showing a result.
  if (game.room?.current !== game.code) game.pinned = true;
  return game.send(type, { match: game.room?.current, ...fields });
}

/** @param {Game} game @param {string} [hint] */
export const reactionsToggle = (game, hint = "") =>
  toggle("Reactions", hint, game.room?.reactions !== false, (reactions) =>
    moderate(game, "set_room", { reactions }),
  );

/** What a host can do about one member. @param {Game} game @param {string} player */
export function manage(game, player) {
  const state = /** @type {Match} */ (game.state);
  const member = game.room?.members.find((other) => other.player === player);
  if (!member) return undefined;
  const name = isolated(member.name);
  const readmit = () => moderate(game, "readmit", { player });
  if (member.seat === "removed") {
    const body = h("p", "They get their seat back if one is free.");
    return dialog(`Let ${name} back in?`, body, "Let them in", readmit);
  }

  /** @param {string} label @param {() => Promise<unknown>} act */
  const choice = (label, act) =>
    button(label, ({ currentTarget }) => {
      currentTarget.closest("dialog")?.close();
      return act();
    });
  const remove = async () => {
    if (game.room?.you.forfeits && !(await sure(`Remove ${name}?`, FORFEIT, "Remove"))) return;
    await moderate(game, "remove", { player });
    notify("The player was removed.", {
      label: "Undo",
      act: () => readmit().then(() => notify("The removal was undone.")),
    });
  };
  const current = game.room?.current === game.code;
  const seat = current ? state.seats.has(player) : member.seat === "taken";
  const input = h("input", { name: "name", value: member.name, autocomplete: "off" });
  const body = [
    seat
      ? h("label.field", "Name", input)
      : h("p", member.seat === "held" ? "A seat is held for them." : "They have left."),
    h(
      "div.row",
      member.seat === "held" &&
        choice("Free the seat", () => moderate(game, "free_seat", { player })),
      member.seat !== "none" && player !== me() && choice("Remove", remove),
    ),
  ];
  return dialog(name, body, seat ? "Rename" : undefined, async (form) => {
    const ok = await moderate(game, "rename", { name: form.get("name"), player });
    if (ok.name_refused)
      throw new Error("This server does not allow that name, so a made-up one is used.");
  });
}
