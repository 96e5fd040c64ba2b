import { nameRefused } from "../match/words.js";
import { connection } from "../net/session.js";
import { button } from "./controls.js";
import { h, patch } from "./dom.js";
import { announce, redraw } from "./frame.js";
import { keepCoverOnTop } from "./presses.js";

/**
 * Shows a modal dialog. Gives its form if that was submitted, and nothing if it was dismissed.
 * @param {string} title @param {Child} body @param {string} [yes] the submit button, if any
 * @param {(form: FormData) => unknown} [take] if this throws, the dialog stays and says why
 * @returns {Promise<FormData | undefined>}
 */
export function dialog(title, body, yes, take) {
  const element = document.body.appendChild(document.createElement("dialog"));
  const id = `dialog-${document.querySelectorAll("dialog").length}`;
  element.setAttribute("aria-labelledby", id);
  /** Moves the double-tap cover out at once, since a second tap can beat the `close` event. */
  const close = () => {
    element.close();
    keepCoverOnTop();
  };
  return new Promise((resolve) => {
    const actions = h(
      "div.row.actions",
      button(yes ? "Cancel" : "Close", close),
      yes && h("button.primary", { type: "submit" }, yes),
    );
    /** @type {Attributes["onsubmit"]} */
    const onsubmit = async (event) => {
      const form = new FormData(event.currentTarget);
      try {
        if (take) await take(form);
      } catch (error) {
        draw(/** @type {Error} */ (error).message);
        return element.querySelector("input")?.focus();
      }
      resolve(form);
      close();
    };
    // In a dialog that asks nothing, the heading gets the focus, so reading starts at the top.
    const heading = h("h2", { id, tabindex: yes ? undefined : -1 }, title);
    const draw = (fault = "") => {
      // An alert, because the page's live region is inert under a modal dialog.
      const warning = fault && h("p.warning", { role: "alert" }, fault);
      patch(element, [h("form.stack", { onsubmit }, heading, body, warning, actions)]);
    };
    draw();
    element.onclose = () => {
      element.remove();
      keepCoverOnTop();
      resolve(undefined);
      redraw();
    };
    element.showModal();
    keepCoverOnTop();
    element.querySelector("input")?.select();
  });
}

/** A dialog belongs to the screen that opened it. */
export function closeDialogs() {
  for (const element of document.querySelectorAll("dialog")) element.close();
}

/** @param {string} question @param {string} consequence @param {string} yes */
export const sure = async (question, consequence, yes) =>
  Boolean(await dialog(question, h("p", consequence), yes));

/** @param {string} title @param {string} value the name so far
 * @param {(name: string) => Promise<unknown>} take */
export function askName(title, value, take) {
  const field = h("label.field", "Name", h("input", { name: "name", value, autocomplete: "off" }));
  return dialog(title, field, "Save", (form) => take(String(form.get("name"))));
}

/** Asks for a new name. @param {(name: string) => unknown} [then] gets it as the server took it */
export const changeName = (then) =>
  askName("What should we call you?", connection.welcome?.name ?? "", async (typed) => {
    const { name, name_refused: refused } = await connection.setName(typed);
    await then?.(name);
    if (refused) throw new Error(nameRefused(name));
  });

/** Text that can be selected by hand, and a button that copies it.
 * @param {string} label @param {string} text @param {string} action */
export function copyable(label, text, action) {
  /** @type {Attributes["onclick"]} */
  const copy = ({ currentTarget }) => {
    getSelection()?.selectAllChildren(/** @type {Node} */ (currentTarget.previousSibling));
    // The clipboard API does not exist over plain HTTP; this does.
    const outcome = document.execCommand("copy") ? "Copied" : "Selected: copy it by hand";
    // The outcome goes on the button, because a notice would lie under an open dialog.
    currentTarget.textContent = outcome;
    announce(outcome);
  };
  return h(
    "div.copyable",
    { role: "group", "aria-label": label },
    h("pre", text),
    button(action, copy),
  );
}
