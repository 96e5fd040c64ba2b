from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from hotcold_protocol.client import Game
from hotcold_protocol.client.session import connect
from hotcold_protocol.rules.decide import NOBODY, NoteAway
from hotcold_protocol.wire import commands as c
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


class Direct:
    """A player's connection straight to the rules. Events reach it only with its own replies."""

    failure = None

    def __init__(self, played, player):
        self.played, self.welcome = played, SimpleNamespace(player=player)
        self.game = Game(self, CODE)
        self._catch_up()

    def _catch_up(self):
        for event in self.played.seen_by(self.welcome.player):
            self.game._receive(event)

    async def request(self, command):
        if not isinstance(command, c.Watch):
            self.played.send(self.welcome.player, command)
        self._catch_up()


@pytest.mark.parametrize(("late_ms", "winner"), [(200, "bo"), (400, "ana")])
async def test_turns_go_on_through_a_photo_finish_and_a_late_guess_is_no_error(late_ms, winner):
    played = table("ana", "bo", format="sprint", round_trips={"bo": 300})
    played.wait(1_000)
    played.guess("ana", 37)
    assert Direct(played, "ana").game.turn is None
    game = Direct(played, "bo").game
    async for _ in game.turns():
        played.wait(late_ms)
        assert (await game.guess(37) is None) == (winner == "ana")
        break
    assert played.state.ended.winners == (winner,)


async def test_turns_end_quietly_for_a_player_whose_rival_claimed_the_win_meanwhile():
    played = table("ana", "bo")
    game = Direct(played, "bo").game
    played.send(NOBODY, NoteAway("bo"))
    played.do("ana", c.ClaimWin)
    assert [await game.guess(50) async for _ in game.turns()] == [None]
