// A player's bests and history: your own at `#records`, another's at `#records=PLAYER`.

import { modeTitle } from "../match/modes.js";
import { MEANS } from "../match/narration.js";
import { boardName, counted, guesses, number } from "../match/words.js";
import { getJson } from "../net/links.js";
import { connection, me } from "../net/session.js";
import { button, figures, whenHere } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { notify, redraw } from "../ui/frame.js";
import { accuracyCard } from "./accuracy.js";
import { keptFresh } from "./bests.js";
import { histogram } from "./charts.js";
import { RATING_EXPLAINED, standing } from "./rating.js";

/** @type {Partial<Record<Kind, string>>} */
const KINDS = { quick: "quick match", daily: "daily", ghost_race: "ghost race" };

/** @param {URLSearchParams} params @returns {View} */
export function open(params) {
  const player = params.get("records");
  const mine = !player || player === me();

  /** Only the socket knows who you are, and so gives the codes of your unlisted matches.
   * @param {string} [before] @returns {Promise<Profile>} */
  async function page(before) {
    if (mine) return (await connection.request({ type: "get_stats", before })).profile;
    const query = new URLSearchParams(before ? { before } : {});
    return getJson(`api/players/${encodeURIComponent(player)}?${query}`);
  }

  /** @type {Profile | undefined} */
  let last;

  /** @param {string | undefined} before */
  async function older(before) {
    try {
      const { history, tournaments = [], more } = await page(before);
      // Meanwhile a refresh may have replaced the profile, or a second press added this page.
      if (!last || last.more !== before) return;
      last.history.push(...history);
      Object.assign(last, { tournaments: [...(last.tournaments ?? []), ...tournaments], more });
      redraw();
    } catch (error) {
      notify(/** @type {Error} */ (error).message);
    }
  }

  const slot = keptFresh(async () => {
    const fresh = await page();
    // The older pages that have been fetched stay, unless a new match has moved them all.
    const paged = last?.matches === fresh.matches && last.more !== fresh.more ? last : undefined;
    const { history, tournaments, more } = paged ?? fresh;
    last = { ...fresh, history, tournaments, more };
    return last;
  });
  const accuracy = accuracyCard(mine ? undefined : player);
  return {
    title: "Records · hotcold",
    kept: true,
    draw: () =>
      h(
        "div.narrow.stack",
        h(
          "h1",
          mine ? "Your records" : h("bdi", slot().value?.name ?? "Records"),
          slot().value?.bot && [" ", h("small.mark", "bot")],
        ),
        mine && connection.welcome && h("p", "You are ", h("bdi", h("b", connection.welcome.name))),
        whenHere(slot(), (profile) => [
          figures([
            ["Matches", number(profile.matches)],
            ["Daily streak", profile.daily_streak],
            ["Best daily streak", profile.best_daily_streak],
          ]),
          profile.matches === 0 &&
            h("p", "No finished match yet. ", h("a", { href: "./" }, "Play one.")),
          profile.ratings?.map((own) =>
            h("p", h("b", `${modeTitle(own.mode)} leaderboard: `), standing(own)),
          ),
          Boolean(profile.ratings?.length) && h("p.note", RATING_EXPLAINED),
          accuracy(profile),
          profile.bests.map(bestsCard),
          profile.matches > 0 && h("p.note", "Play any time does not count for bests or streaks."),
          pastGames(profile),
          profile.more && button("Show older", () => older(profile.more)),
        ]),
      ),
  };
}

/** Matches and tournaments together, the latest first. @param {Profile} profile */
function pastGames({ history, tournaments = [] }) {
  const all = [...tournaments, ...history].sort((one, other) => other.at - one.at);
  const rows = all.map((one) => ("tournament" in one ? finished(one) : played(one)));
  return rows.length > 0 && [h("h2", "History"), h("ol.history", rows)];
}

/** @param {number} time */
const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {OwnTournament} row */
function finished({ tournament, title, at, organiser, rank, ranked }) {
  const facts = [when(at), organiser && "Organised", rank && `place ${rank} of ${ranked}`];
  return h(
    "li",
    { "data-heat": rank === 1 ? "found" : "plain" },
    h("p.between", h("bdi", h("b", title)), h("a", { href: `t/${tournament}` }, "Standings")),
    h("p.note", facts.filter(Boolean).join(" · ")),
  );
}

/** @param {Bests} bests */
function bestsCard(bests) {
  /** @type {[string, Child][]} */
  const facts = [
    ["Fewest guesses", bests.fewest_guesses ?? "–"],
    ["Streak", bests.streak],
    ["Best streak", bests.best_streak],
  ];
  if (bests.best_score !== undefined) facts.unshift(["Best score", number(bests.best_score)]);
  const missed = bests.rounds - bests.found;
  return h(
    "section.card.stack",
    h(
      "div.between",
      h("h2", boardName(bests)),
      h("p.note", `${number(bests.found)} found in ${counted(bests.rounds, "round")}`),
    ),
    figures(facts),
    histogram("Guesses needed", { name: "Rounds", spread: bests.spread, missed }),
  );
}

/** @param {Played} game */
function placeWords({ verdict, won, rank, players }) {
  const rivals = counted(players - 1, "rival");
  if (!verdict) return won ? `won against ${rivals}` : `place ${rank} of ${players}`;
  if (verdict === "set_aside" || verdict === "interrupted") return "did not count";
  // A table that was played, or ruled on, may be a draw: then both have first place.
  const first = verdict === "played" || verdict === "award" ? "first place" : "won";
  return `${won ? first : "lost"}${MEANS[verdict] ?? ""}`;
}

/** @param {Played} game */
function played(game) {
  const found = game.rounds > 1 ? `found ${game.rounds_found} of ${game.rounds}` : "found";
  const [tab, link] = game.hosted ? ["result", "Results"] : ["replay", "Replay"];
  const lostAs = game.hosted ? "plain" : "freezing";
  const facts = [
    when(game.at),
    game.kind && KINDS[game.kind],
    ...(game.hosted
      ? [`Hosted, ${counted(game.players, "player")}`, counted(game.rounds, "round")]
      : [
          (game.players > 1 || game.verdict) && placeWords(game),
          game.rounds_found ? `${found} in ${guesses(game.guesses)}` : "not found",
        ]),
    game.score && counted(game.score, "point"),
  ];
  return h(
    "li",
    { "data-heat": game.won ? "found" : lostAs },
    h(
      "p.between",
      h("b", boardName(game)),
      game.match && h("a", { href: `m/${game.match}#${tab}` }, link),
    ),
    h("p.note", facts.filter(Boolean).join(" · ")),
  );
}
