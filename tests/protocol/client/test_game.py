import pytest
from msgspec.structs import replace

from hotcold_protocol.client import Game
from hotcold_protocol.client.session import connect
from hotcold_protocol.wire.events import Clue, PlayerJoined, RoundStarted
from hotcold_protocol.wire.replies import Reset
from tests.support.games import CODE, START, table


async def test_an_event_that_comes_again_may_fill_in_a_clue_but_not_swap_a_commitment(server):
    async with connect(server) as client:
        game = await client.create(mode="hilo")
        clue = await game.guess(0)
        started = game.state.round.started
        game.events[clue.seq - 1] = replace(clue, value=None)

        game._receive(clue)
        game._receive(replace(started, commitment="0" * 64))
        game._receive(replace(clue, seq=started.seq, at=started.at))

        assert [e for e in game.events if isinstance(e, RoundStarted | Clue)] == [started, clue]


def following(events):
    game = Game(None, CODE)
    for event in events:
        game._receive(event)
    return game


def test_a_log_that_comes_afresh_with_a_name_erased_is_no_rollback():
    played = table("ana", "bo")
    played.guess("ana", 50)
    game = following(played.seen_by("ana"))
    events = game.events
    game._receive(Reset(CODE))
    for event in played.seen_by("ana"):
        game._receive(replace(event, name="Erased") if isinstance(event, PlayerJoined) else event)
        assert game.events is events and game.state.seq == played.state.seq
    assert game.state.seats["bo"].name == "Erased"


@pytest.mark.parametrize("change", [{"at": START + 1}, {"commitment": "0" * 64}])
def test_a_log_that_comes_afresh_and_differs_is_a_rollback(change):
    *lobby, started = table("ana").seen_by("ana")
    game = following([*lobby, started])
    events = game.events
    for message in (Reset(CODE), *lobby, replace(started, **change)):
        game._receive(message)
    assert game.events is not events and game.events[-1] == replace(started, **change)
