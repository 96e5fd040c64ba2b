// The player's calls, above whatever screen they are on. The server words them, so a kind that this
// page does not know is shown too.

import { counted, minutes } from "./match/words.js";
import { go } from "./net/links.js";
import { connection } from "./net/session.js";
import { myCalls } from "./net/yours.js";
import { secondsUntil } from "./ui/clock.js";
import { button, quiet } from "./ui/controls.js";
import { h } from "./ui/dom.js";
import { announce, keepTicking, redraw } from "./ui/frame.js";
import { sound } from "./ui/sound.js";

const UNFOLDED = 2;
/** An ended match hears of its own rematch a moment after the call to it. */
const REMATCH_MS = 1500;

/** @typedef {{ game?: Game, tournament?: string, wall: boolean }} Place what the screen shows */

/** The sentences that have been spoken, and the calls that have been answered by looking. */
const done = new Set();

document.addEventListener("visibilitychange", redraw);

/** @param {Call} call */
const dismiss = ({ id }) => connection.request({ type: "dismiss_call", call: id });

/** Whether the screen has its own way to say this. @param {Call} call @param {Place} place */
function saidByScreen(call, { game, tournament, wall }) {
  const state = game?.state;
  if (call.kind === "host" && !call.over) return false;
  if (wall) return !call.needs_answer;
  // Old news can wait until the match on the screen is over.
  if (call.over) return Boolean(game) && (!state?.ended || call.match === game?.code);
  if (call.match && call.match === game?.code) return true;
  if (call.kind === "table") {
    return call.tournament === (tournament ?? state?.created.table?.tournament);
  }
  if (call.kind === "rematch" && state?.ended && game?.room?.you.can_rematch) {
    const early = connection.now() < call.at + REMATCH_MS;
    if (early) keepTicking();
    return early || call.match === game.room.current;
  }
  return !call.match && call.tournament === tournament;
}

/** @param {string} key @returns {boolean} whether this is the first time */
const first = (key) => !done.has(key) && Boolean(done.add(key));

/** Call it at each draw. @param {Place} place @returns {{ bar?: Child, title?: string }} */
export function present(place) {
  const calls = myCalls();
  const shown = calls.filter((call) => !saidByScreen(call, place));
  for (const call of shown) {
    if (!first(`${call.id} ${call.over}`)) continue;
    announce(call.until ? `${call.text} ${timeLeft(call.until)}.` : call.text);
    if (!call.over) sound("start");
  }
  for (const call of calls) {
    const seen = call.match === place.game?.code && call.kind === "started" && !document.hidden;
    if (seen && !place.wall && first(call.id)) dismiss(call);
  }
  const rows = shown.map(row);
  const rest = rows.splice(UNFOLDED);
  const urgent = shown.some((call) => call.needs_answer);
  return {
    // A hidden tab also says what its own screen would.
    title: (document.hidden ? calls : shown)[0]?.text,
    bar:
      rows.length > 0 &&
      h(
        "section.calls",
        { key: "calls", "aria-label": "Waiting for you", "data-urgent": urgent },
        h("ul", rows),
        rest.length > 0 && h("details", h("summary", `${rest.length} more`), h("ul", rest)),
      ),
  };
}

/** @param {number} until */
function timeLeft(until) {
  const days = (until - connection.now()) / 86_400_000;
  return `${days >= 1 ? counted(Math.round(days), "day") : minutes(secondsUntil(until))} left`;
}

/** @param {Call} call */
function row(call) {
  const { id, text, until, over } = call;
  return h(
    "li",
    { key: id, "data-heat": over ? "plain" : "hot" },
    h("p", h("bdi", text), until && [" ", h("b", { role: "timer" }, timeLeft(until))]),
    h(
      "span",
      answers(call),
      !call.needs_answer && quiet("✕", () => dismiss(call), { "aria-label": `Dismiss: ${text}` }),
    ),
  );
}

/** @param {Call} call */
function answers(call) {
  const { kind, match, tournament, player, over } = call;
  // A table that was missed has nothing to see, and its tournament has.
  const path = match && !(over && kind === "table") ? `m/${match}` : `t/${tournament}`;
  if (over) {
    return button("See it", async () => {
      go(path);
      await dismiss(call);
    });
  }
  if (kind === "host") {
    return button("I’m here", () => connection.request({ type: "take_over", match }));
  }
  if (kind !== "challenge") return button("Go to it", () => go(path));
  const accept = async () => {
    await connection.request({ type: "challenge", tournament, player });
    // The tournament's screen then takes them to the table.
    go(path);
  };
  return [
    button("Accept", accept),
    quiet("Decline", () => connection.request({ type: "cancel_challenge", tournament, player })),
  ];
}
