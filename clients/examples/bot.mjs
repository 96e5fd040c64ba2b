// A bot that halves the range, written from docs/protocol.md with no library.
//
//   node bot.mjs ws://127.0.0.1:8765/ws CODE [INVITATION]
//
// CODE is a match's or a tournament's. It needs Node 22, or Node 20 with --experimental-websocket.

/** @typedef {{ low: number, high: number, mode: string, mode_rules?: { direction?: true } }} Settings */
/**
 * @typedef {{ type: "tournament_place", ended: boolean, note: string, status?: string,
 *   table?: { match: string }, can_challenge?: true, challenging?: true }} Place
 * @typedef {Place
 *   | { type: "welcome", player: string, token: string }
 *   | { type: "ok", re: number }
 *   | { type: "error", code: string, message: string, re?: number }
 *   | { type: "match_created", settings: Settings }
 *   | { type: "player_joined" | "player_left", player: string }
 *   | { type: "round_started" | "round_ended", round: number }
 *   | { type: "clue", round: number, player: string, status: string, value: number,
 *       direction: string, possible: [[number, number]] }
 *   | { type: "match_ended", winners: string[] }} Message
 */

const FINAL_CLOSES = [1002, 1009, 4000];
const MOST_RECONNECTS = 30;
const JOIN_ID = 1;
const ENTER_ID = 2;

const [url, code, invitation] = process.argv.slice(2);
if (!url || !code) stop(2, "Usage: node bot.mjs SOCKET_URL CODE [INVITATION]");
// A match's code has six characters, and a tournament's has a T before them.
const tournament = /^T\w{6}$/i.test(code) ? code : undefined;

/** @type {string | undefined} */
let token;
let reconnects = 0;

/** @type {(status: number, message: string) => never} */
function stop(status, message) {
  (status ? console.error : console.log)(message);
  process.exit(status);
}

/** A match from hotcold 0.1 has no `mode_rules`. @param {Settings} settings */
const givesDirections = ({ mode, mode_rules: rules }) =>
  rules ? rules.direction : !["warmcold", "reverse"].includes(mode);

/** Plays over one socket. Each new one reads the log from its start, so only the token is kept. */
function play() {
  const socket = new WebSocket(String(url));
  /** @param {object} command */
  const send = (command) => socket.send(JSON.stringify(command));
  let me = "";
  let match = tournament ? "" : code;
  /** @type {Settings} */
  let settings = { low: 0, high: 0, mode: "" };
  let seated = false;
  let live = false;
  /** @type {{ round: number, low: number, high: number } | null} */
  let turn = null;

  function guess() {
    if (!live || !turn) return;
    send({
      type: "guess",
      match,
      round: turn.round,
      value: Math.floor((turn.low + turn.high) / 2),
    });
  }

  /** A tournament says where to be. Each table is then a match like any other. @param {Place} place */
  function follow({ ended, note, status, table, can_challenge, challenging }) {
    if (ended || status === "removed") stop(ended ? 0 : 1, note);
    if (status === "away") send({ type: "enter", tournament });
    if (can_challenge && !challenging) send({ type: "challenge", tournament });
    if (!table || table.match === match) return;
    console.log(note);
    if (match) send({ type: "unwatch", match });
    [match, live] = [table.match, false];
    send({ type: "join", id: JOIN_ID, match });
  }

  /** @param {Message} message */
  function receive(message) {
    // The last table's final events can arrive after the next table has been called.
    if (tournament && "match" in message && message.match !== match) return;
    switch (message.type) {
      case "welcome":
        ({ player: me, token } = message);
        if (tournament) return send({ type: "enter", id: ENTER_ID, tournament });
        return send({ type: "join", id: JOIN_ID, match, invitation });
      case "tournament_place":
        reconnects = 0;
        return follow(message);
      case "ok":
        if (message.re === ENTER_ID) {
          return send({ type: "watch_tournament", tournament, board: false });
        }
        // The backlog is over, so `turn` is now the present.
        [live, reconnects] = [true, 0];
        if (givesDirections(settings)) return guess();
        return send({ type: "leave", match });
      case "error":
        // A new socket sends again whatever the log lacks, which is always safe.
        if (["unavailable", "rate_limited"].includes(message.code)) return socket.close();
        // Once it has entered, a refusal means that it came too late, and its next place follows.
        if (tournament && message.re !== ENTER_ID) return;
        return message.code === "round_not_open" ? undefined : stop(1, message.message);
      case "match_created":
        // The log also begins again after a `reset`.
        [settings, seated, turn] = [message.settings, false, null];
        return;
      case "player_joined":
        seated ||= message.player === me;
        return;
      case "player_left":
        if (message.player === me) stop(1, "Out of the match: removed, or it gives no directions.");
        return;
      case "round_started":
        turn = seated ? { round: message.round, low: settings.low, high: settings.high } : null;
        return guess();
      case "clue": {
        if (message.player !== me) return;
        if (live) console.log(message.value, message.direction);
        const [[low, high]] = message.possible;
        turn = message.status === "playing" ? { round: message.round, low, high } : null;
        return guess();
      }
      case "round_ended":
        turn = null;
        return;
      case "match_ended":
        if (!tournament) stop(0, message.winners.includes(me) ? "Won." : "Did not win.");
    }
  }

  socket.onopen = () => send({ type: "hello", name: "Script", bot: true, token });
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  // A socket that fails gives `error`, `close` or both, depending on Node's version.
  /** @param {number} [code] */
  function broken(code = 1006) {
    socket.onclose = socket.onerror = null;
    const again = token && !FINAL_CLOSES.includes(code) && reconnects++ < MOST_RECONNECTS;
    if (!again) stop(1, `No connection to ${url} (close code ${code}).`);
    setTimeout(play, 500 + Math.random() * 1000);
  }
  socket.onclose = ({ code }) => broken(code);
  socket.onerror = () => broken();
}

play();
