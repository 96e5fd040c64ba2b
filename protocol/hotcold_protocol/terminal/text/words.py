"""Names, numbers and clues in words. A clue says only what its event holds."""

from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.analysis.wording import listed as listed
from hotcold_protocol.rules.game.clues import BEYOND, bands
from hotcold_protocol.rules.game.ranges import count
from hotcold_protocol.rules.state import Hunt, Match
from hotcold_protocol.wire.events import Clue
from hotcold_protocol.wire.vocabulary import Direction, Ranges, Settings, Temperature, Trend

DIRECTIONS: dict[Direction, str] = {
    "too_low": "too low",
    "too_high": "too high",
    "correct": "correct",
}
TRENDS: dict[Trend, str] = {
    "warmer": "warmer than before",
    "colder": "colder than before",
    "same": "as far as before",
}
_ADVICE: dict[Direction | None, str] = {"too_low": ", go higher", "too_high": ", go lower"}
_MOST_RANGES = 4


def name(state: Match, player: str) -> str:
    """Safe to print, and unlike any other in the match."""
    return state.label(player)


def mark(state: Match, player: str, me: str | None) -> str:
    """What follows a name, if the player is the reader or is no person."""
    seat = state.seats.get(player)
    if seat and (seat.ghost or seat.bot):
        return " (ghost)" if seat.ghost else " (bot)"
    return " (you)" if player == me else ""


def who(state: Match, player: str, me: str | None = None) -> str:
    return name(state, player) + mark(state, player, me)


def span(low: int, high: int) -> str:
    if low == high:
        return f"{low:,}"
    return f"{low:,} to {high:,}" if low < 0 else f"{low:,}–{high:,}"


def clock(milliseconds: float) -> str:
    """Rounded up, so that 0:00 shows only when the time is gone."""
    minutes, seconds = divmod(max(0, int(-(-milliseconds // 1000))), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def possible_for(settings: Settings, hunt: Hunt) -> str:
    """What is still possible, and what that leaves out. A number in it may not fit the heat."""
    said, mode = still_possible(hunt.possible), settings.rules
    if settings.assist or not (mode.temperature and hunt.clues) or hunt.status == "found":
        return said
    return f"{said}, {'by direction alone' if mode.direction else 'before the heat is read'}"


def still_possible(possible: Ranges) -> str:
    spans = [span(*part) for part in possible[:_MOST_RANGES]]
    more = ", …" if len(possible) > _MOST_RANGES else ""
    return f"Still possible: {', '.join(spans)}{more} · {counted(count(possible), 'number')} left"


def distance(settings: Settings, temperature: Temperature) -> str:
    """How far off a guess of this temperature is."""
    near = 1
    for band, far in bands(settings):
        if band == temperature:
            return f"{near:,} or more away" if far == BEYOND else f"{span(near, far)} away"
        near = far + 1
    return ""


def verdict(clue: Clue) -> str:
    """The first thing to say of a guess: "50 is too high, go lower"."""
    if clue.status == "found":
        return "Found it" if clue.value is None else f"{clue.value:,} is correct"
    if clue.value is None:
        return f"Guess {clue.guesses:,} missed"
    if clue.direction is None:
        return f"{clue.value:,} is not it"
    return f"{clue.value:,} is {DIRECTIONS[clue.direction]}{_ADVICE.get(clue.direction, '')}"


def clue_text(settings: Settings, clue: Clue) -> str:
    """A whole clue, as sentences."""
    if clue.status == "found":
        return f"{verdict(clue)}!"
    heat = [TRENDS[clue.trend]] if clue.trend else []
    if clue.temperature:
        heat.insert(0, f"It is {clue.temperature} ({distance(settings, clue.temperature)})")
    return f"{verdict(clue)}." + (f" {', '.join(heat)}." if heat else "")
