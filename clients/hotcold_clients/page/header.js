// The bar above every screen, and the notice that floats over it.

import { save, saved } from "./net/storage.js";
import { quiet } from "./ui/controls.js";
import { h } from "./ui/dom.js";
import { notice, notify, redraw } from "./ui/frame.js";
import { load } from "./ui/loading.js";
import { connectionState, wordmark } from "./ui/shell.js";
import { sound, wakeAudio } from "./ui/sound.js";

export function header() {
  const toggleSound = () => {
    save({ sound: !saved.sound });
    wakeAudio().then(() => sound("warm"));
    redraw();
  };
  const help = async () => (await load(import("./start/help.js"))).showHelp();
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
