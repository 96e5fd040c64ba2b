// Servers, codes and links, as people type and paste them.

export const DEFAULT_SERVER = "http://127.0.0.1:8765";

/** A code as it was typed or cut out of a sentence, as the server reads it. @param {string} text */
export const readCode = (text) =>
  text
    .normalize("NFKC")
    .replace(/\s/g, "")
    .replace(/[.,]+$/, "")
    .toUpperCase();

/** Any accepted spelling of a server as its page's URL, with no slash at the end.
 * @param {string | URL} address */
export function readServer(address) {
  const text = String(address).trim();
  const [, scheme, host, path] =
    /^(?:(\w+):\/\/)?([^\s/?#]+)([^\s?#]*)(?:[?#].*)?$/.exec(text) ?? [];
  if (!host || !/^(http|ws)s?$/i.test(scheme ?? "http")) {
    throw new TypeError(`"${text}" is not a server address: give host:port or an http(s) URL.`);
  }
  const port = scheme || /:\d+$/.test(host) ? "" : ":8765";
  const { origin } = new URL(`${scheme?.replace(/^ws/i, "http") ?? "http"}://${host}${port}`);
  return origin + path.replace(/(\/ws)?\/*$/, "");
}

/** The code of a match or a tournament, with the keys that its link carries.
 * @param {string} text a code or a link */
export function readTarget(text) {
  const [address, fragment] = text.trim().split("#");
  const code = /\/[mt]\/([^/?]*)\/?(?:\?.*)?$/.exec(address)?.[1] ?? address;
  const { invite, view } = Object.fromEntries(new URLSearchParams(fragment));
  return { code: readCode(code), invite, view };
}
