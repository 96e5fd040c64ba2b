// The ways to pass a finished game on: a result to paste, a frame for a site, and a ghost to race.

import { shareLink, shareText } from "../match/share.js";
import { matchLink, ROOT } from "../net/links.js";
import { me } from "../net/session.js";
import { copyable, dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { loopbackWarning } from "../ui/sharing.js";

/** @param {Match} state */
export function share(state) {
  const link = shareLink(state, ROOT.href.slice(0, -1));
  dialog("Share your result", [
    copyable("Result", `${shareText(state, me())}\n${link}`, "Copy"),
    h("p.note", "It shows how hot you were, and gives no number away."),
    link === matchLink(state.code) &&
      h("p.note", `Its link has this match’s code. ${exposure(state)}`),
    loopbackWarning(),
  ]);
}

/** @param {Match} state */
export function offerEmbed(state) {
  const size = 'width="640" height="420" style="max-width:100%;border:0"';
  const frame = `<iframe src="${ROOT}embed/${state.code}" title="A hotcold match" ${size} loading="lazy"></iframe>`;
  dialog("Embed this match", [
    h("p", "Paste this into a web page, and it plays the match back."),
    copyable("HTML", frame, "Copy HTML"),
    h("p.warning", `This publishes the match’s code. ${exposure(state)}`),
    loopbackWarning(),
  ]);
}

/** What a stranger can do with this match's code. @param {Match} state */
function exposure({ created, settings }) {
  const read = "Anybody who has it can read the log, with every name and guess";
  if (created.table) return `${read}, and find the tournament, which they may be able to enter.`;
  if (created.kind === "daily") return `${read}. The guesses stay sealed until their day ends.`;
  if (settings.seats === 1) return `${read}, and watch the games that follow it by “Play again”.`;
  const seats = settings.invite_only
    ? "A seat there still needs the invitation."
    : "They can take a free seat there, unless the host locks the room.";
  return `${read}, and watch every rematch, even an unlisted one. ${seats}`;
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
