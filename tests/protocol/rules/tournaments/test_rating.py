"""The rating gives what stored ladders hold. These values are those of openskill 6.2.0, which
rated the first ladders."""

import decimal

import pytest

from hotcold_protocol.rules.tournaments.systems.rating import NEW_MEMBER, rated
from hotcold_protocol.wire.tournaments.events import Skill

STRONG, WEAK = Skill(1712.4, 96.31), Skill(1388.07, 171.5)


@pytest.mark.parametrize(
    ("one", "other", "points", "after"),
    [
        (NEW_MEMBER, NEW_MEMBER, 1, (Skill(1550.06, 197.0), Skill(1449.94, 197.0))),
        (NEW_MEMBER, NEW_MEMBER, 0.5, (Skill(1500.0, 197.0), Skill(1500.0, 197.0))),
        (STRONG, WEAK, 1, (Skill(1720.01, 96.43), Skill(1364.06, 169.53))),
        (STRONG, WEAK, 0.5, (Skill(1706.46, 96.43), Skill(1406.82, 169.53))),
        (STRONG, WEAK, 0, (Skill(1692.91, 96.43), Skill(1449.58, 169.53))),
    ],
)
def test_a_win_a_draw_and_a_loss_whatever_arithmetic_the_caller_has_set(one, other, points, after):
    rated.cache_clear()
    with decimal.localcontext(prec=3, rounding=decimal.ROUND_UP):
        assert (rated(one, other, points), rated(other, one, 1 - points)) == after
