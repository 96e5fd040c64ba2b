// The JavaScript client, for a browser or Node 22. A node serves it as one file, at /hotcold.js.
// api.d.ts declares its public names, and docs/library.md shows their use.

export { evolve, fold } from "../match/state.js";
export { readCode } from "./address.js";
export { connect } from "./client.js";
export { Connection, Disconnected, freshKey, Refusal } from "./connection.js";
export { Game } from "./game.js";
