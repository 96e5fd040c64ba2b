import pytest
from msgspec.structs import replace

from hotcold_protocol.rules.evolve import evolve, fold
from hotcold_protocol.wire import events as e
from tests.support.games import CODE, START, table


def test_an_unknown_event_takes_its_seq_and_changes_nothing_else():
    state = table().state
    after = evolve(state, e.UnknownEvent("confetti", CODE, state.seq + 1, START))
    assert after == replace(state, seq=state.seq + 1)


def test_a_stored_verdict_is_not_judged_again():
    game = table(secret=37)
    game.guess("ana", 50)
    lie = replace(game.events[-1], status="found")
    assert fold([*game.events[:-1], lie]).round.hunts["ana"].status == "found"


@pytest.mark.parametrize(
    "stray",
    [
        table().events[0],
        e.Clue(CODE, 4, START, 2, "ana", 1, "playing"),
        e.Clue(CODE, 4, START, 1, "zed", 1, "playing"),
        e.PlayerRenamed(CODE, 4, START, "zed", "Zed"),
        e.RoundEnded(CODE, 4, START, 2, (), ()),
    ],
)
def test_an_event_that_has_no_place_in_the_log_is_named(stray):
    with pytest.raises(ValueError, match=f"event {stray.seq}"):
        evolve(table().state, stray)


def test_a_log_begins_with_the_match():
    with pytest.raises(ValueError, match="empty"):
        fold([])
    with pytest.raises(ValueError, match="match_created"):
        fold(table().events[1:])
