// The first screen. A guess typed here opens its own match, so playing takes no other step.

import { firstGuesses, GuessBox } from "../board/guessing.js";
import { attempts } from "../match/modes.js";
import { MODES, SCALES } from "../match/vocabulary.js";
import { boardName, counted, number } from "../match/words.js";
import { getJson } from "../net/links.js";
import { connection, create } from "../net/session.js";
import { bests, freshProfile, keepingOffer } from "../records/bests.js";
import { primary, quiet } from "../ui/controls.js";
import { changeName } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { awaited, redraw } from "../ui/frame.js";
import { load } from "../ui/loading.js";
import { codeBox } from "../ui/shell.js";
import { chosen, RUSH_GOAL, raceChoice, rushes, settingsToSend } from "./settings.js";
import { unfinished } from "./unfinished.js";

const LISTING_MS = 5000;
const DUEL_ROUNDS = 3;

/** @type {Slot<typeof import("./fields.js")> | undefined} */
let fields;

function loadFields() {
  fields ??= awaited(load(import("./fields.js")));
}

/** @returns {View} */
export function open() {
  const profile = freshProfile();
  const mine = unfinished();
  const box = new GuessBox(async (value) => {
    await mine.makeRoom();
    return create(settingsToSend(), (code) => firstGuesses.set(code, value));
  });
  /** @type {Listing[]} */
  let live = [];
  const list = async () => {
    if (document.hidden) return;
    // The list is a nicety: if this try fails, the last one stands until the next.
    live = (await getJson("api/matches").catch(() => ({ matches: live }))).matches;
    redraw();
  };
  const listing = setInterval(list, LISTING_MS);
  list();
  return {
    title: "hotcold: guess the number",
    close: () => clearInterval(listing),
    draw: () =>
      h(
        "div.narrow.stack.roomy",
        solo(box, profile().value, mine.draw()),
        ways(dailyWords(profile().value, mine.matches())),
        watching(live),
        foot(),
      ),
  };
}

/** @param {GuessBox} box @param {Profile | undefined} profile @param {Child} open */
function solo(box, profile, open) {
  const { settings, fault } = chosen();
  const { title, rules } = MODES[settings.mode];
  const limit = !fault && attempts({ ...settings, mode_rules: rules });
  const { reverse } = rules;
  const range = h(
    "span.range",
    { "data-long": !fault && Math.max(-settings.low, settings.high) >= 1e9 },
    fault ? "… to …" : `${number(settings.low)} to ${number(settings.high)}.`,
  );
  const begin = async () => create(settingsToSend());
  return h(
    "section.stack.hero",
    h("h1", reverse ? "Think of a number from " : "I’m thinking of a number from ", range),
    h(
      "div.spectrum",
      { "aria-hidden": true },
      SCALES.relative.map((heat) => h("i", { "data-heat": heat })),
    ),
    reverse ? primary("I have one: start guessing", begin) : box.draw(fault ? undefined : settings),
    h(
      "details",
      { ontoggle: loadFields },
      h(
        "summary",
        h("span", h("b", title), limit && ` · ${counted(limit, "attempt")}`),
        h("span.note", "Change game"),
      ),
      h(
        "div.stack",
        fields?.value?.gameFields(),
        !reverse && h("a", { href: "./#host" }, "Rounds, a clock and more"),
      ),
    ),
    open,
    !fault && bests(profile, settings),
    keepingOffer(profile),
  );
}

/** @param {Profile | undefined} profile @param {OpenMatch[]} open */
function dailyWords(profile, open) {
  const { daily_guesses: took, daily_streak: streak } = profile ?? {};
  const run = streak ? ` · Streak ${number(streak)}` : "";
  if (took !== undefined) return (took ? `Found today in ${took}` : "Missed today") + run;
  if (open.some(({ kind }) => kind === "daily")) return `Started: carry on${run}`;
  return run ? `Not played today${run}` : "One try, and the same for everyone";
}

/** @param {string} daily how the daily number stands for this player */
function ways(daily) {
  const format = rushes() ? { format: "sprint", first_to: RUSH_GOAL } : { rounds: DUEL_ROUNDS };
  const raceFriend = async () =>
    create({ ...settingsToSend({ group: true }), seats: 2, hold_start: true, ...format });
  /** @param {string} name @param {string} about */
  const face = (name, about) => [h("b", name), h("small", about)];
  return h(
    "nav.ways",
    { "aria-label": "More ways to play" },
    h("button.way", { onclick: raceFriend }, face("Race a friend", "Send a link, or add a bot")),
    h("a.way", { href: "./#quick" }, face("Quick match", "Race whoever else is waiting")),
    raceChoice(),
    h("a.way", { href: "./#daily" }, face("Daily number", daily)),
    h("a.way", { href: "./#host" }, face("Host a group", "A party, class or stream")),
    h(
      "a.way.wide",
      { href: "./#tournament" },
      face("Tournament", "Find a champion, or keep a ladder"),
    ),
  );
}

/** @param {Listing[]} live */
function watching(live) {
  const rows = live.map(({ match, settings, players, round, joinable }) =>
    h(
      "li",
      { key: match },
      h(
        "a.between",
        { href: `m/${match}` },
        h("b", boardName(settings), settings.first_to && " · Rush"),
        h(
          "span.note",
          `${players} of ${settings.seats} · ${round ? `round ${round}` : "lobby"} · `,
          joinable ? "Join" : "Watch",
        ),
      ),
    ),
  );
  return h(
    "section.stack",
    h("div.between", h("h2", "Join or watch"), h("a", { href: "./#tv" }, "Watch TV")),
    codeBox(),
    rows.length > 0
      ? h("ul.listing", { "aria-label": "Live public matches" }, rows)
      : h("p.note", "No public match is on right now."),
  );
}

function foot() {
  const name = connection.welcome?.name;
  return h(
    "div.foot",
    name &&
      h(
        "p.row",
        h("span", "You are ", h("bdi", h("b", name))),
        quiet("Change name", () => changeName()),
      ),
    h(
      "nav.row.links",
      { "aria-label": "Records" },
      h("a", { href: "./#records" }, "Your records"),
      h("a", { href: "./#leaderboard" }, "Leaderboard"),
      h("a", { href: "./#devices" }, "Another device"),
      h("a", { href: "./#file" }, "Replay a file"),
    ),
  );
}
