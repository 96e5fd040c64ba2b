// Other people's views of a match: the wall, the overlay, and a link that shows your clues.

import { hostWatches } from "../match/state.js";
import { named } from "../match/words.js";
import { ROOT } from "../net/links.js";
import { me } from "../net/session.js";
import { quiet } from "../ui/controls.js";
import { copyable, dialog, sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { loopbackWarning } from "../ui/sharing.js";

/** @param {Game} game */
export function screenLinks(game) {
  const { code, keys } = game;
  const link = (/** @type {string} */ fragment, /** @type {string} */ text) =>
    h("a.button.quiet", { href: `m/${code}#${fragment}`, target: "_blank" }, text);
  return [
    link("projector", "Projector view"),
    link(keys.view ? `overlay&view=${keys.view}` : "overlay", "Stream overlay"),
    logLink(game),
  ];
}

/** @param {Game} game */
export const logLink = (game) =>
  h("a.button.quiet", { href: game.pathTo(game.code, "log") }, "Log");

/** Whether a link of this player's shows everyone's clues, and not just their own.
 * @param {Match} state @param {string} maker */
const showsAll = (state, maker) => maker === state.created.host && hostWatches(state);

/** @param {Game} game */
export function viewButton(game) {
  const you = game.room?.you;
  const share = async () => {
    const whose = showsAll(/** @type {Match} */ (game.state), me()) ? "everyone’s" : "your";
    const warning =
      `Whoever holds it sees ${whose} clues as they come, in this match and its rematches, and ` +
      "could help a player. Everyone in the room is told that it exists.";
    if (!you?.sharing && !(await sure("Make a view link?", warning, "Make the link"))) return;
    const { view } = await game.send("share_view");
    const address = `${ROOT}m/${game.code}`;
    dialog("Your view link", [
      copyable("View link", `${address}#view=${view}`, "Copy for a commentator"),
      copyable("Overlay link", `${address}#overlay&view=${view}`, "Copy for streaming software"),
      loopbackWarning(),
    ]);
  };
  const label = you?.sharing ? "Your view link" : "Share a view";
  return (you?.can_share || you?.sharing) && quiet(label, share);
}

/** Tells the room whose clues can be seen from outside. @param {Game} game @param {Match} state */
export function viewNotices(game, state) {
  return game.room?.views?.map((player) => {
    const who = player === me() ? "You have" : `${named(state, player)} has`;
    const own = player === me() ? "your" : "their";
    const withdraw = () => game.send("withdraw_view", { player });
    return h(
      "p.warning",
      { key: player },
      `${who} shared a view of ${showsAll(state, player) ? "everyone’s" : own} clues. `,
      (player === me() || state.host === me()) && quiet("Withdraw it", withdraw),
    );
  });
}
