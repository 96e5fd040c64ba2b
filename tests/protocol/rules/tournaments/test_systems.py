"""Each system, as a record of play."""

import random
import statistics

from msgspec.structs import replace

from hotcold_protocol.rules.tournaments.evolve import LADDER_RESULTS_KEPT
from hotcold_protocol.rules.tournaments.systems import ladder
from hotcold_protocol.rules.tournaments.systems.rating import NEW_MEMBER, rated
from hotcold_protocol.rules.tournaments.systems.swiss import Contender, Field, best_pairs
from hotcold_protocol.wire.tournaments import commands as c
from tests.support.tournaments import Cup


def test_a_knockout_of_five_gives_three_byes_and_waits_for_no_other_half():
    cup = Cup("knockout", "ana bo cy di ed").start()
    assert cup.board.rounds == ("Quarter-final", "Semi-final", "Final")
    assert cup.pairs() == ["di ed", "bo cy"]
    assert cup.place("ana").note == "You have a bye. Waiting for the other tables."
    assert cup.place("bo").note == "Semi-final: you face Cy. The winner goes on to the final."
    cup.wins("cy", "ed", "ed")
    assert cup.place("ana").note == "You lost to Ed. You are out, and can watch the rest."
    cup.wins("cy")
    assert cup.ranks() == {"cy": 1, "ed": 2, "ana": 3, "bo": 3, "di": 5}
    assert cup.place("bo").note == "Cy is the champion. You came joint 3rd of 5."


def test_a_knockout_tie_is_played_off_twice_and_then_decided_by_a_recorded_lot():
    winners = set()
    for seed in range(8):
        cup = Cup("knockout", "ana bo", entrants=2, seed=seed)
        cup.draws("ana")
        assert cup.place("ana").table.title == "Final, play-off"
        cup.draws("ana")
        assert cup.place("ana").table.stake.endswith("Another tie is decided by lot.")
        cup.draws("ana")
        (final,) = cup.board.pairings
        assert (len(final.matches), final.how, final.winner) == (3, "lot", cup.board.champion)
        winners.add(final.players.index(final.winner))
    assert winners == {0, 1}


def test_a_play_off_can_be_won():
    cup = Cup("knockout", "ana bo", entrants=2)
    cup.draws("ana")
    cup.wins("bo")
    assert (cup.board.champion, cup.board.pairings[0].how) == ("bo", "played")


def test_when_neither_comes_to_a_knockout_table_the_next_rival_goes_through():
    cup = Cup("knockout", "ana bo cy di", entrants=4)
    cup.misses("ana", "di")
    assert cup.place("di").note.startswith("You and Ana both lost by forfeit.")
    cup.wins("cy")
    assert cup.board.champion == "cy"


def test_a_round_robin_tie_on_points_goes_to_whoever_won_between_the_two():
    cup = Cup("round_robin", "ana bo cy di", entrants=4)
    beats = {"bo": "ana cy", "ana": "cy di", "cy": "di", "di": "bo"}
    while cup.in_play:
        one, other = cup.in_play[0].players
        cup.wins(one if other in beats[one] else other)
    rows = [(row.player, row.rank, row.points, row.tiebreak) for row in cup.board.standings]
    assert rows == [("bo", 1, 2, 1), ("ana", 2, 2, 0), ("cy", 3, 1, 1), ("di", 4, 1, 0)]


def test_those_level_in_everything_share_first_place_and_the_lot_names_the_champion():
    cup = Cup("round_robin", "ana bo", entrants=2)
    cup.draws("ana")
    assert cup.ranks() == {"ana": 1, "bo": 1}
    assert cup.board.headline == "Ana is the champion, by lot"


def test_two_misses_withdraw_a_player_who_plays_on_after_returning():
    cup = Cup("round_robin", "ana bo cy di ed fy", entrants=6)

    def play_the_others():
        while others := [table for table in cup.in_play if "ana" not in table.players]:
            cup.wins(others[0].players[0])

    cup.misses("ana")
    play_the_others()
    assert cup.place("ana").status == "playing"
    cup.misses("ana")
    assert cup.place("ana").status == "away"
    cup.do("ana", c.Enter)
    play_the_others()
    cup.wins("ana")
    hows = [row.how for row in cup.board.pairings if "ana" in row.players and row.how]
    assert hows[:2] == ["forfeit", "forfeit"]
    assert "played" in hows


def test_the_leader_who_has_withdrawn_is_not_the_champion():
    cup = Cup("round_robin", "ana bo cy", entrants=3)
    while len(cup.state.undecided) > 1:
        cup.wins(min(cup.in_play[0].players, key="cy ana bo".index))
    cup.do("cy", c.Withdraw)
    cup.catch_up()
    cup.wins("ana")
    assert cup.ranks() == {"ana": 1, "cy": 2, "bo": 3}


def test_a_swiss_pairs_like_scores_and_breaks_ties_by_buchholz():
    cup = Cup("swiss", "a b c d e f g h", entrants=8)
    for _ in range(3):
        points = {row.player: row.points for row in cup.board.standings}
        assert all(len({points[one] for one in table.players}) == 1 for table in cup.in_play)
        cup.wins(*(min(table.players) for table in cup.in_play))
    rows = cup.board.standings
    assert (cup.board.champion, [row.points for row in rows]) == ("a", [3, 2, 2, 2, 1, 1, 1, 0])
    points = {row.player: row.points for row in rows}
    for row in rows:
        met = (p.players for p in cup.board.pairings if row.player in p.players)
        assert row.tiebreak == sum(points[one] for pair in met for one in pair) - 3 * row.points
    assert [row.tiebreak for row in rows[1:4]] == sorted(row.tiebreak for row in rows[1:4])[::-1]


def test_a_latecomer_to_a_swiss_plays_from_the_next_round_and_can_add_one():
    cup = Cup("swiss", "ana bo cy di", entrants=4)
    cup.do("ed", c.Enter)
    assert (len(cup.board.rounds), cup.place("ed").status) == (3, "waiting")
    for _ in range(2):
        cup.wins(*(table.players[0] for table in cup.in_play))
    assert sum("ed" in row.players for row in cup.board.pairings) == 2
    assert "no place left" in cup.refusal("fy", c.Enter)


def test_a_swiss_ends_early_when_those_who_remain_have_all_met():
    cup = Cup("swiss", "a b c d e f g h", entrants=8)
    first, *others = cup.in_play
    for player in (player for table in others for player in table.players):
        cup.do(player, c.Withdraw)
    cup.catch_up()
    cup.wins(first.players[1])
    assert (cup.board.rounds, cup.board.champion) == (("Round 1 of 1",), first.players[1])


def test_the_matching_looks_past_the_pairs_that_a_greedy_one_would_take():
    met = {"a": "", "b": "d", "c": "d", "d": "bc"}
    field = Field(2, tuple(Contender(id, 0, frozenset(was), 0) for id, was in met.items()))
    assert best_pairs(field) == (("a", "d"), ("b", "c"))
    a, b, c_, _ = field.players
    assert best_pairs(Field(2, (replace(a, bye_cost=None), replace(b, bye_cost=None), c_)))[1] == (
        "c",
    )


def test_a_ladder_pairs_a_challenge_once_it_is_accepted_and_stores_the_change():
    cup = Cup("ladder", "ana bo cy")
    cup.do("ana", c.Challenge, "bo")
    assert (cup.pairs(), cup.place("bo").challengers) == ([], ("ana",))
    cup.do("bo", c.Challenge, "ana")
    promised = cup.place("ana").table.stake
    cup.wins("ana")
    hers, his = cup.events[-1].ratings
    gain = round(hers.after.mu) - 1500
    assert promised == f"Your rating is 1500. A win adds {gain}, and a loss takes {gain}."
    assert his.after.sigma < his.before.sigma
    rows = [(row.player, row.rating, row.provisional) for row in cup.board.standings]
    assert rows == [("ana", 1500 + gain, True), ("bo", 1500 - gain, True), ("cy", 1500, True)]
    for _ in range(ladder.PROVISIONAL_RESULTS - 1):
        cup.meet("ana", "bo")
    assert [row.provisional for row in cup.board.standings] == [False, False, True]


def test_a_challenge_can_be_declined_or_taken_back_and_lapses():
    cup = Cup("ladder", "ana bo cy")
    for end, why in [
        (lambda: cup.do("bo", c.CancelChallenge, "ana"), "declined"),
        (lambda: cup.do("ana", c.CancelChallenge), "cancelled"),
        (lambda: cup.wait(ladder.CHALLENGE_MS), "lapsed"),
    ]:
        cup.do("ana", c.Challenge, "bo")
        assert cup.do("cy", c.CancelChallenge, "ana") == []
        assert [event.why for event in end()] == [why]
        assert cup.board.challenges == ()


def test_two_who_have_just_met_wait_a_moment_for_somebody_else_to_come_free():
    cup = Cup("ladder", "ana bo cy di")
    for player in ("ana", "bo", "cy", "di"):
        cup.do(player, c.Challenge)
    cup.wins("ana")
    cup.do("ana", c.Challenge)
    cup.do("bo", c.Challenge)
    assert cup.pairs() == ["cy di"]
    cup.wait(ladder.NEW_RIVAL_MS)
    assert cup.pairs() == ["cy di", "ana bo"]


def test_a_member_who_leaves_a_ladder_gets_their_rating_back_on_return():
    cup = Cup("ladder", "ana bo")
    cup.meet("ana", "bo")
    before = cup.board.standings
    cup.do("ana", c.Withdraw)
    assert list(cup.ranks()) == ["bo"]
    cup.do("ana", c.Enter)
    assert cup.board.standings == before


def test_a_ladders_state_does_not_grow_with_its_results():
    cup = Cup("ladder", "ana bo")
    for _ in range(LADDER_RESULTS_KEPT + 20):
        cup.meet("ana", "bo")
    assert len(cup.state.pairings) == len(cup.state.tables) == LADDER_RESULTS_KEPT + 1
    assert cup.board.standings[0].wins == LADDER_RESULTS_KEPT + 20


def test_twenty_matches_each_put_a_ladder_of_twelve_nearly_in_order():
    """Each beats the next weaker 60% of the time, and the odds multiply down the ladder."""
    correlations = []
    for seed in range(200):
        chance, skills = random.Random(seed), [NEW_MEMBER] * 12
        for _ in range(20):
            order = chance.sample(range(12), 12)
            for one, other in zip(order[::2], order[1::2], strict=True):
                won = chance.random() < 1 / (1 + 1.5 ** (other - one))
                own, theirs = skills[one], skills[other]
                skills[one], skills[other] = rated(own, theirs, +won), rated(theirs, own, 1 - won)
        by_rating = sorted(range(12), key=lambda player: skills[player].mu)
        correlations.append(statistics.correlation(by_rating, range(12)))
    assert statistics.median(correlations) >= 0.9
