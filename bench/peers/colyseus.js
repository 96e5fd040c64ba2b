// Colyseus, with room messages. Its state sync would hold each clue back for the next patch.
import { defineRoom, defineServer, Room } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { guess, newMatch, sit } from "./game.js";

class Hilo extends Room {
  messages = {
    guess: (client, { round, value }) => {
      const told = guess(this.match, client.userData.player, round, value);
      if (!told) return client.error(400, "refused");
      client.send("event", told.clue);
      this.broadcast("event", told.progress, { except: client });
      for (const event of told.after) this.broadcast("event", event);
    },
  };

  onCreate({ code, seats, high }) {
    this.match = newMatch(code, seats, high);
  }

  onJoin(client, { player }) {
    client.userData = { player };
    if (player) for (const event of sit(this.match, player)) this.broadcast("event", event);
  }
}

const transport = new WebSocketTransport();
const rooms = { hilo: defineRoom(Hilo).filterBy(["code"]) };
await defineServer({ transport, rooms, greet: false }).listen(0, "127.0.0.1");
console.log(`http://127.0.0.1:${transport.server.address().port}`);
