// What goes with a link that is meant for another device.

import { onLoopback } from "../net/links.js";
import { connection } from "../net/session.js";
import { h } from "./dom.js";
import { awaited } from "./frame.js";

/** The blank border that a scanner needs, in modules. */
const QUIET = 4;

/** @type {{ text: string, reply: { value?: Ok } } | undefined} */
let latest;

/** @param {string} text */
export function qrCode(text) {
  if (latest?.text !== text) {
    latest = { text, reply: awaited(connection.request({ type: "get_qr", text })) };
  }
  const rows = latest.reply.value?.qr;
  return rows ? qrPicture(rows) : h("div.qr");
}

/** @param {string[]} rows */
export function qrPicture(rows) {
  const side = rows.length + 2 * QUIET;
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map((run) => `M${run.index} ${y}h${run[0].length}v1H${run.index}z`),
  );
  const viewBox = `${-QUIET} ${-QUIET} ${side} ${side}`;
  return h(
    "svg.qr",
    { viewBox, role: "img", "aria-label": "QR code of the link" },
    h("path", { d: runs.join("") }),
  );
}

export const loopbackWarning = () =>
  onLoopback &&
  h(
    "p.warning",
    "Others cannot open this link: it works only on this computer. Start the server with ",
    h("code", "hotcold serve --host 0.0.0.0"),
    " or ",
    h("code", "make run HOST=0.0.0.0"),
    ", then open the network address that it prints.",
  );
