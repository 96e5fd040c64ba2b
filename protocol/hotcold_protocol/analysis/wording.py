"""Small pieces of English that the reports share."""

import re
from collections.abc import Callable

from hotcold_protocol.wire.vocabulary import Mode


def counted(number: int, noun: str) -> str:
    """A number with its noun: 1 guess, 1,000 guesses."""
    ending = "" if number == 1 else "es" if noun.endswith(("s", "ch")) else "s"
    return f"{number:,} {noun}{ending}"


def game_name(mode: Mode, low: int, high: int) -> str:
    """A mode with its range. A dash beside a minus sign would not be read."""
    return f"{mode} {low:,}{' to ' if low < 0 else '–'}{high:,}"


def mention(player: str) -> str:
    """How a sentence that is made for all viewers names a player. Each client puts in the name."""
    return f"{{{player}}}"


def named(sentence: str, name_of: Callable[[str], str]) -> str:
    """The sentence with a name for each mention."""
    return re.sub(r"\{([\w-]+)\}", lambda found: name_of(found[1]), sentence)


def seconds(milliseconds: int) -> str:
    """To a tenth, or as finely as it takes to show a close finish."""
    places = 1 if milliseconds >= 100 else 2 if milliseconds >= 10 else 3
    return f"{milliseconds / 1000:,.{places}f} s"
