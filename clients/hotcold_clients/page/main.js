// The router: it picks the screen for an address, and draws it. What follows the `#` of a match's
// link chooses among that match's screens.

import { present } from "./calls.js";
import { Disconnected, Refusal } from "./client/connection.js";
import { Game } from "./client/game.js";
import { header, noticeBar } from "./header.js";
import { embedded, go, ROOT, readCode } from "./net/links.js";
import { resendGuesses } from "./net/outbox.js";
import { anonymous, connection, probeConnections } from "./net/session.js";
import { save, saved } from "./net/storage.js";
import { updates } from "./net/updates.js";
import { followCalls } from "./net/yours.js";
import * as solo from "./play/solo.js";
import * as home from "./start/home.js";
import { keepAwake } from "./ui/awake.js";
import { closeDialogs } from "./ui/dialogs.js";
import { h, patchKeepingFocus } from "./ui/dom.js";
import { announce, notify, paintWith, redraw } from "./ui/frame.js";
import { load } from "./ui/loading.js";
import { coverKeysThatGo } from "./ui/presses.js";
import { carriesIdentity, trouble } from "./ui/shell.js";

/** @type {Record<string, () => Promise<{ open(params: URLSearchParams): View }>>} */
const SCREENS = {
  home: async () => home,
  host: () => load(import("./start/host.js")),
  quick: () => load(import("./start/quick.js"), "reports"),
  daily: () => load(import("./records/daily.js"), "reports"),
  records: () => load(import("./records/records.js"), "reports"),
  leaderboard: () => load(import("./records/leaderboard.js")),
  file: () => load(import("./review/file.js"), "reports", "race", "stage", "log"),
  tv: () => load(import("./watch/tv.js"), "race", "stage"),
  tournament: () => load(import("./tournaments/setup.js")),
  devices: () => load(import("./start/identity.js")),
};

/** @type {Record<string, (game: Game, params: URLSearchParams) => Promise<MatchScreen>>} */
const MATCH_SCREENS = {
  async match(game, params) {
    // A link from outside mostly leads to a race. Its screen loads while the socket opens.
    if (!shown.key) load(import("./play/match.js"), "race", "stage").catch(() => {});
    await game.arrived;
    const state = /** @type {Match} */ (game.state);
    // Until a match has a replay, a link to one of its moments opens the Log view there.
    if (params.get("replay") && !state.ended) return MATCH_SCREENS.log(game, params);
    if (state.created.table) return inRoom(game, import("./tournaments/table.js"), "tournament");
    if (!solo.suits(state)) return inRoom(game, import("./play/match.js"));
    if (state.ended) await game.ready;
    return solo;
  },
  projector: (game) => inRoom(game, import("./watch/projector.js"), "reports", "wall"),
  overlay: (game) => inRoom(game, import("./watch/overlay.js"), "wall"),
  log: (game) => inRoom(game, import("./watch/log.js"), "reports", "log"),
};

/** @type {Record<string, () => Promise<{ open(code: string): View }>>} */
const TOURNAMENT_SCREENS = {
  board: () => load(import("./tournaments/screen.js"), "race", "tournament"),
  projector: () => load(import("./tournaments/wall.js"), "race", "stage", "wall", "tournament"),
};

/** @param {Game} game */
const embedScreen = (game) => inRoom(game, import("./watch/embed.js"), "embed");

/** @param {Game} game @param {Promise<MatchScreen>} module @param {string[]} styles */
async function inRoom(game, module, ...styles) {
  const screen = await load(module, "race", "stage", ...styles);
  await game.ready;
  return screen;
}

/** @type {{ key: string, view: View, address?: string }} */
let shown = { key: "", view: { title: "hotcold", draw: () => h("p.note.loading", "Loading…") } };
/** The screen that takes over once its match has arrived.
 * @type {{ key: string, open(): View, scroll?: number } | undefined} */
let upcoming;
/** @type {Game | undefined} */
let game;
let routes = 0;
/** Whether the previous screen is still up, because the new address's is not ready yet. */
let standingIn = false;
const page = /** @type {Element} */ (document.getElementById("page"));

/** The screens that Back returns to as they were left, by address.
 * @type {Map<string, { open(): View, scroll: number }>} */
const kept = new Map();

/** @param {Event} [event] is trusted after Back or Forward, and not when `go` raised it */
async function route(event) {
  closeDialogs();
  // Whoever frames an embed chooses its address, so that can pick no other screen and carry no key.
  const fragment = embedded ? "" : location.hash.slice(1);
  if (carriesIdentity(fragment)) {
    history.replaceState(history.state, "", location.pathname);
    offerIdentity(fragment);
  }
  const address = location.href;
  const params = new URLSearchParams(embedded ? "" : location.hash.slice(1));
  const [code, cup] = embedded ? [codeAfter("embed") || "NONE"] : ["m", "t"].map(codeAfter);
  const names = Object.keys(code ? MATCH_SCREENS : cup ? TOURNAMENT_SCREENS : SCREENS);
  const name = names.find((other) => params.has(other)) ?? names[0];
  const via = name === "overlay" ? anonymous() : connection;
  const invite = params.get("invite") ?? undefined;
  const view = params.get("view") ?? undefined;
  const otherKeys = (invite && invite !== game?.keys.invite) || (view && view !== game?.keys.view);
  if (game?.code !== code || game?.connection !== via || otherKeys) {
    game?.close();
    game = code ? new Game(via, code, { invite, view }, name === "overlay") : undefined;
  }
  const followed = game;
  const turn = ++routes;
  upcoming = undefined;
  standingIn = true;
  markBusy();
  // Where storage is blocked, each history entry needs its copy of the identity.
  save({});
  const open = await (followed
    ? (embedded ? embedScreen : MATCH_SCREENS[name])(followed, params).then(
        (screen) => () => screen.open(params, followed),
      )
    : cup
      ? TOURNAMENT_SCREENS[name]().then((screen) => () => screen.open(cup))
      : SCREENS[name]().then((screen) => () => screen.open(params))
  ).catch((error) => () => trouble(error.message, true));
  const left = event?.isTrusted ? kept.get(address) : undefined;
  if (turn === routes) upcoming = { key: `${name} ${code ?? cup}`, open, ...left };
  redraw();
}

/** @param {string} fragment of an identity link */
const offerIdentity = async (fragment) =>
  (await load(import("./start/identity.js"))).adopt(`#${fragment}`);

/** The code in the address, if it is in this folder. @param {string} folder */
function codeAfter(folder) {
  const [first, typed] = location.pathname.slice(ROOT.pathname.length).split("/");
  if (first !== folder || !typed) return undefined;
  // Unlike decodeURIComponent, this does not throw at a stray %.
  return readCode(new URLSearchParams(`code=${typed}`).get("code") ?? "");
}

function paint() {
  const before = shown.key;
  let scroll = 0;
  const lost = `problem ${game?.code}`;
  if (game?.problem && shown.key !== lost) {
    const { problem } = game;
    show(lost, () => trouble(problem));
    // Get the match's screen ready too, in case a later try finds the match.
    if (!upcoming) route();
  } else if (upcoming && !game?.problem) {
    const { key, open } = upcoming;
    scroll = upcoming.scroll ?? 0;
    upcoming = undefined;
    standingIn = false;
    show(key, open);
  }
  markBusy();
  const { key, view } = shown;
  const place = { game, tournament: codeAfter("t"), wall: Boolean(view.bare) };
  const called = view.bare === "overlay" || embedded ? {} : present(place);
  document.title = called.title ? `${called.title} · hotcold` : view.title;
  // After a move from another screen, a keyboard or a screen reader starts at the new content.
  const moved = before !== "" && before !== key && !embedded;
  const content = [
    called.bar,
    !view.bare && !embedded && header(),
    h("main", { key, tabindex: -1, focus: moved }, view.draw()),
    view.bare !== "overlay" && !embedded && noticeBar(),
  ];
  const draw = () => patchKeepingFocus(page, content);
  if (moved) draw();
  else coverKeysThatGo(draw);
  const typing = page.querySelector(".board .keypad") ? "typing" : "";
  document.documentElement.className = embedded ? "embed" : (view.bare ?? typing);
  if (moved) scrollTo(0, scroll);
  keepAwake(view.awake?.() ?? false);
}

function markBusy() {
  page.ariaBusy = standingIn && !game?.problem ? "true" : null;
}

/** @param {string} key @param {() => View} open */
function show(key, open) {
  const { view, address } = shown;
  view.close?.();
  if (view.kept && address) kept.set(address, { open: () => view, scroll: scrollY });
  // A notice belongs to the screen that raised it, so it goes with that screen.
  if (shown.key && key !== shown.key) notify("");
  shown = { key, view: open(), address: location.href };
  if (shown.view.bare !== "overlay" && !embedded) followCalls();
}

addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || link.target || link.hasAttribute("download")) return;
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href);
});

// Any command may be refused, and the server's sentence is always the thing to show.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal || event.reason instanceof Disconnected)) return;
  event.preventDefault();
  notify(event.reason.message);
});

addEventListener("keydown", (event) => {
  if (!document.querySelector("dialog")) shown.view.onkey?.(event);
});

let wasOffline = false;
connection.addEventListener("status", () => {
  const offline = connection.status === "offline";
  if (offline !== wasOffline) announce(offline ? "Offline. Reconnecting." : "Back online.");
  wasOffline = offline;
});

updates.addEventListener("change", redraw);
updates.addEventListener("notice", (event) => notify(/** @type {CustomEvent} */ (event).detail));
document.addEventListener("visibilitychange", probeConnections);
addEventListener("identitylink", (event) =>
  offerIdentity(/** @type {CustomEvent} */ (event).detail),
);
addEventListener("popstate", route);
// A relative base would move with the address, and links would then lead to the wrong folder.
document.querySelector("base")?.setAttribute("href", ROOT.href);
paintWith(paint);
resendGuesses();
const remembered = saved.tournaments;
if (remembered?.length)
  load(import("./tournaments/cup.js")).then((cup) => cup.handOver(remembered));
route();
