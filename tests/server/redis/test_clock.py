"""Games go by the store's time, whatever a node's own clocks do."""

from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.errors import Unavailable
from hotcold_server.redis import clock as module
from hotcold_server.redis import keys
from hotcold_server.redis.clock import JUMP_MS, UNCHECKED_MS, StoreClock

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
