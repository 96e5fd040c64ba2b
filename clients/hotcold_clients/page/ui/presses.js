// One press is one act. The page answers so fast that a held key, or the second half of a double
// tap, would otherwise land on whatever the first press brought up.

const DOUBLE_TAP_MS = 400;
/** Keys that have gone are covered until the taps pause for this long, but not for ever. */
const TYPING_PAUSE_MS = 900;
const LONGEST_TYPING_MS = 3000;

/** Lies over the spot that was just pressed, and takes a second tap there. */
const cover = Object.assign(document.createElement("div"), { className: "press-cover" });
// A press on the cover leaves the focus where it is.
cover.onmousedown = (event) => event.preventDefault();
let timer = 0;

/** An open dialog lies over all else, so the cover must be inside it. */
export function keepCoverOnTop() {
  if (timer) ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(cover);
}

/** @param {MouseEvent} event */
function coverPress({ target, detail, clientX, clientY }) {
  const control = target instanceof Element && target.closest("button, a, summary");
  // A click that a key made has no detail.
  if (!control || !detail || control.hasAttribute("data-repeats")) return;
  Object.assign(cover.style, { left: `${clientX}px`, top: `${clientY}px` });
  clearTimeout(timer);
  timer = setTimeout(() => {
    timer = 0;
    cover.remove();
  }, DOUBLE_TAP_MS);
  keepCoverOnTop();
}

/**
 * A rival's find can take the board away in mid-number. Whatever then comes up where its keys were
 * is covered until the player has stopped typing.
 * @param {() => void} draw
 */
export function coverKeysThatGo(draw) {
  const keys = () => document.querySelector(".board .keypad, .board .guess > .primary");
  const spot = keys()?.getBoundingClientRect();
  draw();
  if (!spot || document.getElementById("guess")) return;
  const shield = Object.assign(document.createElement("div"), { className: "keys-cover" });
  for (const side of /** @type {const} */ (["left", "top", "width", "height"])) {
    shield.style[side] = `${spot[side]}px`;
  }
  const lift = () => shield.remove();
  let pause = setTimeout(lift, TYPING_PAUSE_MS);
  setTimeout(lift, LONGEST_TYPING_MS);
  shield.onpointerdown = () => {
    clearTimeout(pause);
    pause = setTimeout(lift, TYPING_PAUSE_MS);
  };
  document.body.append(shield);
}

/** @param {KeyboardEvent} event */
function dropRepeat(event) {
  if (event.key !== "Enter" || !event.repeat) return;
  if (document.activeElement?.hasAttribute("data-repeats")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", coverPress, true);
addEventListener("keydown", dropRepeat, true);
