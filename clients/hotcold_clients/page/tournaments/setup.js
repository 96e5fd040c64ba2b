// Opens a tournament: a system, a game, and one press.

import { go } from "../net/links.js";
import { connection, freshKey } from "../net/session.js";
import { gameFields } from "../start/fields.js";
import { RUSH_GOAL, settingsToSend } from "../start/settings.js";
import { choices, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { SYSTEMS } from "./words.js";

const WAIT_SECONDS = 60;

const GAMES = {
  rush: {
    about: `First to find ${RUSH_GOAL} numbers, in about 90 seconds.`,
    settings: { format: "sprint", first_to: RUSH_GOAL },
  },
  duel: {
    about: "Fewest guesses over 3 numbers.",
    settings: { rounds: 3, round_seconds: 60 },
  },
};

/** @returns {View} */
export function open() {
  /** @type {{ system: TournamentSystem, game: keyof typeof GAMES, plays: boolean, madeUp: boolean, ownRules: boolean }} */
  const choice = { system: "knockout", game: "rush", plays: true, madeUp: false, ownRules: false };
  /** @template {keyof typeof choice} F @param {F} field @returns {(value: (typeof choice)[F]) => void} */
  const set = (field) => (value) => {
    choice[field] = value;
  };

  /** @type {Attributes["onsubmit"]} */
  const onsubmit = async ({ currentTarget }) => {
    const form = new FormData(currentTarget);
    const usual = choice.game === "rush" && !choice.madeUp && !choice.ownRules;
    const game = {
      ...(choice.ownRules && settingsToSend({ group: true })),
      ...GAMES[choice.game].settings,
      made_up_names: choice.madeUp,
    };
    const { tournament } = await connection.request({
      type: "create_tournament",
      key: freshKey(),
      system: choice.system,
      name: String(form.get("name")).trim() || undefined,
      game: usual ? undefined : game,
      entrants: form.get("entrants") ? Number(form.get("entrants")) : undefined,
      wait_seconds: Number(form.get("wait")),
    });
    if (choice.plays) await connection.request({ type: "enter", tournament });
    go(`t/${tournament}`);
  };

  const systems = /** @type {[TournamentSystem, string][]} */ (
    Object.entries(SYSTEMS)
      .filter(([system]) => system !== "own_pace")
      .map(([system, { title }]) => [system, title])
  );
  /** @type {[keyof typeof GAMES, string][]} */
  const games = [
    ["rush", "Rush"],
    ["duel", "Duel"],
  ];
  /** The server knows the limits, and names the one that is passed.
   * @param {string} label @param {Attributes} input */
  const amount = (label, input) =>
    h("label.field", label, h("input", { type: "number", inputmode: "numeric", ...input }));

  return {
    title: "Open a tournament · hotcold",
    draw: () =>
      h(
        "form.narrow.stack",
        { onsubmit },
        h("h1", "Open a tournament"),
        h(
          "label.field",
          "Its name, if you like",
          h("input", { name: "name", autocomplete: "off" }),
        ),
        choices("System", systems, choice.system, set("system")),
        h("p.note", SYSTEMS[choice.system].about),
        choices("Game", games, choice.game, set("game")),
        h("p.note", GAMES[choice.game].about),
        toggle("I play too", "You cannot rule on your own tables.", choice.plays, set("plays")),
        h(
          "details",
          h("summary", "More settings"),
          h(
            "div.stack",
            h(
              "div.pair",
              amount("Start when this many have entered", { name: "entrants" }),
              amount("Seconds that a table waits", { name: "wait", value: WAIT_SECONDS }),
            ),
            toggle("Made-up names only", "Nobody types their own.", choice.madeUp, set("madeUp")),
            toggle("Another mode", "Otherwise it is Classic.", choice.ownRules, set("ownRules")),
            choice.ownRules && gameFields({ group: true }),
          ),
        ),
        h("div.row.next", h("button.primary", { type: "submit" }, "Open it, and get the link")),
      ),
  };
}
