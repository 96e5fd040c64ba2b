"""The files in deploy/nginx, in real nginx before two nodes. Only their addresses are changed."""

import asyncio
import http.client
import os
import re
import shutil
import socket
import subprocess
from contextlib import ExitStack, closing
from typing import NamedTuple

import pytest
from playwright.async_api import async_playwright
from websockets.asyncio.client import connect as open_socket
from websockets.exceptions import InvalidStatus

from bench.install import CHROMIUMS
from hotcold_protocol.client import connect
from hotcold_protocol.wire.events import Clue
from hotcold_server.web.matches import LONGEST_WAIT_SECONDS
from tests.clients.page.site import Visitor, launch
from tests.deploy.guide import DEPLOY, finish, shell, stored_log
from tests.support import api
from tests.support.processes import (
    RedisProcess,
    ServerProcess,
    free_port,
    require,
    wait_for,
)


class Site(NamedTuple):
    port: int
    nodes: list[ServerProcess]

    @property
    def origin(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def url(self):
        return f"{self.origin}/hotcold"


def get(port, path):
    """The status, the Location and the body. No redirect is followed."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.getheader("Location"), response.read()


def configure(folder, site):
    shutil.copytree(DEPLOY / "nginx", folder)
    file = folder / "conf.d/hotcold.conf"
    text = file.read_text()
    for shipped, here in {
        "listen 8080": f"listen 127.0.0.1:{site.port}",
        "server node1:8765": f"server 127.0.0.1:{site.nodes[0].port}",
        "server node2:8765": f"server 127.0.0.1:{site.nodes[1].port}",
    }.items():
        assert text.count(shipped) == 1
        text = text.replace(shipped, here)
    file.write_text(text)
    # The folders that nginx was built with are the system's.
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    lines = ["access_log off;", *(f"{kind}_temp_path {kind};" for kind in kinds)]
    (folder / "conf.d/scratch.conf").write_text("\n".join(lines))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    nginx = require("nginx", "/usr/sbin/nginx")
    folder = tmp_path_factory.mktemp("site")
    with ExitStack() as stack:
        redis = stack.enter_context(RedisProcess(folder / "redis"))
        nodes = [stack.enter_context(ServerProcess(folder, "--redis", redis.url)) for _ in "12"]
        site = Site(free_port(), nodes)
        configure(prefix := folder / "nginx", site)
        # Root's workers would become a user that cannot enter this folder.
        settings = "daemon off; pid nginx.pid;" + " user root;" * (os.geteuid() == 0)
        command = [nginx, "-p", prefix, "-c", "nginx.conf", "-e", "stderr", "-g", settings]
        process = stack.enter_context(subprocess.Popen(command))
        stack.callback(process.terminate)

        def listening():
            assert process.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", site.port)) == 0

        wait_for(listening)
        yield site


async def test_a_race_goes_on_through_a_rolling_restart(site, tmp_path):
    def restart_each_node():
        for node in site.nodes:
            wait_for(lambda node=node: b"hotcold_sockets 0.0" not in get(node.port, "/metrics")[2])
            assert node.stop() == 0
            assert get(site.port, "/hotcold/healthz")[0] == 200
            node.start()
            wait_for(lambda node=node: get(node.port, "/healthz")[0] == 200)

    async def race(game):
        """Guesses all through the restarts, below the range so as not to win by luck."""
        await game.until(lambda _: game.turn)
        acknowledged = []
        while not restarts.done():
            acknowledged.append((await game.guess(-len(acknowledged))).value)
            await asyncio.wait([restarts], timeout=0.1)
        await finish(game)
        return acknowledged

    async with connect(site.url, name="Ana") as ana, connect(site.url, name="Ben") as ben:
        hers = await ana.create(mode="hilo", seats=2, countdown_seconds=0, round_seconds=0)
        his = await ben.join(hers.link)
        restarts = asyncio.create_task(asyncio.to_thread(restart_each_node))
        *acknowledged, _ = await asyncio.gather(race(hers), race(his), restarts)
        log = await stored_log(site.url, hers.code)
        for player, game, values in zip((ana, ben), (hers, his), acknowledged, strict=True):
            clues = [e for e in log if e["type"] == "clue" and e["player"] == player.player]
            assert len(values) > 2
            assert [clue["value"] for clue in clues if clue["value"] < 1] == values
            assert [(e.seq, e.at) for e in game.events] == [(e["seq"], e["at"]) for e in log]
    assert log[-1]["reason"] == "completed"
    shell(f"hotcold verify {hers.link}", tmp_path)


async def test_a_browser_plays_from_a_link_under_the_sub_path(site):
    program = require(*CHROMIUMS)
    async with async_playwright() as playwright, connect(site.url) as ben:
        game = await ben.create(mode="hilo", seats=2, countdown_seconds=0)
        browser = await launch(playwright, program)
        ana, answers = Visitor(await browser.new_page()), []
        ana.page.on("response", lambda response: answers.append((response.url, response.status)))
        await ana.page.goto(game.link)
        await ana.press("Join the match")
        await ana.type(0)
        await game.until(lambda _: isinstance(game.events[-1], Clue))
        await ana.page.goto(site.url + "/")
        await ana.box.wait_for()
        await browser.close()
    assert [status for url, status in answers if url.endswith("/main.js")] == [200, 200]
    assert [url for url, status in answers if status >= 400 or not url.startswith(site.url)] == []


async def test_a_socket_is_taken_from_the_proxys_own_origin_and_no_other(site):
    address = f"ws://127.0.0.1:{site.port}/hotcold/ws"
    async with open_socket(address, origin=site.origin) as own:
        await own.send('{"type": "hello"}')
        assert '"welcome"' in await own.recv()
    with pytest.raises(InvalidStatus, match="403"):
        await open_socket(address, origin="http://127.0.0.1")


def test_the_bare_addresses_lead_to_the_page(site):
    assert get(site.port, "/")[:2] == (302, "/hotcold/")
    assert get(site.port, "/hotcold")[:2] == (301, "/hotcold/")


@pytest.mark.parametrize(
    "path", ["metrics", "metrics?x", "/metrics", "%6detrics", "%256detrics", "metrics%0A"]
)
def test_the_metrics_are_not_public(site, path):
    assert get(site.port, f"/hotcold/{path}")[0] == 404


async def test_a_match_opened_over_http_has_links_through_the_proxy(site):
    opened = await api.opened(site.url, players=["Ana"])
    (seat,) = opened["seats"]
    assert seat["link"] == f"{site.url}/m/{opened['match']}#invite={seat['invitation']}"
    patience = re.search(
        r"proxy_read_timeout (\d+)s", (DEPLOY / "nginx/conf.d/hotcold.conf").read_text()
    )
    assert int(patience[1]) > LONGEST_WAIT_SECONDS
