// The game review: each guess judged, with skill told apart from luck.

import { heatOf } from "../board/clues.js";
import { finishedRounds, label } from "../match/state.js";
import { capital, counted, number } from "../match/words.js";
import { me } from "../net/session.js";
import { narrowing } from "../records/charts.js";
import { choices, figures, whenHere } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { fetched, redraw } from "../ui/frame.js";
import { secondTries } from "./retry.js";

/** The server's review of one finished round at a time, and a way to choose which.
 * @param {Game} game @param {(review: Review, state: Match) => Child} draw */
export function reviewed(game, draw) {
  const ask = (/** @type {number} */ round) => ({
    round,
    reply: fetched(() => game.send("get_review", { round })),
  });
  let asked = ask(1);
  return () => {
    const state = /** @type {Match} */ (game.state);
    const rounds = finishedRounds(state);
    return [
      rounds.length > 1 &&
        choices(
          "Round",
          rounds.map((round) => [round.number, String(round.number)]),
          asked.round,
          (round) => {
            asked = ask(round);
          },
        ),
      whenHere(asked.reply, ({ review }) => draw(review, state)),
    ];
  };
}

/** @param {Game} game */
export function review(game) {
  let chosen = me();
  const tries = secondTries(game);
  /** @type {Attributes["onchange"]} */
  const onchange = (event) => {
    chosen = event.currentTarget.value;
    redraw();
  };
  const draw = reviewed(game, (report, state) => {
    const player = report.players.find((other) => other.player === chosen) ?? report.players[0];
    const options = report.players.map((other) =>
      h("option", { value: other.player, selected: other === player }, label(state, other.player)),
    );
    const picker =
      options.length > 1 && h("label.field", "Player", h("select", { onchange }, options));
    if (!player?.guesses.length) return [picker, h("p", "There is no guess to review.")];
    const heats = state.rounds[report.round - 1].hunts.get(player.player)?.clues.map(heatOf) ?? [];
    /** @type {[string, Child][]} */
    const facts = [
      ["Accuracy", `${player.accuracy}%`],
      ["Guesses", player.guesses.length],
    ];
    if (report.par !== undefined) facts.push(["Best play", report.par.toFixed(2)]);
    return [
      picker,
      h(
        "div.columns.even.review",
        h("div.stack", figures(facts), narrowing(report, player, heats)),
        h(
          "div.stack",
          verdicts(player, heats, tries(report.round, player.player)),
          h("p.note", report.exact || h("b", "Not exact. "), report.method),
        ),
      ),
    ];
  });
  return { draw };
}

/** @param {PlayerReview} player @param {string[]} heats
 * @param {import("./retry.js").Retry} retry */
function verdicts({ guesses }, heats, retry) {
  const items = guesses.map(({ value, before, after, best, verdict, luck, note }, index) => {
    const left = `${counted(before, "number")} fitted, ${number(after)} after`;
    const answer = [h("p", note), h("p.note", `${left} · best guess ${number(best)}`)];
    return h(
      "li",
      h(
        "p.row",
        h("b.chip", { "data-heat": heats[index] }, number(value)),
        h("b", capital(verdict)),
        luck !== "even" && h("small.mark", luck),
      ),
      retry(index, guesses[index], answer),
    );
  });
  return h("ol.verdicts", { "aria-label": "Each guess" }, items);
}
