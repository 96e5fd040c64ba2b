"""Who gets a Swiss's bye, and who is ahead among those with the same points."""

import random

import pytest

from hotcold_protocol.rules.tournaments.systems.swiss import Contender, Field, best_pairs
from hotcold_protocol.rules.tournaments.systems.tiebreaks import Outing, buchholz
from hotcold_protocol.wire.tournaments import commands as c
from tests.support.tournaments import Cup

# The Swiss of FIDE's tie-break exercises of 2023, for players 1 to 16: each round's result and
# opponent. `b` is a bye that was given, `r` one that was requested, and `f` a forfeit.
EXERCISE = """
    +9 =13 =2 +15 =4 | +10 +7 =1 +16 =3 | =11 +6 +8 =4 =2 | +12 =r +13 =3 =1
    | -13 -15 +11 =7 +10 | -14 -3 +b +10 +8 | +15 -2 -16 =5 -11 | =16 +14 -3 +13 -6
    | -1 -10 =r -f +b | -2 +9 -15 -6 -5 | =3 -16 -5 +f +7 | -4 +b +f -r -r
    | +5 =1 -4 -8 -14 | +6 -8 -f -r +13 | -7 +5 +10 -1 -16 | =8 +11 +7 -2 +15
"""


def test_buchholz_gives_the_answers_to_fides_exercises():
    def outing(cell):
        points, rival = {"+": 1, "=": 0.5, "-": 0}[cell[0]], cell[1:]
        return Outing(points, rival) if rival.isdigit() else Outing(points, None, points == 1)

    rows = enumerate(EXERCISE.split("|"), start=1)
    sums = buchholz({str(player): [*map(outing, row.split())] for player, row in rows})
    answers = {1: 12.5, 2: 13, 3: 15.5, 4: 15, 5: 8.5, 8: 13.5, 11: 13.5, 16: 12.5}
    assert {player: sums[str(player)] for player in answers} == answers


def tiebreaks(cup):
    return {row.player: row.tiebreak for row in cup.board.standings}


def test_a_bye_and_a_forfeit_count_as_ones_own_score_and_an_award_as_a_game():
    cup = Cup("swiss", "a b c d e", entrants=5)
    (one, other), (winner, missing) = (table.players for table in cup.in_play)
    cup.do("olga", c.AwardTable, cup.table(one).code, one)
    cup.misses(missing)
    # The second round has a bye too, and its player now has a point.
    (second,) = cup.board.pairings[-1].players
    points = {row.player: row.points for row in cup.board.standings}
    assert second == missing
    assert tiebreaks(cup) == {one: points[other], other: 1, winner: 1, missing: 2, "e": 1}


@pytest.mark.parametrize("size", [5, 7, 9])
def test_the_bye_goes_to_the_lowest_placed_who_has_had_none(size):
    for seed in range(10):
        chance, players = random.Random(seed), [f"p{number}" for number in range(size)]
        cup, had = Cup("swiss", players, entrants=size, seed=seed), set()
        while cup.in_play:
            had |= {row.players[0] for row in cup.board.pairings if row.how == "bye"}
            cup.wins(*(chance.choice(table.players) for table in cup.in_play))
            order = cup.standings_when_paired
            byes = {row.players[0] for row in cup.board.pairings if row.how == "bye"} - had
            # In the first two rounds the rest can always be paired.
            if len(had) == 1:
                assert byes == {[player for player in order if player not in had][-1]}


def test_the_bye_moves_up_when_the_rest_could_not_be_paired():
    a, b = Contender("a", 2, frozenset("b"), 200), Contender("b", 2, frozenset("a"), 100)
    assert best_pairs(Field(2, (a, b, Contender("c", 0, frozenset(), 0)))) == (("a", "c"), ("b",))


def test_two_who_are_level_in_points_and_buchholz_go_by_their_own_game():
    decided = 0
    for seed in range(40):
        chance, cup = random.Random(seed), Cup("swiss", "a b c d e f", entrants=6, seed=seed)
        while cup.in_play:
            cup.wins(chance.choice(cup.in_play[0].players))
        merits = {row.player: (row.points, row.tiebreak) for row in cup.board.standings}
        for row in cup.board.pairings:
            level = {player for player, merit in merits.items() if merit == merits[row.winner]}
            if level == {*row.players}:
                assert cup.ranks()[row.winner] + 1 == max(map(cup.ranks().get, level))
                decided += 1
    assert decided >= 4
