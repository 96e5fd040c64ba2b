import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.processes import RedisProcess, ServerProcess

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test reads or writes the real user's games, identity or settings."""
    for kind in ("DATA", "CONFIG", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))
    for name in [name for name in os.environ if name.startswith("HOTCOLD_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The URL of a `hotcold serve` that all tests may share."""
    with ServerProcess(tmp_path_factory.mktemp("server"), "--memory") as node:
        yield node.url


@pytest.fixture
def redis_server(tmp_path):
    with RedisProcess(tmp_path / "redis") as process:
        yield process
