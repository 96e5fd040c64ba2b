"""Running the operator's guide as a shell would, and games to run it on."""

import json
import os
import subprocess
from pathlib import Path

from hotcold_protocol.client.fetch import fetch
from tests.docs.pages import ROOT, fenced, page
from tests.support.processes import HOTCOLD

DEPLOY = ROOT / "deploy"
GUIDE = page("operating.md") + page("backup.md")
PATH = f"{Path(HOTCOLD).parent}{os.pathsep}{os.environ['PATH']}"


def shell(script, folder, **variables):
    """What a script printed. It must succeed."""
    env = {**os.environ, "PATH": PATH, **variables}
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def example(words):
    """The guide's one code block that has these words."""
    (block,) = (block for block in fenced(GUIDE, "sh") if words in block)
    return block


async def halve(game):
    """Guesses the middle of what is still possible."""
    ((low, high),) = game.turn.possible
    return await game.guess((low + high) // 2)


async def finish(game):
    async for _ in game.turns():
        await halve(game)
    return game


async def stored_log(server, code):
    text = await fetch(server, f"/api/matches/{code}/events")
    return [json.loads(line) for line in text.splitlines()]
