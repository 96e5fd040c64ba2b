"""Own-pace races through plain sockets."""

import json

from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.tournaments.logfile import read_tournament_log
from hotcold_protocol.analysis.tournaments.verify import check_log, check_table


async def latest(wire, type, code, condition=lambda _: True):
    """The newest such message of this race, once there is one that meets the condition."""
    while True:
        own = [m for m in wire.heard if (m["type"], m.get("tournament")) == (type, code)]
        if own and condition(own[-1]):
            return own[-1]
        await wire.read()


async def open_race(organiser, **asked):
    code = (await organiser.do("create_tournament", system="own_pace", **asked))["tournament"]
    await organiser.do("watch_tournament", tournament=code)
    return code


async def sit(wire, code):
    """Enters or comes back, and gives the table's code."""
    await wire.do("enter", tournament=code)
    await wire.do("watch_tournament", tournament=code)
    table = (await latest(wire, "tournament_place", code, lambda p: "table" in p))["table"]["match"]
    await wire.do("join", match=table)
    return table


async def counted(wire, code):
    """Waits until the race has this player's result, and gives their place."""
    return await latest(wire, "tournament_place", code, lambda place: "played" in place)


async def secrets_of(node, code):
    return [one.secret for one in (await node.tournaments.get(code).current()).created.numbers]


async def body(rig, path, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    status, _, content = await rig.get(path, headers=headers)
    assert status == 200, content
    return content.decode("utf-8-sig")


async def verified(rig, code):
    """Checks the race as `hotcold verify` does, and gives its tables' exported events."""
    tables = []
    for claim in check_log(read_tournament_log(await body(rig, f"/api/tournaments/{code}/events"))):
        log = await body(rig, f"/api/matches/{claim.code}/events")
        check_table(claim, read_log(log).events)
        tables.append([json.loads(line) for line in log.splitlines()])
    return tables
