"""The modes, as one table, and the settings that follow from a `create`."""

from typing import Literal, NamedTuple

from hotcold_protocol.wire.commands import Create
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import Mode, Settings

FARTHEST = 10**12
MOST_SEATS = 100
MOST_ROUNDS = 25
MOST_GUESSES = 1000
LONGEST_COUNTDOWN = 600
LONGEST_ROUND = 24 * 60 * 60


class ModeRules(NamedTuple):
    high: int = 100
    attempts: int | None = None
    direction: bool = True
    temperature: Literal["fixed", "relative"] | None = None
    trend: bool = False
    score_percent: int | None = None
    assist: bool = False
    counts_out_of_range: bool = False

    @property
    def fixed_range(self) -> bool:
        return self.score_percent is not None


MODES: dict[Mode, ModeRules] = {
    "casual": ModeRules(high=50, attempts=10, temperature="fixed", score_percent=100, assist=True),
    "classic": ModeRules(attempts=10, temperature="fixed", score_percent=100),
    "expert": ModeRules(attempts=7, temperature="fixed", score_percent=150),
    "hilo": ModeRules(counts_out_of_range=True),
    "warmcold": ModeRules(direction=False, temperature="relative", trend=True),
    "both": ModeRules(temperature="relative", trend=True),
    "reverse": ModeRules(),
}


def halvings(size: int) -> int:
    """The most guesses that halving needs among this many numbers: ⌈log2(size + 1)⌉."""
    return size.bit_length()


def attempts(settings: Settings) -> int | None:
    """Wrong guesses that put a player out; None where only `MOST_GUESSES` does."""
    return halvings(settings.size) if settings.challenge else MODES[settings.mode].attempts


def counts(settings: Settings, value: int) -> bool:
    """Whether this number can be a guess: it is in range, or the mode counts those outside."""
    return settings.low <= value <= settings.high or MODES[settings.mode].counts_out_of_range


def score(settings: Settings, guesses: int) -> int | None:
    """Points for finding the number on this guess; None in a mode without scores."""
    mode = MODES[settings.mode]
    if mode.score_percent is None or mode.attempts is None:
        return None
    attempts_left = mode.attempts - (guesses - 1)
    return (attempts_left * 100 + max(0, 100 - 10 * guesses)) * mode.score_percent // 100


def resolve_settings(asked: Create) -> Settings:
    """The settings with their defaults filled in, or a `bad_settings` refusal."""
    mode = MODES[asked.mode]
    alone = asked.seats == 1
    countdown, clock = (0, 0) if alone else (3, 120)
    settings = Settings(
        mode=asked.mode,
        low=1 if asked.low is None else asked.low,
        high=mode.high if asked.high is None else asked.high,
        challenge=asked.challenge,
        assist=mode.assist if asked.assist is None else asked.assist,
        seats=asked.seats,
        rounds=asked.rounds,
        format=asked.format,
        rivals_see=asked.rivals_see,
        spectators_see=asked.spectators_see or ("everything" if alone else asked.rivals_see),
        public=asked.public,
        countdown_seconds=countdown if asked.countdown_seconds is None else asked.countdown_seconds,
        round_seconds=clock if asked.round_seconds is None else asked.round_seconds,
        invite_only=asked.invite_only,
        made_up_names=asked.made_up_names,
        late_join=asked.late_join,
        manual_start=asked.manual_start,
    )
    if fault := settings_fault(settings):
        raise Refusal("bad_settings", fault)
    return settings


def settings_fault(settings: Settings) -> str | None:
    """Why no match can be played with these settings, if there is a reason."""
    name, mode = settings.mode, MODES[settings.mode]
    for field, value, least, most in (
        ("low", settings.low, -FARTHEST, FARTHEST),
        ("high", settings.high, -FARTHEST, FARTHEST),
        ("seats", settings.seats, 1, MOST_SEATS),
        ("rounds", settings.rounds, 1, MOST_ROUNDS),
        ("countdown_seconds", settings.countdown_seconds, 0, LONGEST_COUNTDOWN),
        ("round_seconds", settings.round_seconds, 0, LONGEST_ROUND),
    ):
        if not least <= value <= most:
            return f"The setting {field} must be from {least:,} to {most:,}, not {value:,}."
    if mode.fixed_range and (settings.low, settings.high) != (1, mode.high):
        return f"The range of {name} is always 1–{mode.high}; hilo, warmcold and both take any."
    if settings.low >= settings.high:
        return f"The range needs low ({settings.low:,}) below high ({settings.high:,})."
    if settings.challenge and (mode.attempts or name == "reverse"):
        return f"The challenge is for hilo, warmcold and both, not for {name}."
    if name == "reverse" and settings.seats > 1:
        return "In reverse the computer guesses one player's number, so seats must be 1."
    if name == "reverse" and settings.assist:
        return "In reverse the computer guesses, so there is nothing to assist."
    return None
