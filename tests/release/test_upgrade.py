"""A data folder and a dump that the released program wrote carry on under today's."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

import pytest

from hotcold_protocol.wire import commands, events
from tests.release import features
from tests.release.installs import TODAY
from tests.release.test_format_1 import holds
from tests.support.processes import ServerProcess, require

UNLIMITED = ("--commands-per-second", 0)
# No guess is right by chance, a bot needs some forty of them, and no clock ends the round.
ENDLESS = {"mode": "hilo", "high": 10**12, "seats": 2, "countdown_seconds": 0, "round_seconds": 0}


class Past(NamedTuple):
    folder: Path
    tokens: tuple[str, str]
    finished: list[str]
    race: str
    bot_race: str
    answers: dict[str, list]
    """What the released server answered last, by path."""


def get(server, path):
    """The lines of the answer, of which JSON has one and JSON Lines several."""
    with urlopen(server + path, timeout=30) as response:
        return [json.loads(line) for line in response]


def guesses_in(game, player):
    clues = (event for event in game.events if isinstance(event, events.Clue))
    return [clue for clue in clues if clue.player == player]


def bot_in(game):
    return next(seat.id for seat in game.state.present if seat.bot)


@pytest.fixture(scope="module")
def past(released, tmp_path_factory):
    require("redis-server", "valkey-server")
    folder = tmp_path_factory.mktemp("past")

    async def play(ana, ben):
        # First, so that the bot thinks while she plays the rest.
        bot_race = await ana.create(**ENDLESS, format="sprint")
        await ana.request(commands.AddBot(bot_race.code, "steady"))

        finished = [game.code for game in await features.use_the_released_features(ana, ben)]
        await features.counted(ana, finished)
        paths = [f"/api/players/{ana.player}", "/api/leaderboard"]
        answers = {path: get(ana.server, path) for path in paths}
        # A sentence for people, which says what counts from now on.
        del answers["/api/leaderboard"][0]["method"]

        race = await ana.create(**ENDLESS)
        await (await ben.join(race.code)).guess(2)
        await race.guess(1)
        await bot_race.until(lambda _: guesses_in(bot_race, bot_in(bot_race)))
        return Past(folder, (ana.token, ben.token), finished, race.code, bot_race.code, answers)

    store = ("--data-dir", folder / "games")
    with ServerProcess(folder, *store, *UNLIMITED, program=released.program) as node:
        past = features.as_ana_and_ben(node.url, play)
        assert node.stop() == 0
    released.run("admin", "dump", folder / "games.jsonl", *store)
    return past


def dumped(past, code):
    lines = map(json.loads, (past.folder / "games.jsonl").read_text("utf-8").splitlines())
    return [line for line in lines if line.get("match") == code]


@pytest.fixture(params=["data folder", "dump"])
def upgraded(request, past, tmp_path):
    """The URL of today's server, on what the released one left."""
    games = tmp_path / "games"
    if request.param == "dump":
        TODAY.run("admin", "import", past.folder / "games.jsonl", "--data-dir", games)
    else:
        shutil.copytree(past.folder / "games", games)
    with ServerProcess(tmp_path, "--data-dir", games, *UNLIMITED) as node:
        yield node.url
        assert node.stop() == 0


def test_the_records_stand_and_the_open_matches_are_played_to_their_end(past, upgraded):
    for path, answer in past.answers.items():
        assert holds(get(upgraded, path), answer), path

    async def play_on(ana, ben):
        before = (await ana.request(commands.GetStats())).profile
        for code in past.finished:
            assert (await ana.watch(code)).state.seq == dumped(past, code)[-1]["seq"]

        race, bens = await ana.join(past.race), await ben.join(past.race)
        assert [clue.value for clue in race.turn.clues + bens.turn.clues] == [1, 2]
        await bens.resign()
        await features.finish(race)
        assert race.state.ended.winners == (ana.player,)

        # The bot goes on by itself, and from the clues that it had: it never guesses outside them.
        bot_race, last_seq = await ana.join(past.bot_race), dumped(past, past.bot_race)[-1]["seq"]
        bot = bot_in(bot_race)
        await bot_race.until(lambda _: guesses_in(bot_race, bot)[-1].seq > last_seq)
        await features.finish(bot_race)
        await bot_race.reveal()
        low, high = 1, ENDLESS["high"]
        for clue in guesses_in(bot_race, bot):
            assert low <= clue.value <= high
            too_low = clue.direction == "too_low"
            low, high = (clue.value + 1, high) if too_low else (low, clue.value - 1)

        await features.counted(ana, [*past.finished, race.code, bot_race.code])
        assert (await ana.request(commands.GetStats())).profile.matches == before.matches + 2

    features.as_ana_and_ben(upgraded, play_on, *past.tokens)
    for code in (past.race, past.bot_race):
        assert "verified" in TODAY.run("verify", code, "--server", upgraded).lower()
