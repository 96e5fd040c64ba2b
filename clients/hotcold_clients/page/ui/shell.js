// What stands around every screen.

import { connection } from "../net/session.js";
import { save, saved } from "../net/storage.js";
import { quiet } from "./controls.js";
import { h } from "./dom.js";
import { notice, notify, redraw } from "./frame.js";
import { sound } from "./sound.js";

const STATUS = {
  connecting: "Connecting…",
  online: "Online",
  waiting: "Server busy…",
  offline: "Reconnecting…",
  closed: "Disconnected: reload",
};

export const wordmark = () => h("span.wordmark", h("b", "hot"), h("b", "cold"));

export const connectionState = () =>
  h("span.connection", { "data-status": connection.status }, STATUS[connection.status]);

export function header() {
  const toggleSound = () => {
    save({ sound: !saved.sound });
    sound("warm");
    redraw();
  };
  const help = async () => (await import("../parts/help.js")).showHelp();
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
    quiet("✕", () => notify(""), { "aria-label": "Dismiss" }),
  );

/** @param {string} sentence @returns {View} */
export const trouble = (sentence) => ({
  title: "hotcold",
  draw: () =>
    h(
      "div.narrow.stack.centred",
      h("h1", "Gone cold"),
      h("p", sentence),
      h("a.button.primary", { href: "./" }, "Play a game"),
    ),
});
