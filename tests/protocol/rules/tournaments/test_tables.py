"""A table as a match, and the result that its log gives."""

import pytest

from hotcold_protocol.analysis.export.share import share_text
from hotcold_protocol.rules.decide import NOBODY, CloseTable
from hotcold_protocol.rules.tournaments.running.tables import should_close
from hotcold_protocol.rules.tournaments.state import Table
from hotcold_protocol.rules.tournaments.view import Overview
from hotcold_protocol.terminal.text.outcomes import own_standing
from hotcold_protocol.terminal.tournaments.text import BoardText
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.tournaments.commands import ReplayTable
from hotcold_protocol.wire.tournaments.events import TableResult, TableScore
from tests.support.tournaments import Cup


def is_settled(match):
    return bool(match.ended) or should_close(Table(1, 1, 1, ("ana", "bo"), False, 2), match)


def table(*seated, bots=False, **game):
    cup = Cup("round_robin", "ana bo", entrants=2, bots=bots, game={"countdown_seconds": 0, **game})
    match = cup.match(cup.in_play[0])
    for player in seated:
        match.join(player)
    return match, lambda: cup.settle(cup.state.tables[1])


def test_only_the_two_can_sit_and_nobody_hosts():
    match, _ = table("ana")
    assert match.refusal("olga", c.Join) == "match_full"
    assert {match.refusal(player, c.Start) for player in ("ana", "olga")} == {"not_host"}


@pytest.mark.parametrize(("bots", "winner"), [(False, "bo"), (True, None)])
def test_time_decides_between_people_and_not_between_bots(bots, winner):
    match, result = table("ana", "bo", bots=bots)
    match.guess("bo", 50, 37)
    match.wait(1)
    match.guess("ana", 20, 37)
    assert match.state.ended.winners == ("bo",)
    assert result() == TableResult("played", winner, TableScore((1, 1), (2, 2)))


def test_between_bots_more_finds_win_and_then_fewer_guesses():
    match, result = table("ana", "bo", bots=True)
    match.guess("ana", 1, 2, 37)
    match.do("bo", c.Resign, 1)
    assert result().winner == "ana"
    match, result = table("ana", "bo", bots=True)
    match.guess("ana", 1, 2, 37)
    match.guess("bo", 1, 37)
    assert result().winner == "bo"


@pytest.mark.parametrize(
    ("seated", "winner", "absent"), [(["bo"], "bo", ("ana",)), ([], None, ("ana", "bo"))]
)
def test_a_table_waits_a_minute_for_its_players(seated, winner, absent):
    match, result = table(*seated)
    match.wait(59_999)
    assert not is_settled(match.state)
    match.wait(1)
    assert result() == TableResult("forfeit", winner, absent=absent, idle=("ana", "bo"))


def test_who_leaves_loses_even_when_ahead_and_the_other_is_not_blamed_for_not_coming():
    match, result = table("ana", "bo", format="sprint", first_to=2)
    match.guess("ana", 37)
    match.do("ana", c.Leave)
    assert is_settled(match.state)
    assert result() == TableResult("forfeit", "bo", TableScore((1, 0)), idle=("bo",))
    match, result = table("ana")
    match.do("ana", c.Leave)
    assert result() == TableResult("forfeit", "bo", idle=("ana", "bo"))


def test_who_sits_and_then_stops_answering_forfeits_after_the_same_wait():
    match, result = table("ana", "bo", rounds=9, round_seconds=30)
    for guesses in ([], [1], [], []):
        assert not is_settled(match.state)
        match.guess("ana", 37)
        for value in guesses:
            match.guess("bo", value)
        match.wait(30_000)
    assert is_settled(match.state)
    assert (result().absent, match.state.ended.reason) == (("bo",), "abandoned")


def test_who_is_only_too_slow_to_guess_in_a_rush_is_not_absent():
    match, result = table("ana", "bo", format="sprint", first_to=2)
    for _ in range(2):
        match.guess("ana", 37)
    assert result() == TableResult("played", "ana", TableScore((2, 0)), idle=("bo",))


def test_a_table_that_is_closed_early_crowns_nobody():
    match, _ = table("ana", "bo", format="sprint", first_to=2)
    match.guess("ana", 37)
    match.send(NOBODY, CloseTable())
    assert (match.state.ended.reason, match.state.ended.winners) == ("abandoned", ())
    assert own_standing(match.state, "ana") is None
    assert "place" not in share_text(match.state, "ana")


def test_the_board_names_who_has_not_come_and_the_tables_that_are_played_again():
    cup = Cup("round_robin", "ana bo", entrants=2)
    (first,) = cup.in_play
    (match := cup.match(first)).join("ana")
    board = Overview(cup.state).board({first.code: match.state}, every_table=False)
    assert BoardText(board).table(board.tables[0]).endswith(": waiting for Bo")
    cup.do("olga", ReplayTable, first.code)
    assert cup.board.pairings[0].replayed == (first.code,)
