// The page's own keypad, for touch screens. A system keyboard would hide half of the board.

import { keepFocus } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { announce, redraw } from "../ui/frame.js";

/** A browser sends a click at most this long after the finger has lifted. */
const CLICK_DELAY_MS = 500;

export const touchScreen = matchMedia("(pointer: coarse)");
touchScreen.addEventListener("change", redraw);

let liftedAt = Number.NEGATIVE_INFINITY;

/**
 * A key acts when a finger lifts from it, because two thumbs that overlap make no click. It acts
 * on a click too, for a mouse, a real keyboard or a screen reader.
 * @param {string} name @param {string} face @param {() => void} act @param {Attributes} [more]
 */
function key(name, face, act, more) {
  /** @param {PointerEvent} event */
  const onpointerup = ({ pointerType, timeStamp }) => {
    if (pointerType !== "touch") return;
    liftedAt = timeStamp;
    act();
  };
  /** @param {MouseEvent} event */
  const onclick = ({ timeStamp }) => {
    if (timeStamp - liftedAt > CLICK_DELAY_MS) act();
  };
  const attributes = { onpointerup, onclick, onmousedown: keepFocus, "data-repeats": true };
  return h(name, { ...attributes, ...more }, face);
}

/** Edits the box as a real key would. @param {HTMLInputElement} box
 * @param {string} digit with none, it deletes */
function edit(box, digit) {
  const [start, end] = [box.selectionStart ?? 0, box.selectionEnd ?? 0];
  const from = digit || start < end ? start : Math.max(0, start - 1);
  box.setRangeText(digit, from, end, "end");
  box.dispatchEvent(new Event("input"));
  // A screen reader echoes only real keys.
  announce(box.value || "Empty");
}

/** @param {() => HTMLInputElement | null} input finds the box that it types into */
export function keypad(input) {
  const typing = (/** @type {string} */ digit) => () => {
    const box = input();
    if (box) edit(box, digit);
  };
  return h(
    "div.keypad",
    { role: "group", "aria-label": "Keypad" },
    [..."123456789"].map((digit) => key("button", digit, typing(digit))),
    key("button", "⌫", typing(""), { "aria-label": "Delete" }),
    key("button", "0", typing("0")),
    key("button.primary", "Guess", () => input()?.form?.requestSubmit()),
  );
}
