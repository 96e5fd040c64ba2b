from msgspec.structs import replace

from hotcold_protocol.client.session import connect
from hotcold_protocol.wire.events import Clue, RoundStarted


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
