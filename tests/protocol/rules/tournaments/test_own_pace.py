"""An own-pace race through the rules alone. With no seed, each of its numbers is 1."""

import pytest
from msgspec.structs import replace

from hotcold_protocol.analysis.stage.stage import stage
from hotcold_protocol.analysis.tournaments.hunts import hunts_script
from hotcold_protocol.analysis.tournaments.verify import Wrong, check_log, check_table
from hotcold_protocol.rules.decide import NOBODY, CloseTable, LiftSeal
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.tournaments.running.standings import ranks
from hotcold_protocol.rules.tournaments.running.tables import own_result
from hotcold_protocol.rules.tournaments.showing.own_pace import OwnPaceOverview
from hotcold_protocol.wire.tournaments import commands as c
from tests.support.tournaments import Cup


def race(players):
    return Cup("own_pace", players, game={"rounds": 2})


def play(cup, player, *rounds):
    match = cup.match(cup.state.own_table(player))
    match.join(player)
    for values in rounds:
        for value in values:
            match.guess(player, value)
    if match.state.ended:
        cup.report(cup.state.own_table(player), own_result(match.state, None))
    return match


def settle(cup):
    while due := cup.state.unfinished_tables:
        match = cup.match(due[0])
        match.now = cup.now
        match.send(NOBODY, LiftSeal() if due[0].result else CloseTable())
        cup.report(due[0], own_result(match.state, None))
    for match in cup.matches.values():
        match.now = cup.now


def test_finds_rank_before_guesses_and_equals_share_with_no_lot():
    cup = race("ana bo cy di ed")
    play(cup, "ana", [9, 1], [9, 1])
    play(cup, "bo", [1], [8, 9, 1])
    play(cup, "cy", [1], [9])
    play(cup, "di", [7, 8, 9, 1], [1])
    assert ranks(cup.state) == {"ana": 1, "bo": 1, "di": 3}
    assert cup.wait(7 * DAY_MS - 1) == [] and cup.wait(1)
    settle(cup)
    assert ranks(cup.state) == {"ana": 1, "bo": 1, "di": 3, "cy": 4, "ed": 5}
    assert (cup.state.ended.reason, cup.state.ended.champion) == ("completed", None)
    cup.verify()

    tables = [cup.match(cup.state.own_table(player)).state for player in ("ana", "bo", "cy")]
    shown = stage(hunts_script(cup.state, 1, 1, tables))
    assert [beat.player for beat in shown.beats] == ["ana", "bo", "cy", "ana"]
    assert shown.winners == ("bo", "cy") and [row.rank for row in shown.standings] == [1, 1, 3]
    assert stage(hunts_script(cup.state, 1, 1, [])).beats == ()


def test_an_organiser_cannot_win_by_closing_early_and_five_hundred_is_full():
    cup = race("olga bo")
    play(cup, "olga", [1], [1])
    cup.do("olga", c.EndTournament)
    settle(cup)
    assert (cup.state.ended.reason, cup.state.ended.champion) == ("stopped", None)
    cup.verify()

    cup = race([f"p{number}" for number in range(500)])
    cup.do("p0", c.Withdraw)
    assert cup.refusal("late", c.Enter) and not OwnPaceOverview(cup.state).board().takes_entries
    cup.do("olga", c.RemoveEntrant, "p0")
    assert cup.refusal("late", c.Enter) is None


def test_verify_objects_to_another_number_a_wrong_score_and_an_early_close():
    cup = race("ana bo")
    match = play(cup, "ana", [9, 1], [1])
    cut_short = play(cup, "bo", [1])
    cut_short.send(NOBODY, CloseTable())
    cup.report(cup.state.own_table("bo"), own_result(cut_short.state, None))
    assert cup.wait(7 * DAY_MS)
    claim, too_soon = check_log(cup.events)
    check_table(claim, match.seen_by(None))
    with pytest.raises(Wrong, match="still had time"):
        check_table(too_soon, cut_short.seen_by(None))

    created, *rest = cup.events
    changed = (replace(created.numbers[0], secret=2), created.numbers[1])
    with pytest.raises(Wrong, match="commitment"):
        check_log([replace(created, numbers=changed), *rest])
    other, _ = check_log([replace(created, numbers=race_with_seed().numbers), *rest])
    with pytest.raises(Wrong, match="race's number"):
        check_table(other, match.seen_by(None))
    result = replace(claim.ended.result, own=replace(claim.ended.result.own, guesses=2))
    with pytest.raises(Wrong):
        check_table(claim._replace(ended=replace(claim.ended, result=result)), match.seen_by(None))


def race_with_seed():
    return Cup("own_pace", game={"rounds": 2}, seed=1).state.created
