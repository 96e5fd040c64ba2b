"""Games go by the store's time, whatever a node's own clocks do."""

from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.uptime import uptime_ms
from hotcold_server.config import Config
from hotcold_server.errors import Unavailable
from hotcold_server.node import running_node
from hotcold_server.redis import clock as module
from hotcold_server.redis import keys
from hotcold_server.redis.clock import JUMP_MS, UNCHECKED_MS, StoreClock
from hotcold_server.redis.shards import Shards
from hotcold_server.storage import open_store
from tests.support.nodes import Rig, eventually

NOON = 20_000 * DAY_MS + DAY_MS // 2


class World:
    """A store's clock and a node's two, each of which a test can move by itself."""

    def __init__(self):
        self.store, self.wall, self.uptime = NOON, NOON, 5000
        self.away, self.trip_ms = False, 0
        shards = SimpleNamespace(
            owners={keys.LOBBY: None}, timeout=5, ask_server=self._time, refresh=lambda: None
        )
        self.clock = StoreClock(shards, lambda: self.uptime)

    def sleep(self, ms):
        self.store, self.wall, self.uptime = self.store + ms, self.wall + ms, self.uptime + ms

    async def run(self, ms=500):
        for _ in range(ms // 500):
            self.sleep(500)
            await self.clock._tick()

    async def _time(self, *_):
        if self.away:
            raise ConnectionRefusedError
        answer = self.store // 1000, self.store % 1000 * 1000
        self.sleep(self.trip_ms)
        return answer


@pytest.fixture
async def world(monkeypatch):
    world = World()
    monkeypatch.setattr(module, "system_clock", lambda: world.wall)
    assert not world.clock.known
    await world.clock.ready()
    with capture_logs() as world.said:
        yield world


def events(world):
    return [line["event"] for line in world.said]


@pytest.mark.parametrize("wrong_by", [DAY_MS, -DAY_MS])
async def test_the_nodes_wall_clock_is_only_reported(world, wrong_by):
    world.wall += wrong_by
    await world.run(2000)
    assert world.clock() == world.clock.trusted() == world.store
    assert world.clock.own_clock_ahead_ms == wrong_by
    world.wall -= wrong_by
    await world.run(2000)
    assert events(world) == ["clock_off", "clock_right"]


@pytest.mark.parametrize("leap", [DAY_MS, 60_000, -DAY_MS])
async def test_a_leap_of_the_nodes_monotonic_clock_moves_no_game(world, leap):
    before = world.clock()
    world.uptime += leap
    assert not world.clock.known and world.clock() == before
    await world.clock.ready()
    assert world.clock() == world.store and world.clock.steady and not world.said


async def test_a_laptops_sleep_is_no_jump(world):
    world.sleep(3 * DAY_MS)
    await world.clock.ready()
    assert world.clock.trusted() == world.store and world.clock.steady and not world.said


async def test_a_slow_answer_does_not_shake_the_time(world):
    for world.trip_ms in (0, 900, 1, 1400, 0):
        await world.run()
        assert world.clock() == world.store


async def test_an_offset_outlasts_a_failover_but_not_for_ever(world):
    world.away = True
    await world.run(UNCHECKED_MS)
    assert world.clock() == world.store
    await world.run(1000)
    with pytest.raises(Unavailable):
        await world.clock.ready()
    assert world.clock() < world.store and events(world) == ["clock_unknown"]
    world.away = False
    await world.clock.ready()
    assert world.clock() == world.store and world.clock.steady


@pytest.mark.parametrize("jump", [3 * DAY_MS, 60_000, -DAY_MS])
async def test_a_jump_of_the_stores_time_holds_back_what_cannot_be_undone(world, jump):
    world.store += jump
    world.wall += jump
    await world.run(10_000)
    assert world.clock() == world.store
    assert world.clock.trusted() == min(NOON + 500, world.store)
    assert world.clock.short_of(NOON + DAY_MS) == (NOON + 10_000 if jump > DAY_MS else world.store)
    world.store -= jump
    world.wall -= jump
    await world.run()
    assert not world.clock.steady
    assert [(line["event"], abs(line["by_ms"] - jump) <= 1) for line in world.said] == [
        ("store_clock_jumped", True)
    ]


async def test_a_jump_during_a_sleep_is_still_a_jump(world):
    world.sleep(DAY_MS)
    world.store += DAY_MS
    await world.clock.ready()
    assert not world.clock.steady and world.clock.trusted() == NOON + DAY_MS


@pytest.mark.parametrize(
    ("step_ms", "seconds", "steady"), [(1, 3 * JUMP_MS, True), (900, 9, False)]
)
async def test_drift_is_followed_and_many_small_steps_are_a_jump(world, step_ms, seconds, steady):
    for _ in range(seconds):
        world.store += step_ms
        await world.run(1000)
    assert world.clock() == world.store and world.clock.steady == steady


@pytest.fixture
async def site(monkeypatch):
    """A node on the store's own clock, which `ahead_ms` moves."""
    rig, ask_server = Rig(), Shards.ask_server

    async def with_the_rigs_time(shards, address, *command):
        if command == ("TIME",):
            seconds, ms = divmod(rig.clock(), 1000)
            return seconds, ms * 1000
        return await ask_server(shards, address, *command)

    async def start(store):
        config = Config(port=0, retention_days=1)
        rig.nodes.insert(0, await rig.stack.enter_async_context(running_node(store, config)))

    monkeypatch.setattr(Shards, "ask_server", with_the_rigs_time)
    monkeypatch.setattr(module, "TICK_SECONDS", 0.02)
    async with rig:
        await start(await rig.stack.enter_async_context(open_store(rig.store_config)))
        rig.start_on = start
        yield rig


async def test_after_a_jump_a_node_plays_on_and_undoes_nothing_until_it_is_restarted(site):
    ana = await site.player("Ana")
    daily, idle = (await ana.do("daily"))["match"], await ana.create(mode="hilo")
    cup = (await ana.do("create_tournament", system="ladder"))["tournament"]
    await ana.do("resign", match=daily, round=1)
    await site.node.projections.caught_up("records", 30)

    async def after_the_chores():
        """Whether the daily number is sealed, the match is open, and the tournament is."""
        await site.node.upkeep.expire()
        status, _, body = await site.get(f"/api/matches/{daily}/events")
        match = await site.node.matches.get(idle).aggregate.wake()
        ladder = await site.node.tournaments.get(cup).aggregate.wake()
        return status == 200 and b'"secret"' not in body, not match.ended, not ladder.ended

    site.ahead_ms = 400 * DAY_MS
    await eventually(lambda: not site.node.store.clock.steady)
    assert await after_the_chores() == (True, True, True)
    assert (await ana.ask("daily"))["code"] == "not_allowed"
    await ana.guess(idle, -1)
    assert (await ana.do("ping"))["now"] > site.clock() - 60_000
    assert (await site.get("/healthz"))[0] == 200
    assert b"hotcold_clock_ok 0" in (await site.get("/metrics"))[2]

    store = site.node.store._replace(clock=StoreClock(site.node.store.shards, uptime_ms))
    await store.clock.ready()
    await site.start_on(store)
    await store.clock.ready()
    assert await after_the_chores() == (False, False, False)


async def test_a_node_that_cannot_know_the_time_decides_nothing(site, monkeypatch):
    async def refuse(*_):
        raise ConnectionRefusedError

    ana = await site.player()
    code = await ana.create()
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(Shards, "ask_server", refuse)
        meanwhile.setattr(module, "UNCHECKED_MS", 0)
        await eventually(lambda: not site.node.store.clock.known)
        assert (await ana.ask("guess", match=code, round=1, value=1))["code"] == "unavailable"
        assert (await site.get("/healthz"))[0] == 503
    await ana.guess(code, 1)
