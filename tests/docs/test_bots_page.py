import re

import pytest

from hotcold_clients.bots.levels import THINKING_MS
from hotcold_protocol.client import Turn, connect
from tests.clients.bots.programs import EXAMPLES, finished, hotcold
from tests.docs.pages import fenced, page, table_headed

PAGE = page("bots.md")
FILES = dict(re.findall(r"Save this as `(\w+\.py)`.*?```python\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture(autouse=True)
def saved_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in FILES.items():
        (tmp_path / name).write_text(source)


@pytest.mark.parametrize("step", fenced(PAGE, "console"), ids=lambda step: step.split()[3])
async def test_the_arena_prints_what_the_tutorial_shows(step):
    command, shown = step.split("\n", 1)
    assert await finished(await hotcold(*command.split()[2:])) == (0, shown, "")


async def test_the_live_examples_play_one_match(server):
    async with connect(server) as host:
        game = await host.create(seat=False, seats=2, countdown_seconds=0)
        lines = fenced(PAGE, "sh")[0].replace("CODE", game.link).splitlines()
        bots = [await hotcold(*line.split()[1:], "--fast") for line in lines]
        assert [(await finished(bot))[0] for bot in bots] == [0, 0]
        await game.until(lambda state: state.ended)
    assert {seat.name for seat in game.state.present} == {"thermometer", "Perfect bot"}
    assert all(row.found and row.guesses <= 5 for row in game.state.round.ended.results)


def test_the_tutorial_ends_with_the_example_file():
    assert FILES["thermometer.py"] == (EXAMPLES / "thermometer.py").read_text()


def test_the_tables_match_the_code():
    fields = {row[0].strip("`") for row in table_headed(PAGE, "Field of `Turn`")[1:]}
    assert fields == set(Turn.__struct_fields__)
    assert {row[0].strip("`"): row[-1] for row in table_headed(PAGE, "Level")[1:]} == {
        level: f"{least / 1000}–{most / 1000}" for level, (least, most) in THINKING_MS.items()
    }
