"""Small pieces of English that the reports share."""

import re
from collections.abc import Callable, Sequence

from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.vocabulary import Mode

_MOST_NAMED = 3


def counted(number: int, noun: str) -> str:
    """A number with its noun: 1 guess, 1,000 guesses."""
    ending = "" if number == 1 else "es" if noun.endswith(("s", "ch")) else "s"
    return f"{number:,} {noun}{ending}"


def game_name(mode: Mode, low: int, high: int) -> str:
    """A mode with its range. A negative range has "to", since a dash would look like a minus."""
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


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def mentions(players: Sequence[str]) -> str:
    """A few players by name, and more by their count."""
    few = len(players) <= _MOST_NAMED
    return listed([mention(player) for player in players]) if few else f"{len(players)} players"


def has_true_times(state: Match, player: str) -> bool:
    """Whether a sentence may quote this player's times. A ghost hurries once its rival has
    finished, and an older log holds only its hurried times."""
    return not (state.seats[player].ghost and state.old.network_counts)
