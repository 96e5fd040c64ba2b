// Two ways to pass a finished game on: a result to paste, and a ghost to race.

import { shareText } from "../match/share.js";
import { matchLink } from "../net/links.js";
import { me } from "../net/session.js";
import { copyable, dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { loopbackWarning } from "../ui/sharing.js";

/** @param {Match} state */
export function share(state) {
  dialog("Share your result", [
    copyable("Result", shareText(state, me()), "Copy"),
    h("p.note", "It shows how hot you were, and gives no number away."),
  ]);
}

/** @param {Game} game @param {Round[]} rounds */
export async function offerGhost(game, rounds) {
  let round = rounds[0].number;
  if (rounds.length > 1) {
    const options = rounds.map(({ number }) => h("option", { value: number }, `Round ${number}`));
    const field = h("label.field", "Round", h("select", { name: "round" }, options));
    const form = await dialog("Which round should they race?", field, "Make the link");
    if (!form) return;
    round = Number(form.get("round"));
  }
  const { match } = await game.send("offer_ghost", { round });
  dialog("Race this game", [
    h("p", "Whoever opens this link hunts the same number, against these guesses at this pace."),
    copyable("Ghost link", matchLink(match), "Copy link"),
    h("p.note", "The link gives nothing away. A ghost race counts for no leaderboard."),
    loopbackWarning(),
  ]);
}
