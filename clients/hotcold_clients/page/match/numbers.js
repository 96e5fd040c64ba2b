// Whole numbers as people type and paste them, by the same steps as the terminal client's reader.

const DIGIT = /\p{Nd}/u;
const WHOLE = /^([+-]?) ?(\d+|[1-9]\d{0,2}([,_' ])\d{3}(?:\3\d{3})*|[1-9]\d?(?:,\d{2})+,\d{3})$/;
const FRACTION = /^[+-]? ?[\d, ]*[.,][\d.]*$/;

/** Not NFKC, which would read 4² as 42. @param {string} letter */
function ascii(letter) {
  const point = letter.codePointAt(0) ?? 0;
  if (DIGIT.test(letter)) {
    // Unicode keeps every script's digits in runs from zero to nine.
    let value = 0;
    while (DIGIT.test(String.fromCodePoint(point - value - 1))) value++;
    return String(value % 10);
  }
  if (/\p{Cf}/u.test(letter)) return "";
  if (point >= 0xff01 && point <= 0xff5e) return String.fromCodePoint(point - 0xfee0);
  return letter.replace(/[\u2010-\u2013\u2212]/, "-").replace("’", "'");
}

/** The number that was typed, or else a hint for the player.
 * @param {string} typed @returns {number | string} */
export function readNumber(typed) {
  const text = [...typed]
    .map(ascii)
    .join("")
    .replace(/\p{White_Space}+/gu, " ")
    .trim();
  const whole = WHOLE.exec(text);
  if (!whole) {
    return FRACTION.test(text)
      ? "Whole numbers only, such as 42 or 1000."
      : "Type one whole number in digits, such as 42.";
  }
  const value = Number(whole[1] + whole[2].replace(/\D/g, "")) + 0;
  return Number.isSafeInteger(value) ? value : "That number is far too large for any range.";
}
