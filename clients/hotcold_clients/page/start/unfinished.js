// Your open matches and tournaments, as the server lists them.

import { rulesOf } from "../match/modes.js";
import { boardName, counted, DAILY_COST, dayOf } from "../match/words.js";
import { connection } from "../net/session.js";
import { keptFresh } from "../records/bests.js";
import { quiet } from "../ui/controls.js";
import { sure } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";

const UNFOLDED = 3;
/** A game that is opened while this many are unfinished is only practice. */
const MOST_RANKED = 3;
const IDLE_MS = 10 * 60_000;

export function unfinished() {
  const lists = keptFresh(() => connection.request({ type: "get_open" }));
  const matches = () => lists().value?.open ?? [];
  return {
    matches,
    /** Leaves the oldest games with no guess, if the next game would otherwise not be ranked. One
     * may be on the screen of another device, so none is left sooner, nor is a recent one. */
    async makeRoom() {
      const solo = matches().filter(({ settings, kind }) => settings.seats === 1 && !kind);
      const old = solo.filter((row) => idle(row) && connection.now() - row.at > IDLE_MS).reverse();
      const leaving = old.slice(0, Math.max(0, solo.length + 1 - MOST_RANKED));
      if (leaving.length === 0) return;
      // Asked again, since leaving a game that has just had its first guess would lose it.
      const { open } = await connection.request({ type: "get_open" });
      for (const { match } of leaving) {
        const still = open?.some((row) => row.match === match && idle(row));
        if (still) await connection.request({ type: "leave", match }).catch(() => {});
      }
    },
    draw: () => [
      section(
        "Your open matches",
        matches()
          .filter((row) => !idle(row))
          .map(matchItem),
      ),
      section("Your tournaments", lists().value?.tournaments?.map(tournamentItem) ?? []),
    ],
  };
}

/** @param {string} heading @param {Child[]} items */
function section(heading, items) {
  const rest = items.splice(UNFOLDED);
  return (
    items.length > 0 &&
    h(
      "section.open",
      { key: heading, "aria-label": heading },
      h("h2.note", heading),
      h("ul.listing", items),
      rest.length > 0 && h("details", h("summary", `${rest.length} more`), h("ul.listing", rest)),
    )
  );
}

/** @param {OpenMatch} row */
function matchItem(row) {
  const leave = async () => {
    if (!(await sure(`Leave ${title(row)}?`, cost(row), "Leave"))) return;
    await connection.request({ type: "leave", match: row.match });
  };
  return h(
    "li",
    { key: row.match },
    h("a.between", { href: `m/${row.match}` }, h("b", title(row)), h("span.note", stand(row))),
    quiet("✕", leave, { "aria-label": `Leave ${title(row)}` }),
  );
}

/** @param {OwnTournament} row */
function tournamentItem({ tournament, title, organiser, entered, started }) {
  const facts = [organiser && "Organising", entered && "Entered", !started && "Not started"];
  return h(
    "li",
    { key: tournament },
    h(
      "a.between",
      { href: `t/${tournament}` },
      h("bdi", h("b", title)),
      h("span.note", facts.filter(Boolean).join(" · ")),
    ),
  );
}

/** A daily number is one try, so it is kept even with no guess in it. @param {OpenMatch} row */
const idle = (row) => row.untouched && !row.kind;

/** @param {OpenMatch} row */
const title = ({ settings, sealed_until: day }) =>
  day ? `Daily number, ${dayOf(day)}` : boardName(settings);

/** It has only facts that the server tells of when they change. @param {OpenMatch} row */
function stand({ settings, round, players, seat, host }) {
  if (settings.seats === 1) return "Carry on";
  const role = [host && "Hosting", seat === "held" && "Your seat is held"];
  const stage = round ? "Under way" : "Lobby";
  return [settings.first_to && "Rush", ...role, stage, host && counted(players, "player")]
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
