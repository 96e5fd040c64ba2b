"""A mode is one row: a copy of hotcold that has gained one plays it through the real program."""

import re
from urllib.request import urlopen

import pytest

from tests.support.copies import with_modes
from tests.support.processes import ServerProcess

TINY = """"tiny": ModeRow("Tiny", "Three numbers.",
    ModeRules(high=3, attempts=3, direction=True, score_percent=200)),
"""
MIRROR = """"mirror": ModeRow("Mirror", "You answer.", ModeRules(high=8, reverse=True)),
"""


@pytest.fixture(scope="module")
def newer(tmp_path_factory):
    copy = with_modes(tmp_path_factory.mktemp("newer"), TINY + MIRROR)
    with ServerProcess(copy.folder, "--memory", env=copy.env) as node:
        copy.url, copy.at = node.url, ("--server", node.url)
        yield copy


def play_tiny(newer):
    said = newer.hotcold("play", "--mode", "tiny", *newer.at, input="1\n2\n3\n")
    return re.search(r"Match (\w+)", said)[1], said


def test_a_new_row_is_played_verified_reviewed_and_counted(newer):
    code, said = play_tiny(newer)
    assert "Find the number from 1 to 3 in 3 attempts." in said
    assert re.search(r"Score: (780|560|340)\.", said) and "Fair play verified" in said
    assert "Verified" in newer.hotcold("verify", code, *newer.at)
    assert "one of 3 numbers" in newer.hotcold("review", code, *newer.at)
    assert "tiny 1–3: found 1 of 1" in newer.hotcold("stats", *newer.at)
    assert "You: rating" in newer.hotcold("leaderboard", "--mode", "tiny", *newer.at)
    assert "tiny 1 to 3" in newer.hotcold("arena", "easy", "steady", "perfect", "--mode", "tiny")


def test_a_new_reverse_row_needs_no_code_of_its_own(newer):
    said = newer.hotcold("play", "--mode", "mirror", *newer.at, input="too low\ncorrect\n")
    assert "is it 6?" in said and "The computer found it in 2 guesses." in said
    assert "mirror" not in newer.hotcold("leaderboard", "--help") + newer.hotcold("arena", "--help")


def test_the_page_and_the_manual_list_a_new_row(newer):
    with urlopen(f"{newer.url}/static/match/vocabulary.js", timeout=30) as module:
        assert b"Three numbers." in module.read()
    for page in ("rules.md", "protocol.md", "schema.json"):
        assert "tiny" in (newer.folder / "docs" / page).read_text("utf-8")


def test_a_log_outlives_the_new_row_too(newer, tmp_path):
    code, _ = play_tiny(newer)
    (log := tmp_path / "tiny.jsonl").write_text(newer.hotcold("export", code, *newer.at))
    later = with_modes(tmp_path / "later", "")
    later.edit_modes("RETIRED: tuple[str, ...] = (", 'RETIRED = ("tiny", ')
    assert "Verified" in later.hotcold("verify", log)
    assert "in 3 attempts" in later.hotcold("replay", log, "--speed", "0")
