"""`hotcold load` against a real node, straight and through a proxy that spoils what it says."""

import asyncio
import json
import re
import shlex
import subprocess
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import pytest
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace
from hotcold_clients.load.player import Shape
from hotcold_clients.load.run import load, present
from hotcold_clients.load.table import Table
from hotcold_protocol.client.address import socket_url
from tests.support.processes import HOTCOLD, ServerProcess, free_port

MANUAL = Path(__file__).parents[3] / "docs" / "performance.md"


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    with ServerProcess(folder, "--memory", "--commands-per-second", 0) as process:
        yield process.url


def hotcold_load(*flags):
    return subprocess.run([HOTCOLD, "load", *flags], capture_output=True, text=True, check=False)


@asynccontextmanager
async def proxy(server, change):
    """Passes each of the server's messages through `change`, which gives those to send on."""

    async def relay(client):
        async def upward():
            with suppress(ConnectionClosed):
                async for frame in client:
                    await upstream.send(frame)
            await upstream.close()

        async with connect(socket_url(server), proxy=None) as upstream:
            task = asyncio.create_task(upward())
            with suppress(ConnectionClosed):
                async for frame in upstream:
                    for message in await change(json.loads(frame)):
                        await client.send(json.dumps(message))
            await client.close()
            await task

    async with serve(relay, "127.0.0.1", 0) as listener:
        yield f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"


def test_the_manuals_example_plays_and_reports(node):
    [example] = re.findall(r"^hotcold load (--server .*)", MANUAL.read_text(), re.MULTILINE)
    flags = shlex.split(example.replace("localhost:8765", node))
    done = hotcold_load(*flags, "--matches", "2", "--rate", "40", "--seconds", "0.5")
    assert (done.returncode, done.stderr) == (0, "")
    assert "on 4 sockets" in done.stdout
    assert "to a rival's clue" in done.stdout
    assert "Every reply was right." in done.stdout
    assert "Matches played to their last round: " in done.stdout


def test_json_counts_every_guess_that_fell_due(node):
    flags = ["--matches", "2", "--seats", "3", "--rate", "40", "--seconds", "0.5", "--json"]
    report = json.loads(hotcold_load("--server", node, "--server", node, *flags).stdout)
    assert report["problems"] == {}
    assert report["guesses"] == report["answer_ms"]["count"] >= 20
    assert report["rival_ms"]["count"] == 2 * report["guesses"]


@pytest.mark.parametrize("flags", [[], ["--server", ""], ["--server", "ftp://127.0.0.1"]])
def test_the_server_must_be_named(flags):
    done = hotcold_load(*flags)
    assert done.returncode == 2
    assert "--server" in done.stderr


def test_a_server_that_is_not_there_is_one_line():
    done = hotcold_load("--server", f"127.0.0.1:{free_port()}")
    assert done.returncode == 1
    assert re.fullmatch(r"hotcold: Cannot reach a hotcold server at .*\n", done.stderr)


async def test_bots_go_on_to_new_matches_and_leave_the_last(node):
    meter, pace = Meter(patience=60), Pace()
    table = Table([node], Shape(rounds=2, high=10), pace, meter)
    async with present([table]):
        pace.start()
        assert await meter.until(lambda: meter.matches >= 2)
        pace.stop()
        assert await meter.until(lambda: not meter.owed)
    assert not meter.problems
    with urlopen(f"{node}/api/matches/{table.match}/events") as log:
        events = [json.loads(line) for line in log]
    assert [event["bot"] for event in events if event["type"] == "player_joined"] == [True, True]
    assert events[-1]["type"] == "match_ended"


def own_miss(message):
    return message.get("direction") in ("too_low", "too_high")


def rivals_clue(message):
    return message["type"] == "clue" and "value" not in message


def round_end(message):
    return message["type"] == "round_ended"


def guess_ok(message):
    return message["type"] == "ok" and message["re"] > 2


@pytest.mark.parametrize(
    ("which", "spoil", "problem"),
    [
        (own_miss, lambda m: [m | {"value": m["value"] + 1}], "did not answer the guess"),
        (own_miss, lambda m: [m | {"direction": "correct"}], "contradicted itself"),
        (rivals_clue, lambda m: [], "missing, repeated or out of order"),
        (rivals_clue, lambda m: [m, m], "missing, repeated or out of order"),
        (rivals_clue, lambda m: [m | {"value": 500}], "more than their progress"),
        (rivals_clue, lambda m: [m | {"guesses": 99}], "a guess that nobody sent"),
        (round_end, lambda m: [m | {"secret": m["secret"] + 1}], "not the number"),
        (round_end, lambda m: [m | {"salt": "0" * 32}], "did not match its commitment"),
        (round_end, lambda m: [m | {"results": []}], "miscounted"),
        (guess_ok, lambda m: [m, m], "no open command"),
        (own_miss, lambda m: [{"type": "reset", "match": m["match"]}], "rolled back"),
        (own_miss, lambda m: [{"type": "error", "code": "damaged", "message": "No."}], "damaged"),
    ],
)
async def test_a_wrong_reply_ends_the_run(node, which, spoil, problem):
    async def change(message):
        return spoil(message) if which(message) else [message]

    async with proxy(node, change) as url:
        report = await load([url], matches=1, seats=2, rate=0, seconds=60)
    assert problem in " ".join(report.problems)


async def test_a_stall_counts_for_every_guess_that_it_held_up(node):
    stalls = [1]

    async def change(message):
        if message["type"] == "clue" and stalls:
            await asyncio.sleep(stalls.pop())
        return [message]

    async with proxy(node, change) as url:
        report = await load([url], matches=1, seats=1, rate=40, seconds=0.5, patience=60)
    # Only the first guess was in flight; timed from their sending, the others would be quick.
    assert not report.problems
    assert report.guesses >= 20
    assert report.answer_ms.p50 > 400


async def test_an_answer_that_never_comes_is_a_problem(node):
    async def change(message):
        return [] if message["type"] == "ok" and message["re"] == 3 else [message]

    async with proxy(node, change) as url:
        report = await load([url], matches=1, seats=1, rate=40, seconds=0.25, patience=4)
    assert "no answer" in " ".join(report.problems)
    assert report.guesses == 0
    assert report.answer_ms.count >= 10
    assert report.answer_ms.p50 > 3900


async def test_a_rate_limited_guess_is_sent_again(tmp_path):
    meter, pace = Meter(patience=60), Pace()
    with ServerProcess(tmp_path, "--memory", "--commands-per-second", 2) as strict:
        async with present([Table([strict.url], Shape(seats=1), pace, meter)]):
            pace.start()
            assert await meter.until(lambda: meter.resent > 0 and meter.owed > 0)
            pace.stop()
            assert await meter.until(lambda: not meter.owed)
    assert not meter.problems
