"""The words that an operator keeps out of names and codes. The project ships no list.

A name is blocked by a whole word, however that is spaced out or disguised. A word inside a longer
one does not count, or any published list would block Hassan and Cassie.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from hotcold_protocol.rules.identity.codes import digest
from hotcold_protocol.rules.identity.names import LONGEST_TYPED, made_up_name
from hotcold_server.players.spelling import Letter, fold, spell, without_accents
from hotcold_server.players.word_file import read_words

SHORT_WORD = 4
"""A word of up to this many letters is easily spelt by accident."""
_SHORTEST_IN_A_CODE = 3
_MADE_UP_TRIES = 50

# Scripts that do not set words apart: Chinese and Korean, whose characters are whole syllables, and
# then Japanese kana, Thai, Lao, Burmese and Khmer. Shorter words than these turn up by accident.
_UNSPACED = re.compile(
    "[\u3400-\u9fff\uac00-\ud7a3]{2,}"
    "|[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4,}"
)
_NAME_AND_INITIAL = re.compile(r"[A-Z][a-z]+ [A-Z]\.?")
_SPACING = ("Z", "C", "Pc", "Pd", "Ps", "Pe", "Pi", "Pf")


class BlockedWords:
    def __init__(self, entries: Iterable[str] = ()) -> None:
        self._words: dict[str, tuple[bool, bool]] = {}
        """For each word: whether other letters may come before it, and whether after it."""
        for entry in entries:
            for word, before, after in _forms(entry):
                was = self._words.get(word, (False, False))
                self._words[word] = before or was[0], after or was[1]
        self._beginnings = {word[:end] for word in self._words for end in range(1, len(word) + 1)}

    def __bool__(self) -> bool:
        return bool(self._words)

    @classmethod
    def read(cls, saved: bytes) -> "BlockedWords":
        return cls(read_words(saved))

    def blocks(self, name: str) -> bool:
        return bool(self._words) and _blocks(self, name[:LONGEST_TYPED])

    def blocks_code(self, code: str) -> bool:
        """A code has no words, so a word counts anywhere in it."""
        found = self._spelt_in(spell(code)) if self._words else ()
        return any(len(word) >= _SHORTEST_IN_A_CODE for word, _, _ in found)

    def allowed(self, name: str, player: str) -> str:
        """The name, or a made-up one in its place if it is blocked."""
        return self.made_up_name(player) if self.blocks(name) else name

    def made_up_name(self, player: str) -> str:
        """The player's usual made-up name, or if that is blocked the first other that is not."""
        seeds = (f"{player}/{attempt}" if attempt else player for attempt in range(_MADE_UP_TRIES))
        free = (name for name in map(made_up_name, seeds) if not self.blocks(name))
        return next(free, None) or str(int(digest("name", player), 16))[-6:]

    def _spelt_in(self, letters: list[Letter]) -> Iterator[tuple[str, bool, bool]]:
        """Each blocked word that a run of the letters spells, with whether the run has other
        letters of the same word before it, and after it."""
        begun: set[tuple[str, bool]] = set()
        for letter in letters:
            for word, before in begun:
                if word in self._words:
                    yield word, before, not letter.begins_word
            begun = {
                (word + reading, before)
                for word, before in (*begun, ("", not letter.begins_word))
                for reading in letter.readings
                if word + reading in self._beginnings
            }


# Boards and leaderboards ask about the same names at every change.
@lru_cache(maxsize=8192)
def _blocks(blocked: BlockedWords, name: str) -> bool:
    # "Ana L." is how a class tells its Anas apart, and no disguise.
    if _NAME_AND_INITIAL.fullmatch(name) and len(name.rstrip(".")) - 1 <= SHORT_WORD:
        name = name.split()[0]
    for word, before, after in blocked._spelt_in(spell(name)):
        may_before, may_after = blocked._words[word]
        if (may_before or not before) and (may_after or not after):
            return True
    return False


def _forms(entry: str) -> Iterator[tuple[str, bool, bool]]:
    """The words that an entry blocks, each with whether letters may come before it and after it.

    Spaces, dots and dashes are dropped. Other signs stay, so `s&m` is not `sm`, nor `a$$` `a`.
    """
    word = "".join(
        one
        for one in fold(entry)
        if one not in ".'\"`" and not unicodedata.category(one).startswith(_SPACING)
    )
    before = after = bool(_UNSPACED.fullmatch(word))
    # In a shorter word, a star is more likely to hide a letter than to stand for any.
    if (starred := re.fullmatch(r"(\*?)(\w+)(\*?)", word)) and len(starred[2]) >= SHORT_WORD:
        word, before, after = starred[2], before or bool(starred[1]), after or bool(starred[3])
    if len(word) > 1 or not word.isascii():
        yield word, before, after
    # A shorter word without its accents is usually another word, as in Vietnamese.
    if len(word) >= SHORT_WORD:
        yield without_accents(word), before, after
