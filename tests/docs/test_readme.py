import asyncio
import re
import shlex
import subprocess

import pytest

from hotcold_protocol.client import connect
from hotcold_protocol.rules.game.ranges import middle
from tests.docs.pages import DOCS, ROOT, fenced, table_headed
from tests.support.processes import HOTCOLD

README = (ROOT / "README.md").read_text("utf-8")
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
COMMANDS = {to: command.strip("`") for to, command in table_headed(README, "To")[1:]}


def test_the_bot_is_the_example_that_the_tests_run_and_fits_in_20_lines():
    (bot,) = fenced(README, "python")
    assert bot == (ROOT / "clients/examples/halver.py").read_text()
    assert len(bot.splitlines()) <= 20


async def test_each_command_of_the_table_runs(server):
    async def run(to, code="", typed=""):
        words = shlex.split(COMMANDS[to].replace("CODE", code))[1:]
        command = [HOTCOLD, *words, "--server", server, *["--speed", "0"] * ("replay" in words)]
        done = await asyncio.to_thread(
            subprocess.run, command, input=typed, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    async with connect(server, name="Ana") as ana:
        game = await ana.create(seats=2, countdown_seconds=0)
        joined = asyncio.create_task(run("Join it", game.code, "resign\n"))
        async for turn in game.turns():
            await game.guess(middle(turn.possible))
        await joined
    others = [to for to in COMMANDS if to != "Join it"]
    said = await asyncio.gather(*(run(to, game.code, "quit\n") for to in others))
    for to, text in zip(others, said, strict=True):
        assert (
            (game.code in text or "Ana" in text) if "CODE" in COMMANDS[to] else "1 to 100" in text
        )


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        assert file.exists() and (not anchor or anchor in anchors(file)), target


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README] == []
