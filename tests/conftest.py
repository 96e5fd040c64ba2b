import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from hotcold_server.sockets import round_trip
from hotcold_server.storage import StoreConfig, open_store
from tests.support.nodes import Rig
from tests.support.processes import RedisProcess, ServerProcess
from tests.support.stores import StoreParts

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell script starts a background job with SIGINT ignored. The programs under test would inherit
# that, and never see their Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    # The longest tests start first, or the run would end with one worker busy and the rest idle.
    items.sort(key=lambda item: ("faults" not in item.path.parts, "short_run" not in item.nodeid))
    # Otherwise each full collection of garbage walks every module and every test.
    gc.freeze()


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test reads or writes the real user's games, identity or settings."""
    for kind in ("DATA", "CONFIG", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))
    for name in [name for name in os.environ if name.startswith("HOTCOLD_")]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def one_network(monkeypatch):
    """A node in this process times every ping at 0 ms, or a busy machine would earn credits."""
    monkeypatch.setattr(round_trip, "stopwatch", lambda: 0.0)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The URL of a `hotcold serve` that all tests may share."""
    with ServerProcess(tmp_path_factory.mktemp("server"), "--memory") as node:
        yield node.url


@pytest.fixture
def redis_server(tmp_path):
    with RedisProcess(tmp_path / "redis") as process:
        yield process


@pytest.fixture
async def rig():
    """One node in this process, on fakeredis."""
    async with Rig() as rig:
        await rig.start()
        yield rig


@pytest.fixture
async def redis_rig(redis_server):
    """One node in this process, on a real Redis. `start` adds more."""
    async with Rig(StoreConfig(redis=redis_server.url)) as rig:
        await rig.start()
        yield rig


@pytest.fixture(params=["fakeredis", "redis"])
async def store(request):
    """Each kind of store."""
    real = request.param == "redis"
    url = request.getfixturevalue("redis_server").url if real else None
    async with open_store(StoreConfig(redis=url, memory=not real)) as opened:
        opened.shards.timeout = 20
        yield (parts := StoreParts(opened))
        await parts.tasks.stop()
