"""Drawing a secret, and committing to it before anyone guesses."""

from collections.abc import Callable
from hashlib import sha256

from hotcold_protocol.wire.vocabulary import Settings

Draw = Callable[[int], int]
"""Gives a uniform integer from 0 up to, but not including, its argument."""

SALTS = 16**32


def draw_secret(settings: Settings, draw: Draw) -> int:
    return settings.low + draw(settings.size)


def draw_salt(draw: Draw) -> str:
    return f"{draw(SALTS):032x}"


def commitment(salt: str, secret: int) -> str:
    return sha256(f"{salt}:{secret}".encode()).hexdigest()
