"""What happens to matches while nobody holds them."""

import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.eventsourcing import registry
from hotcold_server.matches import match
from hotcold_server.redis import keys
from tests.support.nodes import eventually


@pytest.fixture(autouse=True)
def drop_at_once(monkeypatch):
    for module in (registry, match):
        monkeypatch.setattr(module, "LINGER_SECONDS", 0)


async def walk_away(rig, player, code):
    player.socket.transport.abort()
    await eventually(lambda: code not in rig.node.matches.held)


async def last_stored(rig, code):
    return (await rig.store.read(code)).state


async def ended(rig, code):
    async def has_ended():
        return (await last_stored(rig, code)).ended

    return await eventually(has_ended)


@pytest.fixture(params=["rig", "redis_rig"])
def alone_or_shared(request):
    return request.getfixturevalue(request.param)


async def test_a_deadline_fires_with_nobody_connected(alone_or_shared):
    rig = alone_or_shared
    ana = await rig.player()
    code = await ana.create(round_seconds=600, public=True)
    await walk_away(rig, ana, code)
    rig.ahead_ms += 600_000
    assert (await ended(rig, code)).reason == "completed"
    assert await rig.json("/api/matches") == {"matches": []}


async def test_a_match_is_abandoned_a_day_after_its_last_guess_and_no_sooner(redis_rig):
    rig = redis_rig
    ana = await rig.player()
    code = await ana.create()
    rig.ahead_ms += DAY_MS // 2
    await ana.guess(code, 50)
    await walk_away(rig, ana, code)

    async def wakes_a_day_after_the_guess():
        wake = await rig.redis(code, "ZSCORE", keys.index(keys.partition(code), "deadlines"), code)
        return float(wake) == ana.events()[-1]["at"] + DAY_MS

    rig.ahead_ms += DAY_MS // 2
    await eventually(wakes_a_day_after_the_guess)
    rig.ahead_ms += DAY_MS // 2
    assert (await ended(rig, code)).reason == "abandoned"
    assert (await last_stored(rig, code)).round.ended.secret == 37


async def test_a_seated_bot_plays_on_with_nobody_connected(redis_rig):
    rig = redis_rig
    ana = await rig.player()
    code = await ana.create(seats=2, round_seconds=0)
    await ana.do("add_bot", match=code, level="steady")
    await ana.do("resign", match=code, round=1)
    await walk_away(rig, ana, code)
    assert not (await last_stored(rig, code)).ended

    async def time_passes_until_the_end():
        rig.ahead_ms += 1000
        return (await last_stored(rig, code)).ended

    await eventually(time_passes_until_the_end)
    (bot,) = [seat for seat in (await last_stored(rig, code)).seats.values() if seat.bot]
    assert (await last_stored(rig, code)).round.hunts[bot.id].values[-1] == 37


async def test_a_damaged_stream_spoils_only_its_own_match(redis_rig):
    rig = redis_rig
    ana = await rig.player()
    bad, good = await ana.create(round_seconds=600, public=True), await ana.create(public=True)
    await rig.redis(bad, "XADD", keys.stream(bad), "4-0", "e", '{"type":"clue"}')
    refused = await ana.send("guess", match=bad, round=1, value=50)
    await ana.guess(good, 50)
    assert (await ana.wait_for(re=refused))["code"] == "damaged"
    assert (await rig.get(f"/api/matches/{bad}/events"))[0] == 500

    async def only_the_good_one_is_listed():
        return [one["match"] for one in (await rig.json("/api/matches"))["matches"]] == [good]

    rig.ahead_ms += 600_000
    await eventually(only_the_good_one_is_listed)
    assert (await rig.get("/healthz"))[0] == 200


async def test_retention_deletes_old_finished_matches_and_keeps_their_records(rig):
    rig.nodes.insert(0, await rig.start(retention_days=2))
    ana = await rig.player()
    old = await ana.create()
    await ana.guess(old, 37)
    await ana.do("unwatch", match=old)
    rig.ahead_ms += 2 * DAY_MS + 1
    recent = await ana.create()
    await ana.guess(recent, 37)
    await rig.node.projections.caught_up("records", 30)
    await rig.node.upkeep.expire()
    assert [(await rig.get(f"/api/matches/{code}/events"))[0] for code in (old, recent)] == [
        404,
        200,
    ]
    assert (await ana.do("get_stats"))["profile"]["matches"] == 2


async def test_a_damaged_match_whose_deadline_has_passed_is_let_go(redis_rig):
    ana = await redis_rig.player()
    code = await ana.create(round_seconds=600)
    await redis_rig.redis(code, "XADD", keys.stream(code), "4-0", "e", "junk")
    redis_rig.ahead_ms += 600_000
    await walk_away(redis_rig, ana, code)
