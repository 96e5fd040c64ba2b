// Before the first round: how to get in, who is here, and what will be played.

import { settingsWords } from "../match/narration.js";
import { present } from "../match/state.js";
import { counted } from "../match/words.js";
import { matchLink } from "../net/links.js";
import { connection, me } from "../net/session.js";
import { secondsUntil } from "../ui/clock.js";
import { button, quiet } from "../ui/controls.js";
import { copyable, dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { loopbackWarning, qrCode, qrPicture } from "../ui/sharing.js";
import { ANY_TIME, insteadOfLobby } from "./anytime.js";
import { botAdder } from "./hosting.js";
import { liveBotButton, raceSettings, readyToStart } from "./race.js";
import { roster } from "./roster.js";

/** @param {Game} game @param {Match} state */
export function lobby(game, state) {
  const { seats } = state.settings;
  const free = seats - present(state).length;
  const held = game.room?.members.filter(({ seat }) => seat === "held").length ?? 0;
  const alone = () => game.send("start", { round: 1 });
  const startAt = !state.host && game.room?.you.can_start_at;
  return h(
    "div.columns.lobby",
    { "data-hosting": state.host === me() },
    h(
      "section.stack",
      h("h2", `Who is here: ${seats - free} of ${seats}`),
      h("p.note", waitingWords(game, state, free)),
      state.host === me() &&
        free > held &&
        h("div.row", botAdder(game, state), free === 1 && liveBotButton(game, state)),
      state.host === me() &&
        !state.created.room &&
        present(state).every(({ id }) => id === me()) &&
        h(
          "div.row",
          button(ANY_TIME, () => insteadOfLobby(game, state)),
          h("span.note", "Not online together? The same link then stays open for a week."),
        ),
      raceSettings(game, state),
      roster(game, state),
      startAt && secondsUntil(startAt) === 0 && h("div.row", quiet("Start without them", alone)),
      h("h2", "The game"),
      briefing(state),
    ),
    state.host && invitation(game, state),
  );
}

/** @param {Game} game @param {Match} state @param {number} free */
function waitingWords(game, state, free) {
  const { settings, host } = state;
  const away = host && host !== me() && game.room?.host_online === false;
  const others = free > 1 ? ` and ${counted(free - 1, "more player")}` : "";
  const whom = game.room?.you.seat === "held" ? `you${others}` : counted(free, "more player");
  const starter = host === me() ? "you start" : "the host starts";
  const early = host && settings.seats > 2 ? `, unless ${starter} sooner` : "";
  const waiting =
    settings.manual_start || readyToStart(state)
      ? `The match begins when ${starter} it.`
      : `Waiting for ${whom}${early}.`;
  return away ? `${waiting} The host is not connected.` : waiting;
}

/** @param {Match} state */
export const briefing = (state) =>
  h(
    "ul.sentences",
    settingsWords(state).map((sentence) => h("li", sentence)),
  );

/** A host's screen may be on a wall, so an invitation is shown only when it is asked for.
 * @param {Game} game @param {Match} state */
export function invitation(game, state) {
  const link = matchLink(game.code);
  const reveal = async () => {
    const inviting = matchLink(game.code, game.invitation);
    const { qr } = await connection.request({ type: "get_qr", text: inviting });
    const body = [copyable("Invitation", inviting, "Copy invitation"), qrPicture(qr)];
    dialog("Whoever has this can take a seat", body);
  };
  return h(
    "section.card.stack.invite",
    h("h2", state.settings.invite_only ? "Invite others to watch" : "Invite others"),
    loopbackWarning(),
    game.invitation && button("Show the invitation to play", reveal),
    copyable("Link", link, "Copy link"),
    qrCode(link),
    h("p.code", h("span.unseen", "Match code: "), h("bdi", game.code)),
  );
}
