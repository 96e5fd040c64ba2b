"""Entering, and what the organiser may and may not do."""

import msgspec
import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments.evolve import REQUEST_WINDOW_MS
from hotcold_protocol.rules.tournaments.running.advance import IDLE_DAYS
from hotcold_protocol.rules.tournaments.running.entering import MOST_REQUESTS
from hotcold_protocol.wire.commands import Create
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_protocol.wire.tournaments.events import TableResult
from tests.support.tournaments import Cup


def test_a_game_takes_every_setting_of_a_match_with_the_same_default():
    ours, theirs = (msgspec.structs.asdict(kind()) for kind in (c.TableGame, Create))
    for field in ("id", "key", "seat", "hold_start"):
        del theirs[field]
    assert ours == theirs | {"seats": 2}


def test_people_play_a_rush_and_two_bots_a_duel_unless_a_game_is_given():
    for bots, game, goal in [(False, None, 5), (True, None, None), (False, {"rounds": 3}, None)]:
        cup = Cup("knockout", "ana bo", entrants=2, bots=bots, game=game)
        assert cup.match(cup.table("ana")).state.settings.goal == goal


def test_it_starts_by_count_or_by_the_organiser_who_is_not_entered():
    cup = Cup("swiss", "ana bo cy", entrants=5)
    assert (cup.board.headline, cup.place("olga").status) == ("3 of 5 entered", None)
    assert (
        cup.refusal("olga", c.StartTournament) == "It takes 4 entrants to start, and there are 3."
    )
    cup.do("di", c.Enter)
    assert cup.refusal("ana", c.StartTournament) == "Only the tournament's organiser can do that."
    assert len(cup.start().pairs()) == 2


def test_who_left_before_the_start_is_not_drawn_and_cannot_come_into_a_bracket():
    cup = Cup("knockout", "ana bo cy")
    cup.do("cy", c.Withdraw)
    assert cup.start().pairs() == ["ana bo"]
    assert "has started" in cup.refusal("cy", c.Enter)


@pytest.mark.parametrize(
    ("system", "most"), [("round_robin", 16), ("knockout", 128), ("ladder", 500)]
)
def test_a_full_tournament_refuses_one_more(system, most):
    cup = Cup(system, [f"p{number}" for number in range(most)])
    assert f"it takes {most} entrants" in cup.refusal("late", c.Enter)
    cup.do("p0", c.Withdraw)
    assert cup.refusal("late", c.Enter) is None
    assert f"it takes {most} entrants" in cup.refusal("p0", c.Enter)


def test_names_are_told_apart_changed_by_entering_again_and_made_up_where_asked():
    cup = Cup("swiss", "ana")
    cup.send(Player("other", "Ana"), c.Enter(cup.code))
    assert [row.name for row in cup.board.standings] == ["Ana", "Ana (2)"]
    cup.send(Player("other", "Bo"), c.Enter(cup.code))
    assert [row.name for row in cup.board.standings] == ["Ana", "Bo"]
    cup = Cup("swiss", "ana", game={"made_up_names": True})
    assert cup.board.standings[0].name == made_up_name("ana")


def test_one_player_cannot_fill_the_log():
    cup = Cup("ladder", "ana bo")
    for _ in range(MOST_REQUESTS - 1):
        cup.do("ana", c.Challenge)
        cup.do("ana", c.CancelChallenge)
    assert "in an hour" in cup.refusal("ana", c.Challenge)
    assert cup.refusal("bo", c.Challenge) is None
    cup.wait(REQUEST_WINDOW_MS)
    assert cup.refusal("ana", c.Challenge) is None


def test_an_idle_tournament_closes_and_a_ladder_stays_open_for_months():
    cup, ladder = Cup("swiss", "ana"), Cup("ladder", "ana")
    assert [event.reason for event in cup.wait(IDLE_DAYS * DAY_MS)] == ["abandoned"]
    assert ladder.wait(300 * DAY_MS) == []


def test_a_removed_entrant_loses_their_table_ranks_last_and_cannot_return():
    cup = Cup("knockout", "ana bo cy di", entrants=4)
    cup.wins("ana", "bo")
    table = cup.table("ana")
    cup.do("olga", c.RemoveEntrant, "ana")
    assert cup.place("bo").table is None
    assert cup.report(table, TableResult("played", "ana")) == []
    cup.catch_up()
    assert cup.board.pairings[-1].how == "walkover"
    assert cup.ranks() == {"bo": 1, "cy": 2, "di": 2, "ana": 4}
    assert "removed you" in cup.refusal("ana", c.Enter)
    assert [act.text for act in cup.board.acts] == ["The organiser removed Ana."]
    assert not cup.state.unfinished_tables


def test_an_award_overturns_a_result_and_the_pairing_that_followed_from_it():
    cup = Cup("knockout", "ana bo cy di", entrants=4)
    disputed = cup.table("ana").code
    cup.wins("ana", "bo")
    assert "no draws" in cup.refusal("olga", c.AwardTable, disputed)
    assert "one of the two" in cup.refusal("olga", c.AwardTable, disputed, "bo")
    cup.do("olga", c.AwardTable, disputed.lower(), "di")
    assert cup.pairs() == ["di bo"]
    assert (cup.place("ana").status, cup.state.entrants["ana"].record.wins) == ("out", 0)
    assert cup.board.acts[0].text == "The organiser awarded Ana v Di to Di."


def test_a_result_stands_once_the_next_round_has_been_decided_on_it():
    cup = Cup("knockout", "a b c d e f g h", entrants=8)
    first = cup.table("a").code
    cup.wins("a", "d", "a")
    assert [row.disputable for row in cup.board.pairings[:2]] == [False, False]
    assert "it stands" in cup.refusal("olga", c.ReplayTable, first)


def test_a_replay_of_an_earlier_round_waits_until_both_are_free():
    cup = Cup("swiss", "ana bo cy di", entrants=4)
    first = cup.in_play[0]
    cup.wins(*(table.players[0] for table in cup.in_play))
    second_round = cup.pairs()
    cup.do("olga", c.ReplayTable, first.code)
    assert cup.pairs() == second_round
    cup.wins(*(table.players[0] for table in cup.in_play))
    assert (cup.pairs(), cup.state.ended) == ([" ".join(first.players)], None)
    assert "replaced" in cup.refusal("olga", c.AwardTable, first.code, first.players[0])
    cup.draws(first.players[0])
    assert sum(row.points for row in cup.board.standings) == 4


def test_a_ruling_on_a_ladder_puts_the_ratings_back_unless_either_has_played_on():
    cup, straight = Cup("ladder", "ana bo cy"), Cup("ladder", "ana bo cy")
    cup.meet("ana", "bo")
    straight.meet("bo", "ana")
    (code,) = cup.board.pairings[0].matches
    cup.do("olga", c.AwardTable, code, "bo")
    assert cup.board.standings == straight.board.standings
    cup.meet("cy", "ana")
    assert "played again" in cup.refusal("olga", c.ReplayTable, code)


def test_an_organiser_who_plays_cannot_help_themselves():
    cup = Cup("knockout", "olga bo cy di", entrants=4)
    own, other = cup.table("olga").code, cup.table("bo").code
    assert "your own table" in cup.refusal("olga", c.AwardTable, own, "olga")
    assert "your own table" in cup.refusal("olga", c.ReplayTable, own)
    assert "your own opponent" in cup.refusal("olga", c.RemoveEntrant, "di")
    assert "withdraw instead" in cup.refusal("olga", c.RemoveEntrant, "olga")
    cup.wins("olga", "bo")
    assert "paired with the winner" in cup.refusal("olga", c.ReplayTable, other)


@pytest.mark.parametrize(("leader", "champion"), [("olga", None), ("bo", "bo")])
def test_ending_early_crowns_a_clear_leader_unless_it_is_the_organiser(leader, champion):
    cup = Cup("round_robin", "ana bo olga", entrants=3)
    cup.wins(leader)
    cup.do("olga", c.EndTournament)
    assert (cup.board.reason, cup.board.champion, cup.ranks()[leader]) == ("stopped", champion, 1)
    assert cup.in_play == []
