// Several people on one device. Whoever is not playing stays in this browser, a tap away.

import { connection } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { button, quiet } from "../ui/controls.js";
import { dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";

/** With no token, the server makes a new player.
 * @param {Partial<Waiting>} next */
function handTo({ token, name, outbox = [] }) {
  const now = /** @type {Welcome} */ (connection.welcome);
  const others = (saved.others ?? []).filter(
    (one) => one.token !== token && one.token !== now.token,
  );
  const leaving = { token: now.token, name: now.name, outbox: saved.outbox ?? [] };
  save({ token, name, outbox, others: [leaving, ...others] });
  location.reload();
}

function whoseTurn() {
  const earlier = (saved.others ?? [])
    .filter(({ token }) => token !== saved.token)
    .map((one) => button(h("bdi", one.name), () => handTo(one)));
  const input = h("input", { name: "name", autocomplete: "off", maxlength: 40 });
  const body = [
    earlier.length > 0 && h("div.row", { role: "group", "aria-label": "Played here" }, earlier),
    h("label.field", "Somebody new: their name", input),
    h("p.note", h("bdi", connection.welcome?.name), " stays on this device, and can come back."),
  ];
  return dialog("Whose turn is it?", body, "Start as somebody new", (form) =>
    handTo({ name: String(form.get("name")).trim() || undefined }),
  );
}

export const turnButton = () => connection.welcome && quiet("Somebody else’s turn", whoseTurn);
