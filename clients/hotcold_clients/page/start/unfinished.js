// Your open matches, as the server lists them.

import { boardName, counted, dayOf, roundName } from "../match/words.js";
import { go } from "../net/links.js";
import { connection } from "../net/session.js";
import { quiet } from "../ui/controls.js";
import { sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { notify, redraw } from "../ui/frame.js";

const UNFOLDED = 3;
const IDLE_MS = 10 * 60_000;
const ASK_AGAIN_MS = 2500;

export function unfinished() {
  /** @type {OpenMatch[]} */
  let open = [];
  let closed = false;
  let timer = 0;

  async function ask() {
    const reply = await connection.request({ type: "get_open" });
    if (closed) return;
    const lobbies = open.filter(({ round }) => !round).map(({ match }) => match);
    open = reply.open ?? [];
    const begun = open.find(
      (row) => row.round && row.seat === "taken" && lobbies.includes(row.match),
    );
    if (begun)
      notify("Your match has started.", { label: "Go to it", act: () => go(`m/${begun.match}`) });
    // Only a match with others in it moves on while you are here.
    clearTimeout(timer);
    if (open.some(({ settings }) => settings.seats > 1))
      timer = setTimeout(askIfSeen, ASK_AGAIN_MS);
    // A player may have only so many open matches, and these hold nothing. One that is not so old
    // may be open in another tab.
    for (const { match, at } of open.filter(idle)) {
      if (connection.now() - at > IDLE_MS) connection.offer({ type: "leave", match });
    }
    redraw();
  }

  function askIfSeen() {
    if (document.hidden) timer = setTimeout(askIfSeen, ASK_AGAIN_MS);
    else ask();
  }

  /** @param {OpenMatch} row */
  async function leave(row) {
    if (!(await sure(`Leave ${title(row)}?`, cost(row), "Leave"))) return;
    await connection.request({ type: "leave", match: row.match });
    await ask();
  }

  /** @param {OpenMatch} row */
  const item = (row) =>
    h(
      "li",
      { key: row.match },
      h("a.between", { href: `m/${row.match}` }, h("b", title(row)), h("span.note", stand(row))),
      quiet("✕", () => leave(row), { "aria-label": `Leave ${title(row)}` }),
    );

  ask();
  return {
    close() {
      closed = true;
      clearTimeout(timer);
    },
    draw() {
      const items = open.filter((row) => !idle(row)).map(item);
      const rest = items.splice(UNFOLDED);
      return [
        items.length > 0 &&
          h(
            "section.open",
            { "aria-label": "Your open matches" },
            h("h2.note", "Your open matches"),
            h("ul.listing", items),
            rest.length > 0 &&
              h("details", h("summary", `${rest.length} more`), h("ul.listing", rest)),
          ),
      ];
    },
  };
}

/** A daily number is one try, so it is kept even with no guess in it. @param {OpenMatch} row */
const idle = (row) => row.untouched && !row.kind;

/** @param {OpenMatch} row */
const title = ({ settings, sealed_until: day }) =>
  day ? `Daily number, ${dayOf(day)}` : boardName(settings);

/** @param {OpenMatch} row */
function stand({ settings, round, players, seat, host }) {
  if (settings.seats === 1) return "Carry on";
  const role = [host && "Hosting", seat === "held" && "Your seat is held"];
  const stage = round ? roundName(settings, round) : "Lobby";
  return [settings.first_to && "Rush", ...role, stage, counted(players, "player")]
    .filter(Boolean)
    .join(" · ");
}

/** @param {OpenMatch} row */
function cost({ settings, round, host }) {
  if (settings.seats === 1) return "With a guess in it, it counts as not found and ends a streak.";
  if (host) return "A player becomes its host. With nobody else in it, it closes.";
  return round ? "You cannot come back to it." : "Your seat is free for somebody else.";
}
