"""A ladder's rating: Weng and Lin's Bayesian update under the Plackett-Luce model, for two players.

`verify` works each stored rating out again, so the result must never depend on what is installed.
That is why it is written here and in `decimal`, which rounds `exp` and `sqrt` the same on every
platform. A float's `exp` is the C library's, and may differ in its last bit.
"""

from decimal import ROUND_HALF_EVEN, Context, Decimal, localcontext
from functools import lru_cache

from hotcold_protocol.wire.tournaments.events import Skill

NEW_MEMBER = Skill(mu=1500.0, sigma=200.0)
LUCK = 200
"""How far one match's play strays from a player's skill, in rating points: the model's beta."""
DRIFT = 8
"""How far a skill may have moved since the last match: the model's tau."""

_ARITHMETIC = Context(prec=28, rounding=ROUND_HALF_EVEN)


# Each player at a table is told what is at stake there, again at every change to the ladder.
@lru_cache(maxsize=4096)
def rated(own: Skill, rival: Skill, points: float) -> Skill:
    """A player's skill after taking 1, ½ or 0 `points` from this rival."""
    with localcontext(_ARITHMETIC):
        variance, rivals_variance = (_exact(one.sigma) ** 2 + DRIFT**2 for one in (own, rival))
        spread = (variance + rivals_variance + 2 * LUCK**2).sqrt()
        expected = 1 / (1 + ((_exact(rival.mu) - _exact(own.mu)) / spread).exp())
        mu = _exact(own.mu) + variance / spread * (_exact(points) - expected)
        learned = (variance.sqrt() / spread) ** 3 * expected * (1 - expected)
        sigma = (variance * (1 - learned)).sqrt()
        # Rounded, so that the log holds exactly what the next result starts from.
        return Skill(float(round(mu, 2)), float(round(sigma, 2)))


def _exact(number: float) -> Decimal:
    return Decimal(str(number))
