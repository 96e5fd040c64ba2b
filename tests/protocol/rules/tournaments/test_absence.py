"""Nobody gains from a game that was not played, and nobody loses by the server's downtime."""

import pytest

from hotcold_protocol.rules.decide import NOBODY, DecideTable
from hotcold_protocol.rules.tournaments.running.tables import should_close
from hotcold_protocol.wire import commands as match_commands
from hotcold_protocol.wire.tournaments import commands as c
from tests.support.tournaments import Cup

GAME = {"countdown_seconds": 0}


@pytest.mark.parametrize("system", ["knockout", "round_robin", "swiss"])
@pytest.mark.parametrize("comes", ["nobody", "ana"])
def test_nobody_is_champion_without_playing(system, comes):
    cup = Cup(system, "ana bo cy di", entrants=4)
    while cup.in_play:
        cup.misses(*(player for player in cup.in_play[0].players if player != comes))
    assert (cup.board.reason, cup.board.champion) == ("completed", None)
    assert "1st" not in cup.place("ana").note


def test_a_final_that_both_miss_has_no_champion_until_it_is_awarded():
    cup = Cup("knockout", "ana bo cy di", entrants=4)
    cup.wins("ana", "bo")
    final = cup.table("ana").code
    cup.misses("ana", "bo")
    assert (cup.board.ended, cup.board.champion) == (True, None)
    cup.do("olga", c.AwardTable, final, "bo")
    assert (cup.board.ended, cup.board.champion) == (True, "bo")


@pytest.mark.parametrize(("guesses", "champion"), [([50], "ana"), ([], None)])
def test_who_has_guessed_when_the_rival_withdraws_has_played(guesses, champion):
    cup = Cup("knockout", "ana bo", entrants=2, game=GAME)
    cup.play(cup.table("ana"), ana=guesses)
    cup.do("bo", c.Withdraw)
    cup.catch_up()
    assert (cup.board.pairings[0].how, cup.board.champion) == ("walkover", champion)
    cup.verify()


def test_who_leaves_with_the_last_round_finished_forfeits_nothing():
    cup = Cup("knockout", "ana bo", entrants=2, game=GAME)
    table = cup.table("ana")
    match = cup.play(table, ana=[37])
    match.do("ana", match_commands.Leave)
    assert not should_close(table, match.state)
    match.guess("bo", 50, 37)
    assert (cup.settle(table).how, cup.board.champion) == ("played", "ana")


def ladder_table():
    cup = Cup("ladder", "ana bo cy", game=GAME)
    cup.do("ana", c.Challenge, "bo")
    cup.do("bo", c.Challenge, "ana")
    return cup, cup.table("ana")


def rows(cup):
    return {row.player: (row.rating, row.wins, row.losses) for row in cup.board.standings}


UNTOUCHED = dict.fromkeys(("ana", "bo", "cy"), (1500, 0, 0))


@pytest.mark.parametrize("how", ["withdraws", "leaves", "is removed"])
@pytest.mark.parametrize("guesses", [[], [50]])
def test_on_a_ladder_a_leaver_who_has_guessed_loses_and_the_rival_gains_nothing(how, guesses):
    cup, table = ladder_table()
    match = cup.play(table, ana=[20], bo=guesses)
    if how == "leaves":
        match.do("bo", match_commands.Leave)
    else:
        cup.do(*(("bo", c.Withdraw) if how == "withdraws" else ("olga", c.RemoveEntrant, "bo")))
    cup.settle(table)
    bo = cup.state.entrants["bo"]
    assert (bo.skill and round(bo.skill.mu), bo.record.losses) == (
        (1450, 1) if guesses else (None, 0)
    )
    assert (rows(cup)["ana"][0], cup.ranks()["ana"]) == (1500, cup.ranks()["cy"])
    assert cup.board.pairings[0].unrated == (not guesses)
    cup.verify()
    cup.do("olga", c.EndTournament)
    assert cup.board.champion is None


@pytest.mark.parametrize("absent", [["ana"], ["ana", "bo"]])
def test_a_ladder_table_that_is_missed_costs_nothing_also_as_a_replay(absent):
    cup, _ = ladder_table()
    cup.misses(*absent)
    assert rows(cup) == UNTOUCHED
    cup.meet("ana", "bo")
    cup.do("olga", c.ReplayTable, cup.board.pairings[-1].matches[0])
    cup.misses(*absent)
    assert rows(cup) == UNTOUCHED


def test_a_ladder_win_against_somebody_who_never_guesses_is_not_rated():
    cup, table = ladder_table()
    cup.play(table, ana=[37]).do("bo", match_commands.Resign, 1)
    assert (cup.settle(table).how, rows(cup)) == ("played", UNTOUCHED)


@pytest.mark.parametrize(("down", "up"), [(0, 62_000), (1000, 59_000), (59_000, 600_000)])
def test_a_table_whose_wait_the_server_cut_into_is_called_again(down, up):
    cup = Cup("knockout", "ana bo", entrants=2, game=GAME)
    table, start = cup.table("ana"), cup.now
    cup.match(table).join("bo")
    cup.match(table).wait(max(up, 60_000))
    assert cup.settle(table, [(start + down, start + up)]).interrupted
    assert cup.place("ana").table.match != table.code
    assert (cup.state.entrants["ana"].misses, cup.board.pairings[0].replayed) == (0, (table.code,))
    assert cup.match(table).state.verdict.how == "interrupted"
    cup.verify()


@pytest.mark.parametrize(("down", "up"), [(-90_000, 0), (60_000, 90_000)])
def test_an_outage_before_or_after_the_wait_excuses_nobody(down, up):
    cup = Cup("knockout", "ana bo", entrants=2)
    table = cup.table("ana")
    cup.match(table).wait(90_000)
    assert cup.settle(table, [(cup.now + down, cup.now + up)]).absent == ("ana", "bo")


def test_a_crash_after_the_match_has_its_verdict_does_not_change_the_result():
    cup = Cup("knockout", "ana bo", entrants=2)
    table = cup.table("ana")
    match = cup.match(table)
    match.join("ana")
    match.wait(60_000)
    match.send(NOBODY, DecideTable("forfeit", 0, "ana"))
    assert cup.settle(table, [(cup.now + 59_500, cup.now + 90_000)]).winner == "ana"
    cup.verify()


@pytest.mark.parametrize(("format", "goes_on"), [("sprint", True), ("duel", False)])
def test_a_round_that_runs_out_in_an_outage_is_no_silence_and_spoils_only_a_duel(format, goes_on):
    game = {**GAME, "format": format, "rounds": 3, "round_seconds": 60}
    cup = Cup("knockout", "ana bo", entrants=2, game=game)
    table, outages = cup.table("ana"), [(cup.now + 1000, cup.now + 70_000)]
    match = cup.play(table, ana=[50])
    match.wait(70_000)
    assert should_close(table, match.state)
    assert should_close(table, match.state, outages) != goes_on
    if goes_on:
        match.guess("bo", 37)
        match.guess("bo", 37)
    result = cup.settle(table, outages)
    assert (result.winner, result.interrupted) == (("bo", False) if goes_on else (None, True))
    cup.verify()
