"""2,000 spectators of one match: what it costs to bring one event to one of them."""

from contextlib import AbstractAsyncContextManager, AsyncExitStack

from bench.rig import PATIENCE, Load, Rig, Run
from bench.servers import Server, running
from bench.waves import Stage, in_waves
from hotcold_clients.load.meter import Meter

SPECTATORS = 2000


async def fan_out(rig: Rig, seats: int) -> Run:
    # Only the two builds take turns. With four servers the spectators would be silent for so long
    # that a node would ping them all, in the turn of one build and not of the other.
    async with AsyncExitStack() as stack:
        builds = [stack.enter_context(running(name)) for name in rig.servers("release")]
        run = await rig.costs_in_turns(
            {one.name: await stack.enter_async_context(_watched(one, seats)) for one in builds}
        )
    for name in ("colyseus", "websockets"):
        if name in rig.peers:
            with running(name) as server:
                async with _watched(server, seats) as load:
                    run[name] = await rig.cost(load)
    return run


def _watched(server: Server, seats: int) -> AbstractAsyncContextManager[Load]:
    meter = Meter(PATIENCE)
    stage = Stage(server, meter, seats=seats, at_once=seats, spectators=SPECTATORS)
    return in_waves(server, meter, [stage], lambda: sum(one.events for one in stage.spectators))
