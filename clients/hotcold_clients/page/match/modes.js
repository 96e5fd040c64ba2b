// What the page says about a mode before any event has said it. A test holds this to the rules.

/** Coldest first, as a meter fills. @type {Temperature[]} */
const RELATIVE = ["freezing", "cold", "cool", "warm", "hot", "boiling"];
const FIXED = RELATIVE.filter((band) => band !== "cool");

/** A mode with a `high` is always played from 1 to that.
 * @type {Record<Mode, { name: string, about: string, bands: Temperature[], high?: number,
 *   attempts?: number, assist?: boolean }>} */
export const MODES = {
  casual: {
    name: "Casual",
    about: "A small range, with help: the number line shows just what fits your clues.",
    bands: FIXED,
    high: 50,
    attempts: 10,
    assist: true,
  },
  classic: {
    name: "Classic",
    about: "Each miss tells you higher or lower, and how hot you are.",
    bands: FIXED,
    high: 100,
    attempts: 10,
  },
  expert: {
    name: "Expert",
    about: "Fewer attempts, and half as many points again.",
    bands: FIXED,
    high: 100,
    attempts: 7,
  },
  hilo: { name: "Hi-Lo", about: "Each miss tells you higher or lower, and no more.", bands: [] },
  warmcold: {
    name: "Warm-cold",
    about: "No directions: only how hot you are, and whether you got warmer.",
    bands: RELATIVE,
  },
  both: {
    name: "Both",
    about: "Higher or lower, how hot you are, and whether you got warmer.",
    bands: RELATIVE,
  },
  reverse: {
    name: "Reverse",
    about: "You think of a number, and the computer guesses.",
    bands: [],
  },
};

/** The most guesses that halving this range can need. @param {Board} board */
export const halvings = ({ low, high }) => (high - low + 1).toString(2).length;

/** @param {Board & { challenge: boolean }} settings */
export const attempts = (settings) =>
  settings.challenge ? halvings(settings) : MODES[settings.mode].attempts;
