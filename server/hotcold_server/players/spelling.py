"""What a name may be spelling: where its words begin and end, and how each letter can be read."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from hotcold_protocol.rules.identity.letters import twins, visible

# The accents of Latin, Greek and Cyrillic, and the optional vowel points of Hebrew and Arabic. In
# other scripts a mark makes a different letter, so it stays.
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u0652]")
_STANDS_FOR = {"1": "i", "3": "e", "4": "a", "5": "s", "7": "t", "@": "a", "$": "s", "!": "i"}
_STANDS_FOR |= {"+": "t", "*": "aeiou"}


class Letter(NamedTuple):
    """One character with its marks. A reading of "" means that it may be passed over."""

    readings: frozenset[str]
    begins_word: bool


def fold(text: str) -> str:
    """The text without case, width or invisible characters."""
    return _composed(text).casefold()


def without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))


def spell(name: str) -> list[Letter]:
    """The name's letters, spaces and signs, in order."""
    letters, before = [], " "
    for word in _composed(name).split():
        # A digit can stand for a letter, but a number is only a number.
        number = len(word) > 1 and word.isdigit()
        for character, run in groupby(_characters(word + " ")):
            times = len(list(run))
            for time in range(times):
                begins = _begins_word(before, character)
                readings = frozenset([character]) if number else _readings(character)
                if begins and character == "I":
                    # It looks like a small l, but nobody reads "Ian" as "lan".
                    readings -= {"l"}
                if not character[0].isalnum() or (time and times > 2):
                    readings |= {""}
                letters.append(Letter(readings, begins))
                before = character
    return letters


def _composed(text: str) -> str:
    return unicodedata.normalize("NFKC", visible(text))


def _characters(text: str) -> list[str]:
    """Each character with the marks on it, so that no word can end in the middle of a letter."""
    characters: list[str] = []
    for point in text:
        if characters and unicodedata.category(point).startswith("M"):
            characters[-1] += point
        else:
            characters.append(point)
    return characters


def _begins_word(before: str, character: str) -> bool:
    """Words are divided by anything but a letter, by a capital as in BigWord, and by script."""
    if not (before[0].isalpha() and character[0].isalpha()):
        return not (before.isdigit() and character.isdigit())
    cased = [one.lower() != one.upper() for one in (before, character)]
    return (before.islower() and character.isupper()) or cased[0] != cased[1]


@lru_cache(maxsize=4096)
def _readings(character: str) -> frozenset[str]:
    bare = without_accents(character)
    # Cyrillic к is written as k, though only their capitals look the same.
    foreign = [twin for twin in twins(bare.swapcase()) if not twin.isascii()]
    alike = [character, bare, *twins(bare), *foreign, *_STANDS_FOR.get(bare, "")]
    return frozenset(map(str.casefold, alike))
