"""The Dockerfile and the systemd unit, as far as they can be run without Docker and systemd."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from hotcold_protocol.client import connect
from hotcold_server.archive.location import read_location
from tests.deploy.guide import DEPLOY, PATH, shell
from tests.support.processes import HOTCOLD, free_port, require, wait_for

DOCKERFILE = (DEPLOY / "Dockerfile").read_text().replace("\\\n", " ")
UNIT = (DEPLOY / "hotcold@.service").read_text().replace("/opt/hotcold/bin/hotcold", HOTCOLD)


def instruction(name):
    return re.findall(rf"^{name} (.*)", DOCKERFILE, re.MULTILINE)[-1]


@contextmanager
def serving(command, env):
    """Runs a node as its supervisor would, and expects a clean end on SIGTERM."""
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as node:
        try:
            assert node.stdout.readline().startswith("hotcold is at")
            yield node.stdout.readline()
        finally:
            node.terminate()
        assert node.wait() == 0


def test_the_images_health_check_follows_its_store(tmp_path, redis_server):
    env = dict(pair.split("=") for pair in instruction("ENV").split())
    env |= {"PATH": PATH, "HOTCOLD_HOST": "127.0.0.1", "HOTCOLD_PORT": str(free_port())}
    env |= {"HOTCOLD_REDIS": redis_server.url, "XDG_DATA_HOME": str(tmp_path)}
    check = json.loads(instruction("HEALTHCHECK").partition("CMD")[2])

    def health():
        return subprocess.run(check, env=env, capture_output=True).returncode

    with serving(json.loads(instruction("ENTRYPOINT")) + json.loads(instruction("CMD")), env):
        wait_for(lambda: health() == 0)
        redis_server.kill()
        assert health() == 1
    assert health() == 1


def test_the_image_runs_as_the_user_that_it_makes():
    user = int(instruction("USER").partition(":")[0])
    assert user > 0
    assert f"useradd --uid {user} " in DOCKERFILE


def test_systemd_reads_every_line_of_the_unit_and_finds_it_confined(tmp_path):
    analyze = require("systemd-analyze")
    unit = tmp_path / "hotcold@8765.service"
    unit.write_text(UNIT)
    verified = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    # A line that systemd does not know is only a warning.
    assert (verified.returncode, unit.name in verified.stderr) == (0, False), verified.stderr
    # Exposure runs from 0 to 100, and a unit with no hardening has over 90.
    command = [analyze, "security", "--offline=true", "--threshold=20", unit]
    judged = subprocess.run(command, capture_output=True, text=True)
    assert judged.returncode == 0, judged.stdout + judged.stderr


async def test_the_units_node_keeps_games_in_its_state_folder_within_reach_of_admin(
    tmp_path, tmp_path_factory
):
    require("redis-server", "valkey-server")
    # A socket's path must be short.
    runtime, port = tmp_path_factory.mktemp("r"), free_port()
    unit = UNIT.replace("%S", str(tmp_path)).replace("%t/hotcold-%i", str(runtime))
    settings = re.findall(r"^(\w+)=(.*)", unit.replace("%i", str(port)), re.MULTILINE)
    env = dict(value.split("=") for name, value in settings if name == "Environment")
    games = tmp_path / dict(settings)["StateDirectory"] / "games"
    with serving(dict(settings)["ExecStart"].split(), {**os.environ, **env}) as store:
        assert str(games) in store
        assert Path((games / "node.lock").read_text()).is_relative_to(runtime)
        async with connect(f"127.0.0.1:{port}") as ana:
            await ana.create()
        assert "Dumped 1 " in shell(f"hotcold admin dump games.jsonl --data-dir {games}", tmp_path)


def test_the_compose_files_nodes_wait_for_an_archive_that_only_they_can_reach():
    compose = (DEPLOY / "compose.yaml").read_text()
    url = urlsplit(read_location(re.search(r"HOTCOLD_ARCHIVE: (.*)", compose)[1]).url)
    service = re.search(rf"^  {url.hostname}:\n((?:    .*\n)+)", compose, re.MULTILINE)[1]
    # The image names its database after its user.
    assert f"POSTGRES_USER: {url.username}" in service and url.path == f"/{url.username}"
    assert "networks: [store]" in service and "ports:" not in service
    assert f"    {url.hostname}:\n      condition: service_healthy" in compose
