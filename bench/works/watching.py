"""2,000 spectators of one match: what it costs to bring one event to one of them."""

from bench.rig import PATIENCE, Figures, Rig, Run
from bench.servers import Server, running
from bench.waves import Stage, cost_in_waves
from hotcold_clients.load.meter import Meter

SPECTATORS = 2000


async def fan_out(rig: Rig, seats: int) -> Run:
    run: Run = {}
    for name in rig.servers("colyseus", "websockets"):
        with running(name) as server:
            run[name] = await _cost_of_a_delivery(rig, server, seats)
    return run


async def _cost_of_a_delivery(rig: Rig, server: Server, seats: int) -> Figures:
    meter = Meter(PATIENCE)
    stage = Stage(server, meter, seats=seats, at_once=seats, spectators=SPECTATORS)
    return await cost_in_waves(
        rig, server, meter, [stage], lambda: sum(one.events for one in stage.spectators)
    )
