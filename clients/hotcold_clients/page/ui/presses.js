// One press is one act. The page answers so fast that a held key, or the second half of a double
// tap, would otherwise land on whatever the first press brought up.

const DOUBLE_TAP_MS = 400;

/** Lies over the spot that was just pressed, and takes a second tap there. */
const cover = Object.assign(document.createElement("div"), { className: "press-cover" });
// The focus stays where it is, and a phone's keyboard with it.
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

/** @param {KeyboardEvent} event */
function dropRepeat(event) {
  if (event.key !== "Enter" || !event.repeat) return;
  if (document.activeElement?.hasAttribute("data-repeats")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", coverPress, true);
addEventListener("keydown", dropRepeat, true);
