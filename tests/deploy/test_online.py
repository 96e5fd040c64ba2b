"""deploy/online and docs/online.md, as far as they can be run without Docker and systemd.

Caddy is real. It listens on loopback only, signs its own certificate, and installs no root.
"""

import asyncio
import http.client
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace

import pytest

from hotcold_protocol.client import connect
from tests.clients.bots.programs import EXAMPLES, finished, script
from tests.deploy.evening import Evening
from tests.deploy.guide import DEPLOY, shell, stored_log
from tests.docs.pages import page, table_headed
from tests.support.processes import HOTCOLD, ServerProcess, free_port, require, wait_for

ONLINE = DEPLOY / "online"
COMPOSE = (ONLINE / "compose.yaml").read_text()
BACKUP_UNIT = (ONLINE / "hotcold-backup.service").read_text()
COMMANDS = {row[0]: row[1:] for row in table_headed(page("online.md"), "To")[1:]}

LOCAL_ONLY = """
	local_certs
	skip_install_trust
	ocsp_stapling off
	admin off
	default_bind 127.0.0.1
	http_port {http}
	https_port {https}
	servers {{
		protocols h1 h2
	}}
"""


class Caddy:
    def __init__(self, folder, node):
        self.folder, self.http, self.https = folder, free_port(), free_port()
        self.url = f"https://localhost:{self.https}"
        self.root = folder / "caddy/pki/authorities/local/root.crt"
        self.log = folder / "caddy.log"
        homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
        self.env = {**homes, "DOMAIN": "localhost", "NODE": f"127.0.0.1:{node.port}"}

    @contextmanager
    def running(self):
        program, file = require("caddy"), self.folder / "Caddyfile"
        options = LOCAL_ONLY.format(http=self.http, https=self.https)
        file.write_text((ONLINE / "Caddyfile").read_text().replace("\n{\n", "\n{" + options, 1))
        adapted = subprocess.check_output([program, "adapt", "--config", file], env=self.env)
        self._check_that_it_stays_here(json.loads(adapted))
        command = [program, "run", "--config", file]
        with (
            self.log.open("w") as log,
            subprocess.Popen(command, env=self.env, stderr=log) as caddy,
        ):

            def serves():
                assert caddy.poll() is None, self.log.read_text()
                with suppress(OSError):
                    return self.get("/healthz")[0] == 200

            try:
                wait_for(serves)
                yield self
            finally:
                caddy.kill()

    def _check_that_it_stays_here(self, config):
        apps = config["apps"]
        policies = apps["tls"]["automation"]["policies"]
        assert {issuer["module"] for one in policies for issuer in one["issuers"]} == {"internal"}
        assert apps["pki"]["certificate_authorities"]["local"]["install_trust"] is False
        (server,) = apps["http"]["servers"].values()
        assert server["listen"] == [f"127.0.0.1:{self.https}"]

    def get(self, path, method="GET", body=None, **headers):
        trust = ssl.create_default_context(cafile=self.root)
        with closing(http.client.HTTPSConnection("localhost", self.https, context=trust)) as way:
            way.request(method, path, body, headers)
            response = way.getresponse()
            return response.status, response.read()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The node keeps its games where the units and the image do, under `site.folder`."""
    require("redis-server", "valkey-server")
    folder = tmp_path_factory.mktemp("online")
    env = {**os.environ, "XDG_DATA_HOME": str(folder)}
    with ServerProcess(folder, env=env) as node, Caddy(folder, node).running() as caddy:
        caddy.node = node
        yield caddy
        node.stop()


@pytest.fixture
def trusted(site, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(site.root))
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", str(site.root))


def test_plain_http_leads_to_https_and_the_metrics_are_hidden(site):
    with closing(http.client.HTTPConnection("localhost", site.http)) as plain:
        plain.request("GET", "/m/ABC234")
        assert re.fullmatch(
            r"https://localhost[:\d]*/m/ABC234", plain.getresponse().headers["Location"]
        )
    assert site.get("/")[0] == site.get("/hotcold.js")[0] == 200
    for path in ("/metrics", "/metrics?x", "//metrics", "/%6detrics", "/metrics%0A"):
        assert site.get(path)[0] == 404, path


def test_the_apis_links_are_https(site):
    token = {"Authorization": "Bearer " + "x" * 32}
    status, body = site.get("/api/matches", "POST", '{"players": ["Ana"]}', **token)
    assert status == 200 and json.loads(body)["seats"][0]["link"].startswith(f"{site.url}/m/")


def test_a_failure_is_logged_without_the_matchs_code(tmp_path):
    """In the node's place is a socket that answers the first request, and hangs up on the next."""
    with socket.create_server(("127.0.0.1", 0)) as broken, ThreadPoolExecutor(1) as pool:

        def serve():
            for answer in (b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n", b""):
                with broken.accept()[0] as connection:
                    connection.recv(65536)
                    connection.sendall(answer)

        broken.settimeout(30)
        pool.submit(serve)
        with Caddy(tmp_path, SimpleNamespace(port=broken.getsockname()[1])).running() as caddy:
            assert caddy.get("/m/ABC234", "POST", Referer="https://localhost/m/ABC234")[0] == 502
            wait_for(lambda: '"status":502' in caddy.log.read_text())
    assert "ABC234" not in caddy.log.read_text()


async def test_the_javascript_bot_plays_a_rush_over_https_through_a_restart(
    site, trusted, tmp_path
):
    async with connect(site.url, name="Ana") as ana:
        # The bot needs about 200 guesses, and the node's rate limit spreads them over seconds.
        rush = {"format": "sprint", "first_to": 5, "countdown_seconds": 0}
        game = await ana.create(mode="hilo", high=10**12, seats=2, **rush)
        (tmp_path / "hotcold.mjs").write_bytes(site.get("/hotcold.js")[1])
        bot = await script(shutil.copy(EXAMPLES / "bot.mjs", tmp_path), site.url, game.link)
        await game.until(
            lambda state: state.round and any(hunt.clues for hunt in state.round.hunts.values())
        )
        assert await asyncio.to_thread(site.node.stop) == 0
        await asyncio.to_thread(site.node.start)
        restarted = ana.now()
        status, out, errors = await finished(bot)
        await game.until(lambda state: state.ended)
        log = await stored_log(site.url, game.code)
    *guesses, last = out.splitlines()
    assert (status, errors, last) == (0, "", "Won.")
    clues = [event for event in log if event["type"] == "clue"]
    assert guesses == [f"{clue['value']} {clue['direction']}" for clue in clues]
    assert clues[0]["at"] < restarted < clues[-1]["at"]
    assert sum(clue["direction"] == "correct" for clue in clues) == 5


def by_systemd(state):
    """The backup's command and the restore's, with their folders under `state`."""
    start = re.search(r"^ExecStart=(.*)", BACKUP_UNIT, re.MULTILINE)[1]
    backup = start.replace("%S", str(state)).replace("%%", "%").replace("$$", "$")
    restore = COMMANDS["restore"][0].strip("`").removeprefix("runuser -u hotcold -- ")
    restore = restore.replace("/var/lib", str(state / "new"))
    commands = (one.replace("/opt/hotcold/bin/hotcold", HOTCOLD) for one in (backup, restore))
    return *commands, state / "hotcold-backups"


def by_compose(state):
    loop = re.search(r"- (while sleep .*)", COMPOSE)[1].replace("$$", "$")
    # This `sleep` returns at once, one time, and notes for how long it was asked to wait.
    sleep = "sleep() { [ ! -e wakes ] && echo $(($(date +%s) + $1)) > wakes; }; "
    restore = COMMANDS["restore"][1].strip("`").removeprefix("docker compose exec -T node ")
    backup = sleep + loop.replace("/backups", str(state / "backups"))
    return backup, f"XDG_DATA_HOME={state / 'new'} {restore}", state / "backups"


async def test_each_nightly_backup_restores_on_a_new_machine(site, trusted, tmp_path):
    evening = await Evening().play(site.url)
    for way in (by_systemd, by_compose):
        backup, restore, folder = way(site.folder)
        folder.mkdir()
        shell(backup, tmp_path, XDG_DATA_HOME=str(site.folder), LC_ALL="C")
        (dump,) = folder.iterdir()
        assert re.fullmatch(r"(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\.jsonl", dump.name)
        with ServerProcess(tmp_path, "--data-dir", site.folder / "new/hotcold/games") as new:
            shell(restore.replace("Mon.jsonl", str(dump)), tmp_path)
            assert await evening.as_served_by(new.url) == evening.seen
            new.stop()
        shutil.rmtree(site.folder / "new")
    assert 0 <= int((tmp_path / "wakes").read_text()) % 86_400 - 3 * 3600 < 30


def test_systemd_reads_every_line_of_the_backups_units(tmp_path):
    units = [shutil.copy(unit, tmp_path) for unit in ONLINE.glob("hotcold-backup.*")]
    done = subprocess.run([require("systemd-analyze"), "verify", *units], capture_output=True)
    assert (len(units), done.returncode, b"hotcold-backup" in done.stderr) == (2, 0, False), done
