// Small parts that many screens share: the wordmark, the connection's state and the code box.

import { embedded, go, readCode } from "../net/links.js";
import { connection } from "../net/session.js";
import { primary } from "./controls.js";
import { h } from "./dom.js";
import { notify } from "./frame.js";

const STATUS = {
  connecting: "Connecting…",
  online: "Online",
  slow: "No answer yet…",
  waiting: "Server busy…",
  offline: "Reconnecting…",
  closed: "Disconnected: reload",
};

export const wordmark = () =>
  h("span.wordmark", { translate: "no" }, h("b", "hot"), h("b", "cold"));

export const connectionState = ({ status } = connection) =>
  h("span.connection", { "data-status": status }, STATUS[status]);

/** @param {string | undefined} fragment */
export const carriesIdentity = (fragment) => new URLSearchParams(fragment).has("identity");

/** Takes a match's code, or its whole link. */
export function codeBox() {
  /** @type {Attributes["onsubmit"]} */
  const onsubmit = ({ currentTarget }) => {
    const [address, hash] = String(new FormData(currentTarget).get("code")).trim().split("#");
    if (carriesIdentity(hash)) {
      currentTarget.reset();
      // Not by `go`, which would put the token in the browser's history.
      return dispatchEvent(new CustomEvent("identitylink", { detail: hash }));
    }
    const code = /(?:^|\/)(T?\w{6})\/?$/.exec(readCode(address.split("?")[0]))?.[1];
    if (code) go(`${code.length > 6 ? "t" : "m"}/${code}${hash ? `#${hash}` : ""}`);
    else notify("A match code has six letters and digits.");
  };
  const field = {
    name: "code",
    autocomplete: "off",
    autocapitalize: "characters",
    spellcheck: "false",
  };
  return h(
    "form.signed",
    { onsubmit },
    h("input", { ...field, placeholder: "Match code", "aria-label": "Match code" }),
    h("button", { type: "submit" }, "Open"),
  );
}

/** @param {string} sentence @returns {View} */
export const trouble = (sentence, reloadHelps = false) => ({
  title: "hotcold",
  draw: () =>
    h(
      "div.narrow.stack.centred",
      h("h1", "Gone cold"),
      h("p", sentence),
      !embedded &&
        (reloadHelps
          ? primary("Reload the page", () => location.reload())
          : [codeBox(), h("a.button.primary", { href: "./" }, "Play a game")]),
    ),
});
