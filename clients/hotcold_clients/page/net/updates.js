// How this folder tells the page that something happened, without knowing what draws it.

/** Raises `change` when there is something new to draw, and `notice` with a sentence to show. */
export const updates = new EventTarget();

export const changed = () => updates.dispatchEvent(new Event("change"));

/** @param {string} sentence */
export const tell = (sentence) =>
  updates.dispatchEvent(new CustomEvent("notice", { detail: sentence }));
