"""The words that an operator keeps out of players' names. The project ships no list."""

import codecs
import re
import unicodedata
from collections.abc import Iterable

from hotcold_protocol.rules.identity.letters import look

# The accents of Latin, Greek and Cyrillic. In other scripts a mark is often a vowel, and stays.
_ACCENT = re.compile("[\u0300-\u036f]")


def _spellings(text: str) -> tuple[str, str]:
    """The text without case, width, accents, spaces or punctuation: by its letters, and by how
    they look. Neither does alone, since a letter may have a twin in only one of its cases."""
    plain = unicodedata.normalize("NFKD", text).casefold()
    # A capital I looks like a small l, so a small i must count as one too.
    return _letters(plain), _letters(look(text).casefold()).replace("i", "l")


def _letters(text: str) -> str:
    kinds = ("L", "N", "M", "So")
    kept = (letter for letter in text if unicodedata.category(letter).startswith(kinds))
    return re.sub(r"[\ufe00-\ufe0f]", "", _ACCENT.sub("", "".join(kept)))


class BlockedWords:
    def __init__(self, words: Iterable[str] = ()) -> None:
        spelt = [_spellings(word) for word in words]
        self._words = [{pair[way] for pair in spelt if pair[way]} for way in (0, 1)]
        self._lengths = {len(word) for words in self._words for word in words}

    @classmethod
    def read(cls, saved: bytes) -> "BlockedWords":
        """A file with a word or phrase on each line. One that starts with `#` is a comment."""
        wide = saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        lines = saved.decode("utf-16" if wide else "utf-8-sig").splitlines()
        return cls(line for line in lines if not line.lstrip().startswith("#"))

    def screen(self, name: str) -> str:
        """The name, or nothing if it has a blocked word. For no name, the rules make one up."""
        if not self._lengths:
            return name
        for spelt, words in zip(_spellings(name), self._words, strict=True):
            parts = (spelt[at : at + size] for size in self._lengths for at in range(len(spelt)))
            if not words.isdisjoint(parts):
                return ""
        return name
