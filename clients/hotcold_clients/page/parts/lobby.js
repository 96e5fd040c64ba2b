// Before the first round: how to get in, who is here, and what will be played.

import { present } from "../match/state.js";
import { counted, settingsWords } from "../match/words.js";
import { matchLink } from "../net/links.js";
import { me } from "../net/session.js";
import { copyable } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { botAdder, roster } from "./hosting.js";
import { loopbackWarning, qrCode } from "./sharing.js";

/** @param {Game} game @param {Match} state */
export function lobby(game, state) {
  const { seats, manual_start: byHand } = state.settings;
  const free = seats - present(state).length;
  const waiting = byHand
    ? "The match begins when the host starts it."
    : `Waiting for ${counted(free, "more player")}${seats > 2 ? ", or for the host to start" : ""}.`;
  return h(
    "div.columns.lobby",
    { "data-hosting": state.host === me() },
    h(
      "section.stack",
      h("h2", `Who is here: ${seats - free} of ${seats}`),
      roster(game, state),
      h("p.note", waiting),
      state.host === me() && free > 0 && botAdder(game, state),
      h("h2", "The game"),
      h(
        "ul.sentences",
        settingsWords(state).map((sentence) => h("li", sentence)),
      ),
    ),
    invitation(game, state),
  );
}

/** @param {Game} game @param {Match} state */
export function invitation(game, state) {
  const link = matchLink(game.code, game.invitation);
  const onlyToWatch = state.settings.invite_only && !game.invitation;
  return h(
    "section.card.stack.invite",
    h("h2", onlyToWatch ? "Invite others to watch" : "Invite others"),
    loopbackWarning(),
    copyable("Link", link, "Copy link"),
    qrCode(link),
    h("p.code", h("span.unseen", "Match code: "), h("bdi", game.code)),
    game.invitation &&
      h("p.note", "This link and QR code carry the invitation. The projector view shows neither."),
  );
}
