// Your open matches, as the server lists them.

import { rulesOf } from "../match/modes.js";
import { boardName, counted, DAILY_COST, dayOf, roundName } from "../match/words.js";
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
  /** The full lobby that a notice has told of. @type {string | undefined} */
  let called;

  async function ask() {
    const reply = await connection.request({ type: "get_open" });
    if (closed) return;
    const lobbies = open.filter(({ round }) => !round).map(({ match }) => match);
    open = reply.open ?? [];
    const begun = open.find(
      (row) => row.round && row.seat === "taken" && lobbies.includes(row.match),
    );
    const ready = open.find(waitsForYou);
    const call = begun ?? (ready?.match === called ? undefined : ready);
    called = ready?.match;
    if (call) {
      const news = begun ? "Your match has started." : "Everybody is here for your race.";
      notify(news, { label: "Go to it", act: () => go(`m/${call.match}`) });
    }
    // Only a match with others in it moves on while you are here.
    clearTimeout(timer);
    if (open.some(({ settings }) => settings.seats > 1))
      timer = setTimeout(askIfSeen, ASK_AGAIN_MS);
    // Games with no guess are closed, since a player may have only so many open. A recent one is
    // spared: it may be on the screen of another tab.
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

/** @param {OpenMatch} row */
const waitsForYou = ({ host, round, players, settings }) =>
  host && !round && players === settings.seats && !settings.manual_start;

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
function cost({ settings, round, host, kind, seat }) {
  if (kind === "daily") return DAILY_COST;
  if (settings.seats === 1) {
    return rulesOf(settings).reverse
      ? "It does not count against you."
      : "With a guess in it, it counts as not found and ends a streak.";
  }
  const playing = round && seat === "taken";
  return [
    playing && "You cannot come back. Unless you have finished, you rank below whoever stays.",
    host && "A player becomes its host. With no other person in it, it closes.",
    !playing && !host && "Your seat is free for somebody else.",
  ]
    .filter(Boolean)
    .join(" ");
}
