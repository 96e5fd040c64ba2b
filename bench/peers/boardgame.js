// boardgame.io, with its default store, which is in memory. Both players move at once.

import { createRequire } from "node:module";
import { ActivePlayers, INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";
import { Origins, Server } from "boardgame.io/dist/cjs/server.js";
import { guess, newMatch, sit } from "./game.js";

// The CommonJS build, because only the one that boardgame.io loads can read its drafts.
const { original } = createRequire(import.meta.url)("immer");

const hilo = {
  name: "hilo",
  disableUndo: true,
  turn: { activePlayers: ActivePlayers.ALL },
  setup: ({ ctx }) => {
    const match = newMatch("BOARDG", ctx.numPlayers, 1000);
    return { match, told: { after: ctx.playOrder.flatMap((player) => sit(match, player)) } };
  },
  moves: {
    guess: {
      client: false,
      redact: true,
      ignoreStaleStateID: true,
      move: ({ G, playerID }, round, value) => {
        // A new state costs a quarter less than changes to immer's draft.
        const before = original(G).match;
        const hunt = before.hunts[playerID];
        const match = { ...before, hunts: { ...before.hunts } };
        match.hunts[playerID] = { ...hunt, values: [...hunt.values] };
        const told = guess(match, playerID, round, value);
        return told ? { match, told } : INVALID_MOVE;
      },
    },
  },
  playerView: ({ G: { told }, playerID }) => {
    const clues = told.clue ? [told.clue.player === playerID ? told.clue : told.progress] : [];
    return { events: [...clues, ...told.after] };
  },
};

// Not `run`, which would listen on every interface.
const { app } = Server({ games: [hilo], origins: [Origins.LOCALHOST] });
const listener = app.listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${listener.address().port}`);
});
