// The same player on another device, or at a server's new address. The link has the token after a
// `#`, which browsers send to no server, and its QR code is made over the socket.

import { counted, isolated } from "../match/words.js";
import { ROOT } from "../net/links.js";
import { open as connect, connection } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { button, primary } from "../ui/controls.js";
import { copyable, dialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { notify, redraw } from "../ui/frame.js";
import { loopbackWarning, qrCode } from "../ui/sharing.js";
import { keptPlayers } from "./turns.js";

const LONGEST_QR = 300;
/** The length of the tokens that hotcold makes. A program may choose its own. */
const TOKEN_LENGTH = 32;
const CUT_SHORT =
  "That is not a whole identity link, so nothing was changed. Copy all of it again.";

/** @param {Identity} identity */
export function identityLink({ token, name }) {
  const link = `${ROOT}#identity=${encodeURIComponent(token)}`;
  return name ? `${link}&name=${encodeURIComponent(name)}` : link;
}

/** The identity in a link to any server, as it was pasted: perhaps wrapped, or in quotes.
 * @param {string} pasted @returns {Identity | undefined} */
export function readIdentity(pasted) {
  const fragment = pasted.replace(/\s|\p{Cf}/gu, "").match(/#([^<>"“”`]*)/)?.[1];
  const fields = new URLSearchParams(fragment);
  const token = fields.get("identity")?.replace(/[.,;)']+$/, "") ?? "";
  if (token.length < 16 || token.length > 128) return undefined;
  return { token, name: fields.get("name") || undefined };
}

/** Asks, and then makes this browser the link's player. @param {string} link */
export async function adopt(link) {
  const identity = readIdentity(link);
  if (!identity) return notify(CUT_SHORT);
  if (identity.token === saved.token) return notify("This browser is that player already.");
  const { profile, known } = await lookUp(identity.token);
  // The name comes after the token, so a link that has one was not cut within the token.
  if (!(known || identity.name || identity.token.length === TOKEN_LENGTH)) return notify(CUT_SHORT);
  const name = profile.name ?? identity.name;
  const who = name ? isolated(name) : "this link’s player";
  const body = [
    h(
      "p",
      known ? `That player has ${finished(profile)} here.` : "That player has never played here.",
    ),
    h("p", "Go on only if the link is your own: whoever sent it can see and make your moves."),
    await whatIsReplaced(),
  ];
  if (!(await dialog(`Play as ${who} in this browser?`, body, "Use this identity"))) return;
  const ofTheOldPlayer = { outbox: [], tournaments: [] };
  save({ ...identity, ...ofTheOldPlayer, offeredKeeping: true, adopted: true });
  location.reload();
}

/** What this server knows of a token's player. @param {string} token */
async function lookUp(token) {
  const theirs = connect({ token });
  try {
    const { profile } = await theirs.request({ type: "get_stats" });
    const { open, tournaments } = await theirs.request({ type: "get_open" });
    return { profile, known: Boolean(profile.name || open?.length || tournaments?.length) };
  } finally {
    theirs.close();
  }
}

/** @param {Profile} profile */
const finished = ({ matches }) => counted(matches, "finished match", "finished matches");

async function whatIsReplaced() {
  const { profile } = await connection.request({ type: "get_stats" });
  const now = /** @type {Welcome} */ (connection.welcome);
  const played = finished(profile);
  return [
    h("p", `It replaces ${isolated(now.name)}, who has ${played}. Records are not merged.`),
    button("Copy the old player’s link first", () => showLink(now)),
  ];
}

/** @param {Identity} identity */
const showLink = (identity) =>
  dialog("Keep this link private", copyable("Identity link", identityLink(identity), "Copy link"));

/** @returns {View} */
export function open() {
  let shown = false;
  const flip = () => {
    shown = !shown;
    save({ offeredKeeping: true });
    redraw();
  };
  /** @type {Attributes["onsubmit"]} */
  const onsubmit = ({ currentTarget }) => {
    const link = String(new FormData(currentTarget).get("link"));
    currentTarget.reset();
    return adopt(link);
  };
  const field = { name: "link", autocomplete: "off", spellcheck: "false" };
  return {
    title: "Your identity · hotcold",
    draw: () =>
      h(
        "div.narrow.stack",
        h("h1", "Play on another device"),
        h(
          "p",
          "Your records and seats belong to a private link. Open it on another device, or keep it ",
          "somewhere safe: Safari forgets a site after a week away. Whoever has it can play as you.",
        ),
        connection.welcome &&
          (shown
            ? [card(connection.welcome), button("Hide the link", flip)]
            : primary("Show my link and QR code", flip)),
        h("h2", "Have a link?"),
        h(
          "p",
          "Paste one from another device, from the terminal, or from this server’s old address.",
        ),
        h(
          "form.signed",
          { onsubmit },
          h("input", { ...field, placeholder: "Identity link", "aria-label": "A link to use" }),
          h("button", { type: "submit" }, "Use it"),
        ),
        h("p.note", "In a terminal, see ", h("code", "hotcold identity"), "."),
        keptPlayers(),
      ),
  };
}

/** @param {Identity} identity */
function card(identity) {
  const link = identityLink(identity);
  return h(
    "section.card.stack.invite",
    loopbackWarning(),
    qrCode(link.length > LONGEST_QR ? identityLink({ token: identity.token }) : link),
    copyable("Identity link", link, "Copy link"),
  );
}
