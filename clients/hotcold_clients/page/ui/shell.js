// What stands around every screen.

import { go, readCode } from "../net/links.js";
import { connection } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { primary, quiet } from "./controls.js";
import { h } from "./dom.js";
import { notice, notify, redraw } from "./frame.js";
import { load } from "./loading.js";
import { sound, wakeAudio } from "./sound.js";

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

export function header() {
  const toggleSound = () => {
    save({ sound: !saved.sound });
    wakeAudio().then(() => sound("warm"));
    redraw();
  };
  const help = async () => (await load(import("../parts/help.js"))).showHelp();
  return h(
    "header.top",
    h("a.home", { href: "./", "aria-label": "hotcold: home" }, wordmark()),
    connectionState(),
    quiet(saved.sound ? "Sound on" : "Sound off", toggleSound),
    quiet("Help", help),
  );
}

export const noticeBar = () =>
  notice.text &&
  h(
    "aside.notice",
    { "aria-label": "Notice" },
    h("p", notice.text),
    notice.offer && quiet(notice.offer.label, notice.offer.act),
    quiet("✕", () => notify(""), { "aria-label": "Dismiss" }),
  );

/** @param {string | undefined} fragment */
export const carriesIdentity = (fragment) => new URLSearchParams(fragment).has("identity");

/** @param {string} fragment of an identity link */
export const offerIdentity = async (fragment) =>
  (await load(import("../screens/identity.js"))).adopt(`#${fragment}`);

/** Takes a match's code, or its whole link. */
export function codeBox() {
  /** @type {Attributes["onsubmit"]} */
  const onsubmit = ({ currentTarget }) => {
    const [address, hash] = String(new FormData(currentTarget).get("code")).trim().split("#");
    if (carriesIdentity(hash)) {
      currentTarget.reset();
      return offerIdentity(hash);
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
      reloadHelps
        ? primary("Reload the page", () => location.reload())
        : [codeBox(), h("a.button.primary", { href: "./" }, "Play a game")],
    ),
});
