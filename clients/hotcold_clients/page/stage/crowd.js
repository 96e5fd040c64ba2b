// Who is watching, and their reactions. Neither is in the log.

import { label } from "../match/state.js";
import { save, saved } from "../net/storage.js";
import { keepFocus, quiet } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { redraw } from "../ui/frame.js";

/** @type {Record<string, [string, string]>} */
export const REACTIONS = {
  clap: ["👏", "Clap"],
  wow: ["😮", "Wow"],
  laugh: ["😂", "Laugh"],
  ouch: ["😬", "Ouch"],
  fire: ["🔥", "On fire"],
  think: ["🤔", "Thinking"],
};
const SHOWN_MS = 2500;
const MOST_SHOWN = 12;

/** @param {Game} game @param {{ buttons?: boolean }} [options] a wall has none @returns {Part} */
export function crowd(game, { buttons = true } = {}) {
  /** @type {(Reacted & { key: number })[]} */
  let bubbles = [];
  let count = 0;
  const closing = new AbortController();

  /** @param {Event} event */
  function hear(event) {
    const { reactions = [] } = /** @type {CustomEvent<Crowd>} */ (event).detail;
    const fresh = reactions
      .filter(({ reaction }) => reaction in REACTIONS)
      .map((reacted) => ({ ...reacted, key: count++ }));
    bubbles = [...bubbles, ...fresh].slice(-MOST_SHOWN);
    setTimeout(() => {
      bubbles = bubbles.filter((bubble) => !fresh.includes(bubble));
      redraw();
    }, SHOWN_MS);
  }
  game.addEventListener("crowd", hear, closing);

  /** @param {Reacted & { key: number }} bubble */
  const float = ({ reaction, count, player, key }) =>
    h(
      "li",
      { key, style: { "--across": (key * 0.382) % 1 } },
      h("b", REACTIONS[reaction][0]),
      player
        ? h("bdi", label(/** @type {Match} */ (game.state), player))
        : count > 1 && `×${count}`,
    );

  /** @param {[string, [string, string]]} entry */
  const sender = ([reaction, [face, name]]) =>
    h(
      "button",
      {
        onclick: () => game.connection.offer({ type: "react", match: game.code, reaction }),
        onmousedown: keepFocus,
        "aria-label": name,
        "data-repeats": true,
      },
      face,
    );

  const mute = () => {
    save({ muted: !saved.muted });
    redraw();
  };

  return {
    close: () => closing.abort(),
    draw() {
      const allowed = game.room?.reactions !== false;
      // Mute is one person's choice. A wall or an overlay in the same browser is everybody's.
      const on = allowed && !(buttons && saved.muted);
      return h(
        "section.reactions",
        { "aria-label": "Reactions" },
        on && h("ul.bubbles", { "aria-hidden": true }, bubbles.map(float)),
        on &&
          buttons &&
          game.room?.you.seat !== "removed" &&
          h("div.faces", Object.entries(REACTIONS).map(sender)),
        game.watchers > 0 && h("p.note", `${game.watchers.toLocaleString("en-US")} watching`),
        allowed && buttons && quiet(saved.muted ? "Show reactions" : "Mute", mute),
      );
    },
  };
}
