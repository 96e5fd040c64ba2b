// Written by `python -m hotcold_protocol.reference docs`. Do not edit.

/** The modes on offer. @type {Record<Mode, ModeRow>} */
export const MODES = {
  "casual": {"title":"Casual","about":"A small range, with help: the number line shows just what fits your clues.","rules":{"high":50,"attempts":10,"direction":true,"temperature":"fixed","score_percent":100,"assist":true}},
  "classic": {"title":"Classic","about":"Each miss tells you higher or lower, and how hot you are.","rules":{"high":100,"attempts":10,"direction":true,"temperature":"fixed","score_percent":100}},
  "expert": {"title":"Expert","about":"Fewer attempts, and half as many points again.","rules":{"high":100,"attempts":7,"direction":true,"temperature":"fixed","score_percent":150}},
  "hilo": {"title":"Hi-Lo","about":"Each miss tells you higher or lower, and no more.","rules":{"high":100,"direction":true,"counts_out_of_range":true}},
  "warmcold": {"title":"Warm-cold","about":"No directions: only how hot you are, and whether you got warmer.","rules":{"high":100,"temperature":"relative","trend":true}},
  "both": {"title":"Both","about":"Higher or lower, how hot you are, and whether you got warmer.","rules":{"high":100,"direction":true,"temperature":"relative","trend":true}},
  "reverse": {"title":"Reverse","about":"You think of a number, and the computer guesses.","rules":{"high":100,"reverse":true}},
};

/** For matches that stored no rules. @type {Record<Mode, ModeRules>} */
export const FORMAT_1_RULES = {
  "casual": {"high":50,"attempts":10,"direction":true,"temperature":"fixed","score_percent":100,"assist":true},
  "classic": {"high":100,"attempts":10,"direction":true,"temperature":"fixed","score_percent":100},
  "expert": {"high":100,"attempts":7,"direction":true,"temperature":"fixed","score_percent":150},
  "hilo": {"high":100,"direction":true,"counts_out_of_range":true},
  "warmcold": {"high":100,"temperature":"relative","trend":true},
  "both": {"high":100,"direction":true,"temperature":"relative","trend":true},
  "reverse": {"high":100,"reverse":true},
};

/** Coldest first, as a meter fills. @type {Record<string, Temperature[]>} */
export const SCALES = {
  "fixed": ["freezing","cold","warm","hot","boiling"],
  "relative": ["freezing","cold","cool","warm","hot","boiling"],
};

/** What each field may hold. @type {Record<string, string[]>} */
export const WORDS = {
  "mode": ["casual","classic","expert","hilo","warmcold","both","reverse"],
  "format": ["duel","sprint"],
  "rivals_see": ["progress","heat","everything"],
  "spectators_see": ["progress","heat","everything"],
  "kind": ["quick","daily","ghost_offer","ghost_race"],
  "status": ["playing","found","out"],
  "direction": ["too_low","too_high","correct"],
  "temperature": ["boiling","hot","warm","cool","cold","freezing"],
  "trend": ["warmer","colder","same"],
  "outcome": ["found","no_number_fits","unfinished"],
  "reason": ["completed","abandoned"],
  "reaction": ["clap","wow","laugh","ouch","fire","think"],
};
