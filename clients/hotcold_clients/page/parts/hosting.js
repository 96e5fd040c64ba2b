// What a host may do, and what the others may do about a host who has gone. The server decides
// each of them; these only offer what usually makes sense.

import { rulesOf } from "../match/modes.js";
import { label, openRound, present, seated } from "../match/state.js";
import { minutes } from "../match/words.js";
import { changeName, freshKey, me } from "../net/session.js";
import { button, primary, quiet } from "../ui/controls.js";
import { askName, sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { secondsUntil } from "./clock.js";
import { playerName } from "./lanes.js";

/** Who has a seat, with what you may do about each. @param {Game} game @param {Match} state */
export function roster(game, state) {
  const hosting = state.host === me();
  // One who left a started match stays in its standings, where a host may want another name.
  const listed = [...state.seats.values()].filter(({ id }) => !state.departures.get(id)?.removed);
  const items = listed.map(({ id, name }) => {
    const mine = id === me();
    const take = (/** @type {string} */ next) => game.send("rename", { name: next, player: id });
    const rename = () => (mine ? changeName(take) : askName(`Rename ${name}`, name, take));
    const remove = async () => {
      if (await sure(`Remove ${name}?`, "They cannot come back to this match.", "Remove")) {
        await game.send("remove", { player: id });
      }
    };
    return h(
      "li",
      { key: id },
      h("span", playerName(state, id, me()), id === state.host && [" ", h("small.mark", "host")]),
      (hosting || (mine && !state.settings.made_up_names)) &&
        quiet("Rename", rename, { "aria-label": `Rename ${label(state, id)}` }),
      hosting &&
        !mine &&
        seated(state, id) &&
        quiet("Remove", remove, { "aria-label": `Remove ${label(state, id)}` }),
    );
  });
  return items.length > 0 && h("ul.roster", { "aria-label": "Seats" }, items);
}

/** @param {Game} game @param {Match} state */
export function botAdder(game, state) {
  const buttons = ["easy", "steady", "perfect"].map((level) =>
    button(level, () => game.send("add_bot", { level, key: freshKey() }), {
      "aria-label": `Add a bot: ${level}`,
    }),
  );
  return !rulesOf(state.settings).reverse && h("div.row.bots", h("span", "Add a bot"), buttons);
}

/** A host who is one of the rivals has no need to end a round that its clock will end.
 * @param {Match} state */
export const racesTheClock = (state) =>
  seated(state, me()) && openRound(state)?.started?.deadline !== undefined;

/** @param {Game} game @param {Match} state */
export function endRoundButton(game, state) {
  const round = openRound(state)?.number;
  const consequence = "Whoever is still hunting is cut off, and everyone sees that you ended it.";
  return button("End round", async () => {
    if (await sure("End this round now?", consequence, "End the round")) {
      await game.send("end_round", { round });
    }
  });
}

/** The host's buttons for the match as it stands.
 * @param {Game} game @param {Match} state @param {boolean} [ending] whether to offer End round */
export function hostButtons(game, state, ending = true) {
  const { round, settings, locked } = state;
  if (state.host !== me() || state.ended) return undefined;
  const next = state.rounds.length + 1;
  const open = openRound(state);
  const group = settings.seats > 1;
  // Starting alone is allowed, but it is seldom what the host of a race came for.
  const start =
    round || present(state).length > Number(group && seated(state, me())) ? primary : button;
  return [
    (!round || round.ended) &&
      start(round ? `Start round ${next}` : "Start now", () => game.send("start", { round: next })),
    ending && open && (group || !seated(state, me())) && endRoundButton(game, state),
    group &&
      (!round || settings.late_join) &&
      button(locked ? "Unlock room" : "Lock room", () => game.send("lock", { locked: !locked })),
  ];
}

/** A call for the host, and the host's answer to it. @param {Game} game @param {Match} state */
export function hostCall(game, state) {
  const { call } = state;
  if (!call) return undefined;
  const left = h("b", { role: "timer" }, minutes(secondsUntil(call.until)));
  const caller = call.player === me() ? "You become" : `${label(state, call.player)} becomes`;
  const hosting = state.host === me();
  return h(
    "div.banner",
    h(
      "p",
      `${caller} host in `,
      left,
      hosting ? " unless you answer." : " unless the host answers.",
    ),
    hosting && primary("I’m still here", () => game.send("take_over")),
  );
}

/** @param {Game} game @param {Match} state */
export function takeOverButton(game, state) {
  const { host, round, call, ended } = state;
  if (!host || host === me() || ended) return undefined;
  const departure = state.departures.get(me());
  const takeOver = () => game.send("take_over");
  if (state.created.host === me() && (!departure || departure.removed)) {
    return quiet("Take the match back", takeOver);
  }
  const waiting = !round || round.ended || (round.started && !round.started.deadline);
  return waiting && !call && seated(state, me()) && quiet("Host gone? Take over", takeOver);
}
