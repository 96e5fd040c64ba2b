// boardgame.io, with its default store, which is in memory. Both players move at once.
import { ActivePlayers, INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";
import { Origins, Server } from "boardgame.io/dist/cjs/server.js";
import { guess, newMatch, sit } from "./game.js";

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
        G.told = guess(G.match, playerID, round, value);
        if (!G.told) return INVALID_MOVE;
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
