import { connection } from "../net/session.js";
import { h } from "../ui/dom.js";
import { awaited } from "../ui/frame.js";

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
  if (!rows) return h("div.qr");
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
