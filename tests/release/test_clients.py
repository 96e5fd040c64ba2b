"""The released clients work on today's server.

Each test runs as Ana, who has already used every feature that the server has.
"""

import json
import re
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest

from hotcold_protocol.client import Game
from tests.release import features
from tests.release.installs import Install, output_of
from tests.support.processes import ServerProcess
from tests.support.terminal import CTRL_C, Piped, Terminal

LIBRARY_USER = Path(__file__).with_name("library_user.py")
# The release checks only the revisions of the rules that it knows, and says so.
ASKS_FOR_AN_UPDATE = "update hotcold to check it"


class Player(NamedTuple):
    client: Install
    server: str
    env: dict[str, str]
    token: str
    games: list[Game]

    def library(self, *act):
        return json.loads(
            output_of(self.client.python, LIBRARY_USER, self.server, self.token, *act)
        )

    def run(self, *words):
        return self.client.run(*words, "--server", self.server, env=self.env)

    def start(self, kind, *words):
        return kind(*words, "--server", self.server, env=self.env, program=self.client.program)


def in_history(games):
    return {game.code for game in games if game.state.ended.reason != "abandoned"}


@pytest.fixture(scope="module")
def ana(released, tmp_path_factory):
    async def play(ana, ben):
        games = await features.use_every_feature(ana, ben)
        await features.counted(ana, in_history(games))
        return games

    folder = tmp_path_factory.mktemp("ana")
    env = {"XDG_CONFIG_HOME": str(folder)}
    flags = ("--memory", "--commands-per-second", 0)
    with ServerProcess(folder, *flags) as node:
        # The terminal makes her identity, and the libraries borrow its token.
        released.run("stats", "--name", "Ana", "--server", node.url, env=env)
        (identity,) = folder.glob("hotcold/identities/*.json")
        token = json.loads(identity.read_text())["token"]
        games = features.as_ana_and_ben(node.url, play, token)
        yield Player(released, node.url, env, token, games)


def test_the_library_plays_a_race_and_watches_it_live(ana):
    race = ana.library("play")
    assert race["found"] == ["found", "found"]
    assert race["watched"] == race["played"]
    assert race["secrets_seen"] == [True, True]


def test_the_library_follows_each_of_her_matches_to_its_end(ana):
    assert ana.library("watch", *(game.code for game in ana.games)) == {
        game.code: {
            "events": list(range(1, game.state.ended.seq + 1)),
            "winners": list(game.state.ended.winners),
        }
        for game in ana.games
    }


def test_the_library_reads_her_records(ana):
    pages = ana.library("records")
    history = [played for page in pages for played in page["history"]]
    assert {played.get("match") for played in history} >= in_history(ana.games)
    assert {bests["mode"] for bests in pages[0]["bests"]} >= {*features.RELEASED_MODES} - {
        "reverse"
    }
    assert (pages[0]["name"], pages[0]["best_daily_streak"]) == ("Ana", 1)


def test_the_terminal_shows_her_records_and_the_leaderboard(ana):
    pages = [ana.run("stats", "--name", "Ana")]
    while older := re.search(r"--before (\S+)", pages[-1]):
        pages.append(ana.run("stats", "--name", "Ana", "--before", older[1]))
    assert [code for code in in_history(ana.games) if code not in "".join(pages)] == []

    player = re.search(r"Ana\b.*\b([0-9a-f]{20})\b", ana.run("leaderboard"))[1]
    assert "warmcold" in ana.run("stats", player)


def test_the_plain_terminal_tells_each_kind_of_her_matches_to_its_end(ana):
    # Two matches that were opened alike and have the same kinds of event are told alike.
    kinds = {
        (game.state.settings, game.state.created.kind, frozenset(map(type, game.events))): game.code
        for game in ana.games
    }
    with ExitStack() as running:
        watchers = {
            code: running.enter_context(ana.start(Piped, "watch", code)) for code in kinds.values()
        }
        for code, watcher in watchers.items():
            assert watcher.process.wait(60) == 0 == watcher.finish(), watcher.text
            watcher.hear(f"Match {code}")
            watcher.hear("(wins|share) the match|The game is over|The match was abandoned")


def test_the_plain_terminal_plays_and_watches(ana):
    with ana.start(Piped, "play", "--name", "Ana") as player:
        code = player.hear(r"Match (\w{6})")[1]
        with ana.start(Piped, "watch", code) as watcher:
            watcher.hear("Round 1 of 1 is open")
            guesses = player.find_the_number()
            watcher.hear(rf"The number was {guesses[-1]}\.")
            watcher.hear(ASKS_FOR_AN_UPDATE)
            assert watcher.finish() == 0
        player.hear(f"You found it in {len(guesses)} guess")
        player.hear(ASKS_FOR_AN_UPDATE)
        player.hear("Your classic 1–100: best score")
        assert player.finish() == 0


def test_the_full_screen_plays_and_watches(ana):
    with ana.start(Terminal, "play", "--name", "Ana") as player:
        code = player.see(r"hotcold  (\w{6})")[1]
        with ana.start(Terminal, "watch", code) as watcher:
            watcher.see("Ana")
            guesses = player.find_the_number()
            player.see(f"You found it in {len(guesses)} guess")
            player.see("Your classic 1–100: best score")
            for terminal in (player, watcher):
                terminal.see("Fair play")
                terminal.type(CTRL_C)
                assert terminal.finish() == 0
