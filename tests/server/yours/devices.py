"""A player's other device, which is on the last node and does nothing but follow their calls."""

from tests.protocol.wire.schemas import validator


async def device_of(rig, player):
    device = await rig.player(node=rig.nodes[-1], token=player.token)
    await device.do("follow_calls")
    return device


def shown(device):
    return next((m["calls"] for m in reversed(device.heard) if m["type"] == "calls"), None)


async def shows(device, *kinds):
    """Waits until its calls are of just these kinds, and gives the first. One that is over is
    written with a leading dash."""

    def kinds_of(calls):
        return calls is not None and tuple("-" * c.get("over", 0) + c["kind"] for c in calls)

    while kinds_of(shown(device)) != kinds:
        validator("reply").validate(await device.read())
    return shown(device)[0] if kinds else None


async def ladder_of(organiser, *members, **settings):
    asked = {"system": "ladder", "game": {"countdown_seconds": 0}, **settings}
    code = (await organiser.do("create_tournament", **asked))["tournament"]
    for member in members:
        await member.do("enter", tournament=code)
    return code
