// A page of the log: each event as this viewer was sent it, beside what it changed in the state.

import { changesOf } from "../match/changes.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";

const PAGE = 20;

/** @param {(seq: number) => void} pick
 * @returns {(events: MatchEvent[], picked: number) => Child} */
export function eventList(pick) {
  /** @type {{ page: MatchEvent[], changes: ReturnType<typeof changesOf> }} */
  let drawn = { page: [], changes: [] };
  let scrolledTo = 0;

  return (events, picked) => {
    const first = picked - ((picked - 1) % PAGE);
    const page = events.slice(first - 1, first - 1 + PAGE);
    const last = first + page.length - 1;
    if (page.length !== drawn.page.length || page.some((event, at) => event !== drawn.page[at])) {
      drawn = { page, changes: changesOf(events, first, last) };
    }
    if (scrolledTo !== picked) queueMicrotask(scrollToPicked);
    scrolledTo = picked;
    const rows = page.map((event, at) =>
      h(
        "li",
        { key: event.seq, "aria-current": event.seq === picked, "data-later": event.seq > picked },
        button(h("code", `${event.seq} ${event.type}`), () => pick(event.seq)),
        h("pre", spaced(event)),
        changeList(drawn.changes[at]),
      ),
    );
    return h(
      "section.log",
      { "aria-label": "Events" },
      h("p.note.sides", h("span", "As you are sent it"), h("span", "What it changed")),
      h("ol", rows),
      events.length > PAGE &&
        h(
          "div.between",
          button("Earlier", () => pick(first - 1), { disabled: first === 1, "data-repeats": true }),
          h("p.note", `${first}–${last} of ${events.length}`),
          button("Later", () => pick(last + 1), {
            disabled: last === events.length,
            "data-repeats": true,
          }),
        ),
    );
  };
}

/** JSON on one line, with spaces at which it can wrap. @param {MatchEvent} event */
const spaced = (event) =>
  JSON.stringify(event, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ", ");

/** @param {import("../match/changes.js").Change[]} changes */
function changeList(changes) {
  if (changes.length === 0) return h("p.note", "Nothing that this page keeps");
  const lines = changes.map(({ path, before, after }) =>
    h(
      "li",
      h(
        "code",
        path,
        " ",
        before && h("del", before),
        before && after && " → ",
        after && h("ins", after),
      ),
    ),
  );
  return h("ul", lines);
}

/** Moves only the list. `scrollIntoView` would also move the stage off a phone's screen. */
function scrollToPicked() {
  /** @type {HTMLElement | null} */
  const row = document.querySelector(".log [aria-current='true']");
  const list = row?.parentElement;
  if (!row || !list) return;
  // Beside the stage, the list takes the height that is left in the window.
  list.style.setProperty("--above", `${list.getBoundingClientRect().top + scrollY}px`);
  const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop);
}
