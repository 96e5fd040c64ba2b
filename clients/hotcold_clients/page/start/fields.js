// The form that changes the chosen game. The first screen loads it only when it is unfolded.

import { halvings, modesWhere } from "../match/modes.js";
import { MODES } from "../match/vocabulary.js";
import { counted, span } from "../match/words.js";
import { save } from "../net/storage.js";
import { choices, signButton, toggle } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { notify } from "../ui/frame.js";
import { choice, chosen, DEFAULT, takesChallenge } from "./settings.js";

const PRESETS = [10, 100, 1000];

/** @param {Partial<Choice>} changes */
function choose(changes) {
  save({ choice: { ...choice(), ...changes } });
  notify("");
}

/** A mode brings its own assist, and its own range unless the player has picked another.
 * @param {Mode} mode */
function chooseMode(mode) {
  const { rules } = MODES[mode];
  const { preset } = choice();
  const picked = preset !== DEFAULT.preset && [...PRESETS, 0].includes(preset);
  const usual = rules.score_percent ? DEFAULT.preset : rules.high;
  choose({ mode, assist: undefined, preset: picked ? preset : usual });
}

export function gameFields({ group = false } = {}) {
  const { settings, fault } = chosen({ group });
  const { mode } = settings;
  const { about, rules } = MODES[mode];
  const tops = [...new Set([...PRESETS, rules.high])].sort((a, b) => a - b);
  /** @type {[number, string][]} */
  const presets = tops.map((top) => [top, span(1, top)]);
  const anyRange = !rules.score_percent;
  const limit = fault ? "Just enough attempts" : `Only ${counted(halvings(settings), "attempt")}`;
  const ranked = `The leaderboard counts only games ${rules.assist ? "with" : "without"} it.`;
  return [
    choices(
      "Mode",
      modesWhere((other) => !group || !other.reverse).map((other) => [other, MODES[other].title]),
      mode,
      chooseMode,
    ),
    h("p.note", about),
    anyRange &&
      choices("Range", [...presets, [0, "Custom"]], choice().preset, (preset) =>
        choose({ preset }),
      ),
    anyRange && choice().preset === 0 && h("div.pair", bound("low", "From"), bound("high", "To")),
    fault && h("p.warning", fault),
    takesChallenge(rules) &&
      toggle("Challenge", `${limit} for this range.`, settings.challenge, (challenge) =>
        choose({ challenge }),
      ),
    !rules.reverse &&
      toggle(
        "Assist",
        `Show just the numbers that fit every clue. ${ranked}`,
        settings.assist,
        (assist) => choose({ assist }),
      ),
  ];
}

/** @param {"low" | "high"} end @param {string} name */
function bound(end, name) {
  const input = h("input", {
    id: end,
    value: choice()[end],
    inputmode: "numeric",
    autocomplete: "off",
    oninput: (event) => choose({ [end]: event.currentTarget.value }),
  });
  return h(
    "div.field",
    h("label", { for: end }, name),
    h("div.signed", signButton(end, `Change the sign of “${name}”`), input),
  );
}
