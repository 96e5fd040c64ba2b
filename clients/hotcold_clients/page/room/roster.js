// Who is in the room. It shows progress and never a clue, so it is safe on a wall.

import { progressWords } from "../board/lanes.js";
import { totalWords } from "../match/narration.js";
import { standings } from "../match/standings.js";
import { openRound, removedName } from "../match/state.js";
import { me } from "../net/session.js";
import { quiet } from "../ui/controls.js";
import { changeName } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { manage } from "./hosting.js";

/** @param {Game} game @param {Match} state */
export function roster(game, state) {
  const hosting = game.room?.host === me();
  const open = openRound(state);
  const totals = state.round && !open ? standings(state) : [];
  const listed = (game.room?.members ?? []).filter(({ player, seat }) =>
    seat === "removed" ? hosting : seat !== "none" || state.seats.has(player),
  );
  // Those who were removed from an earlier match of this room are numbered last.
  const barred = listed.filter(({ seat }) => seat === "removed").map(({ player }) => player);
  const removed = [...new Set([...state.removed, ...barred])];
  const items = listed.map(({ player, name, seat, bot, online }) => {
    const hunt = seat === "taken" ? open?.hunts.get(player) : undefined;
    const total = seat === "taken" && totals.find((row) => row.player === player);
    const marks = [
      player === me() && "you",
      player === state.host && "host",
      bot && "bot",
      seat === "none" && "left",
      seat === "held" && "seat held",
      seat === "taken" && online === false && (state.away.has(player) ? "away" : "offline"),
    ];
    const shown = seat === "removed" ? removedName(player, removed) : name;
    const face = [
      online !== undefined && h("i.presence", { "data-online": online }),
      h(
        "span.name",
        h("bdi", shown),
        marks.map((mark) => mark && [" ", h("small.mark", mark)]),
      ),
      h("span.progress", hunt && progressWords(hunt), total && totalWords(state.settings, total)),
    ];
    const rename = () => changeName((next) => game.send("rename", { name: next }));
    const act = { onclick: () => manage(game, player), "aria-haspopup": "dialog" };
    return h(
      "li",
      { key: player, "data-status": hunt?.status, "data-seat": seat },
      hosting ? h("button.member", act, face) : h("div.member", face),
      !hosting && player === me() && game.room?.you.can_rename && quiet("Rename", rename),
    );
  });
  return items.length > 0 && h("ul.roster", { "aria-label": "Seats" }, items);
}
