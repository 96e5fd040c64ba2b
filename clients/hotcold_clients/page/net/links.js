export { readCode } from "../client/address.js";

/** The folder that the server's paths are relative to, whatever sub-path a proxy put it under. */
export const ROOT = new URL("../../", import.meta.url);

/** Whether this page is an embed. Inside another site's frame it is one whatever its address says,
 * because a proxy may take several spellings of a path for `/embed/`. */
export const embedded =
  location.pathname.startsWith(`${ROOT.pathname}embed/`) || (top !== self && !frameElement);

/** A match's link. An invitation follows a `#`, which browsers send to no server.
 * @param {string} code @param {string} [invitation] */
export const matchLink = (code, invitation) =>
  `${ROOT}m/${code}${invitation ? `#invite=${invitation}` : ""}`;

/** Whether this address means "this machine" to whoever opens it. */
export const onLoopback = /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|(.*\.)?localhost)$/.test(
  ROOT.hostname,
);

/** Shows another screen. @param {string} path relative to the root */
export function go(path, { replace = false } = {}) {
  const { href } = new URL(path, ROOT);
  history[replace || href === location.href ? "replaceState" : "pushState"](
    history.state,
    "",
    href,
  );
  dispatchEvent(new PopStateEvent("popstate"));
}

/** One of the server's JSON routes. @param {string} path @returns {Promise<any>} */
export async function getJson(path) {
  const response = await fetch(new URL(path, ROOT)).catch(() => undefined);
  const body = await response?.json().catch(() => undefined);
  if (response?.ok && body) return body;
  throw new Error(body?.message ?? "The server did not answer. Try again in a moment.");
}
