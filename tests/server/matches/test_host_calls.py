"""A host who is connected, on whatever screen and node, has five minutes to answer a call."""

from hotcold_protocol.rules.room.succession import CONNECTED_ANSWER_MS, PATIENCE_MS
from hotcold_server.players.directory import Directory
from tests.support.nodes import eventually


async def called_rematch(rig, teacher, before_the_call):
    """A pupil opens the rematch and calls the teacher, who has not come to it."""
    pupil = await rig.player("Bo")
    code = await teacher.create(seats=2, seat=False)
    await pupil.do("join", match=code)
    await teacher.do("start", match=code, round=1)
    await pupil.guess(code, 37)
    rematch = (await pupil.do("rematch", match=code))["match"]
    await pupil.do("join", match=rematch)
    await before_the_call(code)
    rig.ahead_ms += PATIENCE_MS
    await pupil.do("take_over", match=rematch)
    return pupil, rematch


def lengths(player):
    return [call["until"] - call["at"] for call in player.events("host_called")]


async def test_a_teacher_on_another_screen_and_node_is_called_and_keeps_the_room(redis_rig):
    rig = redis_rig
    teacher = await rig.player("Ana", node=await rig.start())

    async def go_elsewhere(code):
        await teacher.do("unwatch", match=code)
        await teacher.do("follow_calls")
        await eventually(lambda: Directory(rig.store.shards).follows_calls(teacher.id))

    pupil, rematch = await called_rematch(rig, teacher, go_elsewhere)
    assert lengths(pupil) == [CONNECTED_ANSWER_MS]
    while "host" not in [call["kind"] for call in (await teacher.read()).get("calls", ())]:
        pass
    rig.ahead_ms += CONNECTED_ANSWER_MS - PATIENCE_MS
    assert (await pupil.ask("lock", match=rematch))["code"] == "not_host"
    await teacher.do("take_over", match=rematch)
    assert (await pupil.wait_for(type="host_changed"))["host"] == teacher.id


async def test_a_host_who_has_gone_has_a_minute_and_five_from_coming_back(rig):
    teacher = await rig.player("Ana")
    pupil, _ = await called_rematch(rig, teacher, lambda _: teacher.socket.close())
    assert lengths(pupil) == [PATIENCE_MS]
    await (await rig.player(token=teacher.token)).do("follow_calls")
    await pupil.wait_for(type="host_called", seq=pupil.events()[-1]["seq"] + 1)
    assert lengths(pupil) == [PATIENCE_MS, CONNECTED_ANSWER_MS]
