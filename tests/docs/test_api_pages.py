"""Every code block of docs/api.md and docs/moderation.md, run against one server."""

import asyncio
import json

import pytest

from hotcold_protocol.client import connect
from hotcold_server.web import matches, new_match
from tests.deploy.guide import finish, shell
from tests.docs.pages import fenced, page
from tests.support.nodes import eventually
from tests.support.processes import ServerProcess, require


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    require("curl")
    require("redis-server", "valkey-server")
    folder = tmp_path_factory.mktemp("api")
    with ServerProcess(folder, "--data-dir", folder / "games", "--archive-after", 0) as node:
        node.variables = {"SERVER": node.url, "HOTCOLD_DATA_DIR": str(folder / "games")}
        yield node


def run(block, node, folder, **variables):
    return asyncio.to_thread(shell, block, folder, **node.variables, **variables)


async def test_a_friend_is_challenged_and_the_winner_announced_with_curl(node, tmp_path):
    token, challenge, announce, follow = fenced(page("api.md"), "sh")
    links = (await run(token + challenge, node, tmp_path)).split()
    assert (await run(challenge, node, tmp_path)).split() == links
    announcing = asyncio.create_task(run(announce, node, tmp_path))
    async with connect(node.url) as ana, connect(node.url) as bob:
        hers, his = await ana.join(links[0]), await bob.join(links[1])
        await hers.until(lambda _: hers.turn)
        await hers.resign()
        await finish(his)
    assert await announcing == 'Won by "Bob"\n'

    links = (await run(challenge.replace("4711", "4712"), node, tmp_path)).split()
    async with connect(node.url) as ana, connect(node.url) as bob:
        for game in [await ana.join(links[0]), await bob.join(links[1])]:
            await game.until(lambda _, game=game: game.turn)
            await game.resign()
    assert await run(announce, node, tmp_path) == "Won by nobody\n"

    async def followed():
        await run(follow, node, tmp_path)
        lines = (tmp_path / "results.jsonl").read_text("utf-8").splitlines()
        return [line for line in map(json.loads, lines) if line["match"] == his.code]

    assert await eventually(followed) == await followed()


async def test_a_player_is_found_banned_and_let_back_and_a_match_deleted(node, tmp_path):
    status, find, ban, unban, delete = fenced(page("moderation.md"), "sh")
    async with connect(node.url, name="Zoë") as zoe:
        game = await finish(await zoe.create())
    found = await run(find, node, tmp_path)
    assert found.startswith(game.code) and f"{zoe.player}  won  Zoë" in found
    said = await run(f"{ban}{status}hotcold admin ban\n{unban}", node, tmp_path, PLAYER=zoe.player)
    assert "Banned           1 player" in said and f"{zoe.player}  Zoë" in said
    said = await run(delete + delete + find, node, tmp_path, LINK=game.link)
    assert said == f"Deleted {game.code}.\nAlready deleted: {game.code}.\nNo match was found.\n"


def test_the_limits_are_those_in_force():
    for limit in (
        f"at most {matches.LONGEST_WAIT_SECONDS} seconds",
        f"over {new_match.BODY_BYTES:,} bytes",
        f"over {matches.OPENINGS_PER_SECOND} matches a second",
        f"({matches.OPENINGS_AT_ONCE:,} at once)",
        f"{matches.MOST_WAITING:,} requests are waiting",
    ):
        assert limit in page("api.md")
