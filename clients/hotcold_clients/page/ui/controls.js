// The few controls that every screen is made of.

import { h } from "./dom.js";
import { redraw } from "./frame.js";

/** @param {Child} label @param {Attributes["onclick"]} onclick @param {Attributes} [more] */
export const button = (label, onclick, more) => h("button", { onclick, ...more }, label);

/** The one thing to do next. @type {typeof button} */
export const primary = (label, onclick, more) => h("button.primary", { onclick, ...more }, label);

/** @type {typeof button} */
export const quiet = (label, onclick, more) => h("button.quiet", { onclick, ...more }, label);

/**
 * Radio buttons in a row.
 * @template T @param {string} legend @param {[T, string][]} options @param {T} chosen
 * @param {(value: T) => unknown} choose
 */
export function choices(legend, options, chosen, choose) {
  const pills = options.map(([value, label]) => {
    const onchange = () => {
      choose(value);
      redraw();
    };
    const input = h("input", { type: "radio", name: legend, checked: value === chosen, onchange });
    return h("label.pill", input, h("span", label));
  });
  return h("fieldset", h("legend", legend), h("div.pills", pills));
}

/**
 * @param {string} label @param {string} hint @param {boolean} checked
 * @param {(checked: boolean) => unknown} set
 */
export function toggle(label, hint, checked, set) {
  const input = h("input", {
    type: "checkbox",
    checked,
    onchange(event) {
      set(event.currentTarget.checked);
      redraw();
    },
  });
  return h("label.toggle", input, h("span", label, h("small", hint)));
}

/** A keypad has no minus. @param {string} id the input @param {string} label */
export function signButton(id, label) {
  const flip = () => {
    const input = /** @type {HTMLInputElement} */ (document.getElementById(id));
    const typed = input.value.trim();
    input.value = /^[-−]/.test(typed) ? typed.slice(1) : `-${typed.replace(/^\+/, "")}`;
    input.dispatchEvent(new Event("input"));
    input.focus();
  };
  return button("±", flip, { "aria-label": label, "data-repeats": true, onmousedown: keepFocus });
}

/** Leaves the focus where it is, so that typing goes on. @param {MouseEvent} event */
export const keepFocus = (event) => event.preventDefault();

/** Labelled numbers in a row. @param {[string, Child][]} pairs */
export const figures = (pairs) =>
  h(
    "dl.figures",
    pairs.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );

/** @param {Child} caption @param {string[]} headings @param {Child[][]} rows */
export function table(caption, headings, rows) {
  const head = headings.map((heading) => h("th", { scope: "col" }, heading));
  const body = rows.map((cells) => h("tr", ...cells.map((cell) => h("td", cell))));
  return h("table", h("caption", caption), h("thead", h("tr", head)), h("tbody", body));
}

/** @template T @param {Slot<T>} slot @param {(value: T) => Child} draw */
export function whenHere(slot, draw) {
  if (slot.value !== undefined) return draw(slot.value);
  if (!slot.problem) return h("p.note.loading", "Loading…");
  return h("div.row", h("p.warning", slot.problem), slot.retry && button("Try again", slot.retry));
}
