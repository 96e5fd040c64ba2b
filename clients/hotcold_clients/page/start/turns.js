// Several people on one device. Whoever is not playing stays in this browser. A race lists them a
// tap away, except an organiser, who could see its numbers.

import { isolated } from "../match/words.js";
import { connection, me } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { button, quiet } from "../ui/controls.js";
import { dialog, sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";

const kept = () => (saved.others ?? []).filter(({ token }) => token !== saved.token);

/** With no token, the server makes a new player.
 * @param {Partial<Waiting>} next @param {boolean} organiser whether the one who leaves is one */
function handTo({ token, name, outbox = [] }, organiser) {
  const now = /** @type {Welcome} */ (connection.welcome);
  const others = kept().filter((one) => one.token !== token);
  const leaving = { token: now.token, player: now.player, name: now.name, organiser };
  save({ token, name, outbox, others: [{ ...leaving, outbox: saved.outbox ?? [] }, ...others] });
  location.reload();
}

/** @param {string} organiser the race's */
function whoseTurn(organiser) {
  const now = /** @type {Welcome} */ (connection.welcome);
  const organising = organiser === me();
  const listed = kept().filter((one) => !one.organiser && one.player !== organiser);
  const earlier = listed.map((one) => button(h("bdi", one.name), () => handTo(one, organising)));
  const input = h("input", { name: "name", autocomplete: "off", maxlength: 40 });
  const body = [
    earlier.length > 0 && h("div.row", { role: "group", "aria-label": "Played here" }, earlier),
    h("label.field", "Somebody new: their name", input),
    organising
      ? h(
          "p.warning",
          "As the organiser you are not listed here. Come back by “Another device” on the first ",
          "screen. Whoever holds this device can do that too, and see the numbers as you.",
        )
      : h("p.note", h("bdi", now.name), " stays on this device, and can come back."),
  ];
  return dialog("Whose turn is it?", body, "Start as somebody new", (form) => {
    const name = String(form.get("name")).trim().replace(/\s+/g, " ");
    /** @param {{ name: string }} one */
    const same = (one) => one.name.localeCompare(name, undefined, { sensitivity: "accent" }) === 0;
    const namesake = listed.find(same);
    if (namesake) {
      const ask = `${isolated(namesake.name)} has played here. Is that you?`;
      throw new Error(`${ask} Then press that name. If not, add an initial to yours.`);
    }
    if (same(now)) {
      const ask = `It is ${isolated(now.name)}’s turn now. Is that you?`;
      throw new Error(`${ask} Then press Cancel. If not, add an initial to your name.`);
    }
    handTo({ name: name || undefined }, organising);
  });
}

/** @param {string} organiser the race's */
export const turnButton = (organiser) =>
  connection.welcome && quiet("Somebody else’s turn", () => whoseTurn(organiser));

/** Everyone else on this device, for a screen away from the race. It is an organiser's way back. */
export function keptPlayers() {
  /** @param {Waiting} one */
  const comeBack = async (one) => {
    const cost = "Go on only if you are. This device then plays, and organises, as that player.";
    if (await sure(`Are you ${isolated(one.name)}?`, cost, "Yes, I am")) handTo(one, false);
  };
  const names = kept().map((one) => button(h("bdi", one.name), () => comeBack(one)));
  return (
    connection.welcome &&
    names.length > 0 &&
    h("details", h("summary", "Others on this device"), h("div.row", names))
  );
}
