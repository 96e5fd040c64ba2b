// The first screen. A guess typed here opens its own match, so playing takes no other step.

import { attempts, MODES } from "../match/modes.js";
import { boardName, counted, number } from "../match/words.js";
import { getJson, go } from "../net/links.js";
import { changeName, connection, create } from "../net/session.js";
import { saved } from "../net/storage.js";
import { bests, myProfile } from "../parts/bests.js";
import { firstGuesses, GuessBox } from "../parts/guessing.js";
import { chosen, gameFields, settingsToSend } from "../parts/settings.js";
import { primary, quiet } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { notify, redraw } from "../ui/frame.js";

const LISTING_MS = 5000;

/** @returns {View} */
export function open() {
  const profile = myProfile();
  const box = new GuessBox(async (value) => {
    const code = await create(settingsToSend());
    firstGuesses.set(code, value);
    go(`m/${code}`);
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
      h("div.narrow.stack.roomy", solo(box, profile.value), ways(), watching(live), foot()),
  };
}

/** @param {GuessBox} box @param {Profile | undefined} profile */
function solo(box, profile) {
  const { settings } = chosen();
  const limit = attempts(settings);
  const reverse = settings.mode === "reverse";
  const range = h("span.range", `${number(settings.low)} to ${number(settings.high)}.`);
  const begin = async () => go(`m/${await create(settingsToSend())}`);
  return h(
    "section.stack.hero",
    h("h1", reverse ? "Think of a number from " : "I’m thinking of a number from ", range),
    h(
      "div.spectrum",
      { "aria-hidden": true },
      MODES.both.bands.map((heat) => h("i", { "data-heat": heat })),
    ),
    reverse ? primary("I have one: start guessing", begin) : box.draw(settings, true),
    saved.unfinished &&
      h("p", h("a", { href: `m/${saved.unfinished.code}` }, "Go back to your unfinished game")),
    h(
      "details",
      h(
        "summary",
        h("span", h("b", MODES[settings.mode].name), limit && ` · ${counted(limit, "attempt")}`),
        h("span.note", "Change game"),
      ),
      h("div.stack", gameFields(), h("a", { href: "./#host" }, "Rounds, a clock and more")),
    ),
    bests(profile, settings),
  );
}

function ways() {
  const raceFriend = async () => {
    const settings = settingsToSend();
    // Reverse is for one player, so a race takes the default mode instead.
    go(`m/${await create({ ...(settings.mode === "reverse" ? {} : settings), seats: 2 })}`);
  };
  /** @param {string} name @param {string} about */
  const face = (name, about) => [h("b", name), h("small", about)];
  return h(
    "nav.ways",
    { "aria-label": "More ways to play" },
    h("button.way", { onclick: raceFriend }, face("Race a friend", "Send a link, or add a bot")),
    h("a.way", { href: "./#quick" }, face("Quick match", "Race whoever else is waiting")),
    h("a.way", { href: "./#daily" }, face("Daily number", "One try, and the same for everyone")),
    h("a.way", { href: "./#host" }, face("Host a group", "A party, class or stream")),
  );
}

/** @param {Listing[]} live */
function watching(live) {
  /** @type {Attributes["onsubmit"]} */
  const onsubmit = ({ currentTarget }) => {
    const typed = String(new FormData(currentTarget).get("code")).normalize("NFKC").trim();
    const [, code, rest = ""] = /^(?:.*\/m\/)?(\w{6})\/?(?:\?[^#]*)?(#.*)?$/.exec(typed) ?? [];
    if (code) go(`m/${code.toUpperCase()}${rest}`);
    else notify("A match code has six letters and digits.");
  };
  const rows = live.map(({ match, settings, players, round, joinable }) =>
    h(
      "li",
      { key: match },
      h(
        "a.between",
        { href: `m/${match}` },
        h("b", boardName(settings)),
        h(
          "span.note",
          `${players} of ${settings.seats} · ${round ? `round ${round}` : "lobby"} · `,
          joinable ? "Join" : "Watch",
        ),
      ),
    ),
  );
  const field = {
    name: "code",
    autocomplete: "off",
    autocapitalize: "characters",
    spellcheck: "false",
  };
  return h(
    "section.stack",
    h("h2", "Join or watch"),
    h(
      "form.signed",
      { onsubmit },
      h("input", { ...field, placeholder: "Match code", "aria-label": "Match code" }),
      h("button", { type: "submit" }, "Open"),
    ),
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
      h("p.row", h("span", "You are ", h("bdi", h("b", name))), quiet("Change name", changeName)),
    h(
      "nav.row.links",
      { "aria-label": "Records" },
      h("a", { href: "./#records" }, "Your records"),
      h("a", { href: "./#leaderboard" }, "Leaderboard"),
      h("a", { href: "./#file" }, "Replay a file"),
    ),
  );
}
