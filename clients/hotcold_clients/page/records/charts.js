import { number } from "../match/words.js";
import { h } from "../ui/dom.js";

const MISSED = "Not found";
const FEWEST_COLUMNS = 5;
/** Beyond this many columns, neighbouring counts share one. */
const MOST_COLUMNS = 12;

/** @param {number} share */
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {Pairs} spread guesses, and how many times
 * @property {number} [missed]
 */

/**
 * How many guesses it took. A second series is drawn in outline, and both are then in per cent.
 * @param {string} caption @param {Series} main @param {Series} [other]
 */
export function histogram(caption, main, other) {
  const all = other ? [main, other] : [main];
  const most = Math.max(
    FEWEST_COLUMNS,
    ...all.flatMap(({ spread }) => spread.map(([count]) => count)),
  );
  const width = Math.ceil(most / MOST_COLUMNS);
  const buckets = Array.from({ length: Math.ceil(most / width) }, (_, index) => {
    const [from, to] = [index * width + 1, (index + 1) * width];
    const within = (/** @type {Series} */ { spread }) =>
      spread.reduce((sum, [count, times]) => sum + (count >= from && count <= to ? times : 0), 0);
    return { label: width > 1 ? `${from}–${to}` : String(from), counts: all.map(within) };
  });
  if (main.missed) buckets.push({ label: MISSED, counts: all.map(({ missed }) => missed ?? 0) });
  const totals = all.map((_, at) => buckets.reduce((sum, { counts }) => sum + counts[at], 0) || 1);
  const tallest = Math.max(
    ...buckets.flatMap(({ counts }) => counts.map((n, at) => n / totals[at])),
  );
  const columns = buckets.map(({ label, counts }) => {
    const shares = counts.map((count, at) => count / totals[at]);
    const texts = other ? shares.map(percent) : counts.map(number);
    const sized = (/** @type {number} */ share) => ({
      style: { "--size": share / (tallest || 1) },
    });
    const bars = [
      shares.map((share) => h("i", sized(share))),
      h(
        "p",
        sized(Math.max(...shares)),
        texts.map((text, at) => h("span", counts[at] > 0 && text)),
      ),
    ];
    const words = all.map(({ name }, at) => `${name} ${texts[at]}`).join(", ");
    return h(
      "li",
      { "data-missed": label === MISSED },
      h("div.bars", { "aria-hidden": true }, bars),
      h("span", label),
      h("span.unseen", `: ${words}`),
    );
  });
  return h(
    "figure.histogram",
    h("figcaption", caption),
    other &&
      h(
        "p.legend",
        { "aria-hidden": true },
        all.map(({ name }) => h("span", h("i"), name)),
      ),
    h("ol", columns),
  );
}

/**
 * How many numbers still fitted after each guess. The scale is logarithmic, so that halving is a
 * straight line.
 * @param {Review} review @param {PlayerReview} player @param {string[]} heats one for each guess
 */
export function narrowing(review, player, heats) {
  const [width, height, margin] = [360, 190, 26];
  const steps = Math.max(...review.players.map(({ guesses }) => guesses.length));
  const counts = (/** @type {PlayerReview} */ { guesses }) => [
    review.size,
    ...guesses.map(({ after }) => after),
  ];
  const x = (/** @type {number} */ step) => margin + (step / steps) * (width - 2 * margin);
  const y = (/** @type {number} */ count) =>
    height -
    margin -
    6 -
    (Math.log(count || 1) / Math.log(review.size)) * (height - 2 * margin - 6);
  const points = (/** @type {PlayerReview} */ whose) =>
    counts(whose)
      .map((count, step) => `${x(step)},${y(count)}`)
      .join(" ");
  const labelEvery = Math.ceil(steps / (review.size > 1000 ? 4 : 10));
  const short = new Intl.NumberFormat("en-US", { notation: "compact" }).format;
  const marks = counts(player).map((count, step) => [
    h("circle", {
      cx: x(step),
      cy: y(count),
      r: steps > 20 ? 3 : 6,
      "data-heat": heats[step - 1] ?? "plain",
    }),
    step % labelEvery === 0 && [
      h("text.count", { x: x(step) + 4, y: y(count) - 11 }, short(count)),
      h("text", { x: x(step), y: height - 4 }, step || "start"),
    ],
  ]);
  const words = `Numbers that still fitted: ${counts(player).map(number).join(", then ")}`;
  return h(
    "figure.narrowing",
    h("figcaption", "Numbers that still fitted, after each guess"),
    h(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": words },
      review.players.map(
        (other) => other !== player && h("polyline.other", { points: points(other) }),
      ),
      h("polyline", { points: points(player) }),
      marks,
    ),
    review.players.length > 1 && h("p.note", "The faint lines are the other players."),
  );
}

/** One game has few guesses, so in a long run the line is the mean of this many. */
const SMOOTHED_OVER = 5;

/**
 * Accuracy from one game to the next, oldest first.
 * @param {string} caption @param {{ label: string, accuracy: number, about?: string }[]} points
 */
export function accuracyChart(caption, points) {
  const [left, right, top, bottom] = [48, 344, 20, 150];
  const last = points.length - 1;
  const x = (/** @type {number} */ at) => left + (last ? at / last : 0.5) * (right - left);
  const y = (/** @type {number} */ accuracy) => bottom - (accuracy / 100) * (bottom - top);
  const span = points.length > 2 * SMOOTHED_OVER ? SMOOTHED_OVER : 1;
  const line = points.map((_, at) => {
    const recent = points.slice(Math.max(at + 1 - span, 0), at + 1);
    return `${x(at)},${y(recent.reduce((sum, one) => sum + one.accuracy, 0) / recent.length)}`;
  });
  const latest = points.slice(-10).map(({ accuracy }) => `${accuracy}%`);
  return h(
    "figure.narrowing",
    h("figcaption", caption),
    h(
      "svg",
      { viewBox: "0 0 360 176", role: "img", "aria-label": `Lately ${latest.join(", then ")}` },
      [0, 50, 100].map((level) => [
        h("line", { x1: left - 8, x2: right + 8, y1: y(level), y2: y(level) }),
        h("text", { x: 18, y: y(level) + 4 }, `${level}%`),
      ]),
      h("polyline", { points: line.join(" ") }),
      points.map(({ label, accuracy, about }, at) =>
        h(
          "circle.dot",
          { cx: x(at), cy: y(accuracy), r: span > 1 ? 2.5 : 4 },
          h("title", [label, about, `${accuracy}%`].filter(Boolean).join(" · ")),
        ),
      ),
      h("text.count", { x: x(last), y: y(points[last].accuracy) - 9 }, latest.at(-1)),
      [...new Set([0, last])].map((at) => h("text", { x: x(at), y: 172 }, points[at].label)),
    ),
    span > 1 && h("p.note", `The line is the average of the last ${span}.`),
  );
}
