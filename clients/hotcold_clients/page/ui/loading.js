// Parts of the page that load when they are wanted. That fails with no network, and in a tab that
// was left open across an upgrade. A browser does not try a failed module again until a reload.

import { Refusal } from "../client/connection.js";
import { notify } from "./frame.js";

const FAILED = "Part of this page could not be loaded. Reload it: no game is lost.";

/** @type {Map<string, Promise<unknown>>} */
const sheets = new Map();

/** @param {string} name */
function stylesheet(name) {
  const { href } = new URL(`../style/${name}.css`, import.meta.url);
  const link = () =>
    new Promise((onload, onerror) => {
      const fields = { rel: "stylesheet", href, onload, onerror };
      document.head.append(Object.assign(document.createElement("link"), fields));
    });
  if (!sheets.has(name)) sheets.set(name, link());
  return sheets.get(name);
}

/** A module, once it and its stylesheets are here.
 * @template T @param {Promise<T>} module @param {string[]} styles @returns {Promise<T>} */
export async function load(module, ...styles) {
  try {
    return (await Promise.all([module, ...styles.map(stylesheet)]))[0];
  } catch {
    notify(FAILED, { label: "Reload", act: () => location.reload() });
    throw new Refusal({ code: "not_loaded", message: FAILED });
  }
}
