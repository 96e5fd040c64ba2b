"""A table has one result, in the tournament and in its own match, also after a ruling."""

import pytest

from hotcold_protocol.analysis.tournaments.tables import results_csv
from hotcold_protocol.analysis.tournaments.verify import Wrong
from hotcold_protocol.rules.decide import NOBODY, DecideTable
from hotcold_protocol.rules.summary import summarize
from hotcold_protocol.terminal.text import outcomes
from hotcold_protocol.wire.tournaments import commands as c
from tests.support.tournaments import Cup

GAME = {"countdown_seconds": 0}


def won_by_ana(system="round_robin", **more):
    cup = Cup(system, "ana bo", entrants=2, game=GAME, **more)
    table = cup.table("ana")
    match = cup.play(table, ana=[37], bo=[50, 37])
    cup.settle(table)
    return cup, table, match


def shown(match):
    result = summarize(match.events, match.now).result
    return result.verdict, result.winners, {row.player: row.rank for row in result.standings}


def test_a_ruling_after_the_end_changes_the_champion_and_the_match_each_time():
    cup, table, match = won_by_ana()
    assert (cup.board.champion, shown(match)) == ("ana", (None, ("ana",), {"ana": 1, "bo": 2}))
    cup.do("olga", c.AwardTable, table.code, "bo")
    cup.catch_up()
    assert (cup.board.champion, shown(match)) == ("bo", ("award", ("bo",), {"bo": 1, "ana": 2}))
    assert "You win" not in outcomes.winners(match.state, match.state.ended, "ana")
    cup.do("olga", c.AwardTable, table.code, None)
    cup.catch_up()
    assert cup.ranks() == shown(match)[2] == {"ana": 1, "bo": 1}
    cup.do("olga", c.ReplayTable, table.code)
    cup.catch_up()
    assert (cup.board.ended, shown(match)[:2]) == (False, ("set_aside", ()))
    cup.verify()


def test_a_verdict_that_comes_late_or_twice_changes_nothing_and_a_false_one_is_found():
    cup, table, match = won_by_ana()
    cup.do("olga", c.AwardTable, table.code, "bo")
    as_of = cup.state.tables[1].changed_seq
    match.send(NOBODY, DecideTable("award", as_of, "ana"))
    assert match.send(NOBODY, DecideTable("set_aside", as_of - 1)) == []
    cup.catch_up()
    with pytest.raises(Wrong, match="verdict"):
        cup.verify()


def test_a_draw_between_bots_is_one_in_their_match_too():
    cup = Cup("round_robin", "ana bo", entrants=2, game=GAME, bots=True)
    table = cup.table("ana")
    match = cup.play(table, ana=[37])
    match.wait(5)
    match.guess("bo", 37)
    cup.settle(table)
    assert shown(match) == ("played", ("ana", "bo"), {"ana": 1, "bo": 1})
    cup.verify()


@pytest.mark.parametrize("system", ["knockout", "round_robin"])
def test_if_neither_comes_to_a_replay_the_first_result_stands(system):
    cup, table, match = won_by_ana(system)
    before = cup.board.standings
    for _ in range(2):
        cup.do("olga", c.ReplayTable, table.code)
        cup.catch_up()
        replay = cup.table("ana")
        cup.match(replay).wait(60_000)
        cup.settle(replay)
        cup.catch_up()
        assert (cup.board.champion, cup.board.standings) == ("ana", before)
        assert (shown(match)[1], shown(cup.match(replay))[0]) == (("ana",), "set_aside")
    assert cup.board.pairings[0].matches[-1] == table.code
    cup.verify()


def test_a_ruling_undoes_the_bye_that_ended_a_knockout():
    cup = Cup("knockout", "ana bo cy di", entrants=4)
    cup.wins("bo")
    missed = cup.table("ana").code
    cup.misses("ana", "di")
    assert cup.board.champion == "bo"
    cup.do("olga", c.AwardTable, missed, "di")
    assert (cup.board.ended, cup.pairs(), cup.state.entrants["bo"].byes) == (False, ["di bo"], 0)
    assert b"bye" not in results_csv(cup.events)


def test_no_ruling_follows_a_stop_or_an_end_under_revision_1():
    cup, table, _ = won_by_ana(revision=1)
    assert "is over" in cup.refusal("olga", c.AwardTable, table.code, "bo")
    cup = Cup("round_robin", "ana bo", entrants=2)
    code = cup.table("ana").code
    cup.do("olga", c.EndTournament)
    assert "is over" in cup.refusal("olga", c.AwardTable, code, "bo")


def test_an_organiser_cannot_take_the_title_by_a_ruling_after_the_end():
    cup = Cup("round_robin", "ana bo olga", entrants=3)
    while cup.in_play:
        table = cup.in_play[0]
        if {*table.players} == {"ana", "olga"}:
            cup.draws("ana")
        else:
            cup.wins(*{*table.players} - {"bo"})
    (code,) = (row.matches[0] for row in cup.board.pairings if "olga" not in row.players)
    assert cup.board.champion == "ana"
    assert "make you the champion" in cup.refusal("olga", c.AwardTable, code, "bo")
