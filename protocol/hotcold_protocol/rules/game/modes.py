"""The settings that follow from a `create`, and the attempts and scores that they give."""

from msgspec import UNSET

from hotcold_protocol.wire.commands import Create
from hotcold_protocol.wire.modes import FORMAT_1_RULES, MODES, ModeRules
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import Settings, Temperature

FARTHEST = 10**12
MOST_SEATS = 100
MOST_ROUNDS = 25
MOST_GUESSES = 1000
MOST_SCORE_PERCENT = 100_000
LONGEST_COUNTDOWN = 600
LONGEST_ROUND = 24 * 60 * 60
RACE_COUNTDOWN, RACE_ROUND = 3, 120
RUSH_COUNTDOWN, RUSH_ROUND = 2, 30


def halvings(size: int) -> int:
    """The most guesses that halving needs among this many numbers: ⌈log2(size + 1)⌉."""
    return size.bit_length()


def attempts(settings: Settings) -> int | None:
    """Wrong guesses that put a player out; None where only `MOST_GUESSES` does."""
    return halvings(settings.size) if settings.challenge else settings.rules.attempts


def miss_cost(settings: Settings, temperature: Temperature | None) -> int:
    """The attempts that a wrong guess uses up. Play and the solver both ask here, and the score
    goes by the attempts that play has left."""
    return 1


def counts(settings: Settings, value: int) -> bool:
    """Whether this number can be a guess: it is in range, or the mode counts those outside."""
    return settings.low <= value <= settings.high or settings.rules.counts_out_of_range


def score(settings: Settings, guesses: int, attempts_left: int | None = None) -> int | None:
    """Points for finding the number on this guess; None in a mode without scores. Without the
    `attempts_left` of a real find, each miss is taken to have cost one."""
    mode = settings.rules
    if mode.score_percent is None or mode.attempts is None:
        return None
    if attempts_left is None:
        attempts_left = mode.attempts - (guesses - 1)
    return (attempts_left * 100 + max(0, 100 - 10 * guesses)) * mode.score_percent // 100


def default_clocks(rush: bool) -> tuple[int, int]:
    """The seconds of a race's countdown, and of each of its rounds."""
    return (RUSH_COUNTDOWN, RUSH_ROUND) if rush else (RACE_COUNTDOWN, RACE_ROUND)


def resolve_settings(asked: Create, inherited: ModeRules | None = None) -> Settings:
    """The settings with their defaults filled in, or a `bad_settings` refusal.

    The mode has its rules of today, unless the match has `inherited` those of an earlier one.
    """
    if inherited is None and asked.mode not in MODES:
        offered = _listed(list(MODES))
        raise Refusal("bad_settings", f"{asked.mode} is not on offer. The modes are {offered}.")
    mode = inherited or MODES[asked.mode].rules
    alone = asked.seats == 1
    rush = asked.first_to is not None
    countdown, clock = (0, 0) if alone else default_clocks(rush)
    rounds = MOST_ROUNDS if rush else 1
    settings = Settings(
        mode=asked.mode,
        low=1 if asked.low is None else asked.low,
        high=mode.high if asked.high is None else asked.high,
        challenge=asked.challenge,
        assist=mode.assist if asked.assist is None else asked.assist,
        seats=asked.seats,
        rounds=rounds if asked.rounds is None else asked.rounds,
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
        mode_rules=mode,
        first_to=UNSET if asked.first_to is None else asked.first_to,
        reactions=asked.reactions and UNSET,
    )
    if fault := settings_fault(settings):
        raise Refusal("bad_settings", fault)
    return settings


def settings_fault(settings: Settings) -> str | None:
    """Why no match can be played with these settings, if there is a reason."""
    if settings.mode_rules is UNSET and settings.mode not in FORMAT_1_RULES:
        return f"The rules of {settings.mode} are left out."
    name, mode = settings.mode, settings.rules
    if fault := _rules_fault(mode):
        return f"The rules of {name} cannot be played: {fault}."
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
    if (goal := settings.goal) is not None:
        if settings.format != "sprint":
            return "The setting first_to needs the format sprint: a duel counts guesses, not wins."
        if not 1 <= goal <= settings.rounds:
            return f"The setting first_to must be from 1 to {settings.rounds}, not {goal:,}."
    if mode.fixed_range and (settings.low, settings.high) != (1, mode.high):
        free = [m for m, row in MODES.items() if not (row.rules.fixed_range or row.rules.reverse)]
        return f"The range of {name} is always 1–{mode.high:,}; {_listed(free)} take any."
    if settings.low >= settings.high:
        return f"The range needs low ({settings.low:,}) below high ({settings.high:,})."
    if settings.challenge and not mode.takes_challenge:
        unlimited = [m for m, row in MODES.items() if row.rules.takes_challenge]
        return f"The challenge is for {_listed(unlimited)}, not for {name}."
    if mode.reverse and settings.seats > 1:
        return f"In {name} the computer guesses one player's number, so seats must be 1."
    if mode.reverse and settings.assist:
        return f"In {name} the computer guesses, so there is nothing to assist."
    return None


def _rules_fault(mode: ModeRules) -> str | None:
    """Rules can come from an imported log, so the limits that the solver needs are checked."""
    if not 2 <= mode.high <= FARTHEST:
        return f"high must be from 2 to {FARTHEST:,}"
    if mode.attempts is not None and not 1 <= mode.attempts <= MOST_GUESSES:
        return f"attempts must be from 1 to {MOST_GUESSES:,}"
    percent = mode.score_percent
    if percent is not None and not (mode.attempts and 1 <= percent <= MOST_SCORE_PERCENT):
        return f"a score needs attempts, and a score_percent from 1 to {MOST_SCORE_PERCENT:,}"
    if mode.reverse:
        return (
            None if mode == ModeRules(high=mode.high, reverse=True) else "reverse takes only high"
        )
    if not (mode.direction or mode.temperature):
        return "a miss must tell a direction or a temperature"
    if mode.trend and not mode.temperature:
        return "a trend needs a temperature"
    if mode.counts_out_of_range and mode.temperature:
        return "a guess outside the range can count only where there is no temperature"
    return None


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:]))) or "no modes"
