"""How text looks: which characters show nothing, and which look like each other."""

import re
import unicodedata
from functools import lru_cache

MOST_MARKS = 4
"""Accents and vowel signs on one letter. No language needs more, and a pile hides nearby text."""

# Letters and symbols by their category, but drawn as a gap: Hangul fillers, the empty Braille
# cell, the object placeholder, Egyptian blanks and the null notehead.
_GAP = re.compile("[\u115f\u1160\u2800\u3164\uffa0\ufffc\U00013441\U00013442\U0001d159]")
# Unicode's default ignorable code points, which `unicodedata` does not list, and a few more that
# have no picture.
_INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ufe00-\ufe0f\ufeff\ufff0-\ufffb\U00016fe4\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]"
)
# The invisible characters that change the shape of their neighbours, where they do that.
_SHAPING = (
    "(?<=\U0001f3f4)[\U000e0030-\U000e007a]{2,7}\U000e007f"  # A region's flag, such as Scotland's.
    "|(?<=[#*0-9])\ufe0f(?=\u20e3)"  # A keycap.
    # After a letter or an emoji beyond ASCII: a variation selector, then joiners.
    f"|(?<=[^\x00-\x7f])(?<!{_INVISIBLE.pattern})"
    "(?:[\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef][\u180e\u200c\u200d]?|[\u200c\u200d]{1,2})"
)
_SHAPING_OR_INVISIBLE = re.compile(f"({_SHAPING})|{_INVISIBLE.pattern}")

# What passes for each Latin letter: from the Latin, Greek, Cyrillic, Armenian, Cherokee and Lisu
# letters in Unicode's table of confusables.
# fmt: off
_TWINS = {
    "A": "ΑАᎪꓮ", "B": "ꞴΒВᏴꓐ", "C": "СᏟꓚ", "D": "Ꭰꓓ", "E": "ΕЕᎬꓰ", "F": "ꞘϜꓝ", "G": "ԌᏀᏳꓖ",
    "H": "ΗНᎻꓧ", "J": "ꞲͿЈᎫꓙ", "K": "ΚКᏦꓗ", "L": "Ꮮꓡ", "M": "ΜϺМᎷꓟ", "N": "Νꓠ", "O": "0ΟОՕꓳ",
    "P": "ΡРᏢꓑ", "R": "ƦᎡᏒꓣ", "S": "ЅՏᏕᏚꓢ", "T": "ΤТᎢꓔ", "U": "Սꓴ", "V": "ѴᏙꓦ", "W": "ԜᎳᏔꓪ",
    "X": "ꞳΧХꓫ", "Y": "ΥУҮᎩᎽꓬ", "Z": "ΖᏃꓜ", "a": "ɑαа", "b": "ƄЬᏏ", "c": "ᴄсꮯ", "d": "ԁᏧꓒ",
    "e": "ꬲеҽ", "f": "ꬵꞙẝք", "g": "ɡᶃƍց", "h": "һհᏂ", "i": "ıɪɩιіꙇӏꭵᎥ", "j": "ϳј",
    "l": "I1|ƖǀΙІӀꓲ", "n": "ոռ", "o": "ᴏᴑꬽοσоօ", "p": "ρр", "q": "ԛգզ", "r": "ꭇꭈᴦгꮁ", "s": "ꜱƽѕꮪ",
    "u": "ꞟᴜꭎꭒʋυս", "v": "ᴠνѵꮩ", "w": "ɯᴡѡԝաꮃ", "x": "х", "y": "ɣᶌʏỿꭚγуү", "z": "ᴢꮓ",
    "'": "`‘’ʼ′", "-": "‐‒–−",
}
# fmt: on
_AS_LATIN = {ord(twin): latin for latin, twins in _TWINS.items() for twin in twins}


def legible(text: str) -> str:
    """The text without what is invisible and has no job, and without piles of marks. It is empty
    if nothing would show. Check the length first: putting marks in order takes quadratic time."""
    text = unicodedata.normalize("NFD", _GAP.sub(" ", text))
    kept: list[str] = []
    marks: set[str] = set()
    begun = False
    for letter in _SHAPING_OR_INVISIBLE.sub(r"\1", text):
        category, invisible = unicodedata.category(letter), _INVISIBLE.match(letter)
        if category in ("Mn", "Me") and not invisible:
            # A mark at the start would land on whatever is printed before the text.
            if not begun or letter in marks or len(marks) == MOST_MARKS:
                continue
            marks.add(letter)
        elif not invisible and category != "Cf":
            marks.clear()
            begun = begun or not letter.isspace()
        kept.append(letter)
    # Again, since a joiner may have lost the mark that it followed.
    text = _SHAPING_OR_INVISIBLE.sub(r"\1", "".join(kept))
    return unicodedata.normalize("NFC", " ".join(text.split())) if begun else ""


@lru_cache(maxsize=4096)
def look(text: str) -> str:
    """The same for any two texts that a reader would take for each other."""
    return " ".join(unicodedata.normalize("NFKD", visible(text)).translate(_AS_LATIN).split())


def caseless_look(text: str) -> str:
    """The same, whatever the case. A capital I counts as an i here, so that Ian is not Lan."""
    return look(text.replace("I", "i")).casefold()


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def twins(letter: str) -> str:
    """The letters that look like this one, itself among them. Empty if none does."""
    latin = letter.translate(_AS_LATIN)
    return latin + _TWINS[latin] if latin in _TWINS else ""
