"""What a guess tells, and which numbers still fit once it is told."""

from functools import lru_cache

from msgspec import Struct

from hotcold_protocol.rules.game.ranges import within
from hotcold_protocol.wire.stage import Band
from hotcold_protocol.wire.vocabulary import Direction, Ranges, Settings, Temperature, Trend

BEYOND = 2**54
"""Farther than any two numbers of the protocol are apart."""

Bands = tuple[tuple[Temperature, int], ...]
"""Each temperature with the greatest distance that it covers, hottest first."""

FIXED_BANDS: Bands = (("boiling", 5), ("hot", 12), ("warm", 24), ("cold", 39), ("freezing", BEYOND))
RELATIVE_PERCENTS: Bands = (("boiling", 2), ("hot", 5), ("warm", 10), ("cool", 20), ("cold", 40))


class Hint(Struct, frozen=True, gc=False):
    """The part of a clue that depends on the secret."""

    direction: Direction | None = None
    temperature: Temperature | None = None
    trend: Trend | None = None


@lru_cache(maxsize=256)
def relative_bands(size: int) -> Bands:
    found: list[tuple[Temperature, int]] = []
    limit = 0
    for name, percent in RELATIVE_PERCENTS:
        limit = max(size * percent // 100, limit + 1)
        found.append((name, limit))
    return (*found, ("freezing", BEYOND))


def bands(settings: Settings) -> Bands:
    """The temperatures of this mode and range; none in a mode without them."""
    scale = settings.rules.temperature
    if scale is None:
        return ()
    return FIXED_BANDS if scale == "fixed" else relative_bands(settings.size)


def reaches(settings: Settings) -> tuple[Band, ...]:
    """The same, for a player to read: how far away a guess of each temperature is."""
    scale = bands(settings)
    nearest = [1, *(limit + 1 for _, limit in scale)]
    return tuple(
        Band(name, near, None if far == BEYOND else far)
        for (name, far), near in zip(scale, nearest, strict=False)
    )


def hint(settings: Settings, secret: int, value: int, previous: int | None) -> Hint:
    """What guessing `value` tells a player whose last counted guess was `previous`."""
    if value == secret:
        return Hint("correct")
    mode = settings.rules
    distance = abs(value - secret)
    direction: Direction | None = None
    temperature: Temperature | None = None
    trend: Trend | None = None
    if mode.direction:
        direction = "too_low" if value < secret else "too_high"
    if scale := mode.temperature:
        # `bands`, written out, since this runs for every guess.
        for name, limit in FIXED_BANDS if scale == "fixed" else relative_bands(settings.size):
            if distance <= limit:
                temperature = name
                break
    if mode.trend and previous is not None:
        before = abs(previous - secret)
        trend = "warmer" if distance < before else "colder" if distance > before else "same"
    return Hint(direction, temperature, trend)


def fit_direction(numbers: Ranges, value: int, direction: Direction | None) -> Ranges:
    if direction == "too_low":
        return within(numbers, value + 1, BEYOND)
    if direction == "too_high":
        return within(numbers, -BEYOND, value - 1)
    return within(numbers, value, value) if direction == "correct" else numbers


def fit_temperature(numbers: Ranges, value: int, temperature: Temperature, scale: Bands) -> Ranges:
    near = 1
    for name, far in scale:
        if name == temperature:
            below = within(numbers, value - far, value - near)
            return below + within(numbers, value + near, value + far)
        near = far + 1
    return ()


def fit_trend(numbers: Ranges, value: int, trend: Trend, previous: int) -> Ranges:
    """A trend says on which side of the point halfway between two guesses the secret lies."""
    floor, ceiling = (value + previous) // 2, (value + previous + 1) // 2
    if trend == "same":
        return within(numbers, ceiling, floor)
    if (trend == "warmer") == (value > previous):
        return within(numbers, floor + 1, BEYOND)
    return within(numbers, -BEYOND, ceiling - 1)


def fitting(
    settings: Settings, numbers: Ranges, value: int, previous: int | None, told: Hint
) -> Ranges:
    """Exactly those `numbers` for which guessing `value` would have told `told`."""
    numbers = fit_direction(numbers, value, told.direction)
    if told.temperature:
        numbers = fit_temperature(numbers, value, told.temperature, bands(settings))
    if told.trend and previous is not None:
        numbers = fit_trend(numbers, value, told.trend, previous)
    return numbers


def still_possible(
    settings: Settings, numbers: Ranges, value: int, previous: int | None, told: Hint
) -> Ranges:
    """What the player is shown. Reading the temperature is the skill, so only assist does it."""
    if settings.assist:
        return fitting(settings, numbers, value, previous, told)
    return fit_direction(numbers, value, told.direction)
