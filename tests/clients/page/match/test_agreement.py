"""What the page must know for itself is held to the Python that it mirrors."""

import hashlib
import json
from itertools import permutations
from pathlib import Path
from typing import get_args

import msgspec
import pytest_asyncio
from msgspec.structs import replace
from playwright.async_api import expect

from hotcold_protocol.analysis.export.share import share_link, share_text
from hotcold_protocol.rules.game import clues, modes, ranking, timing
from hotcold_protocol.rules.identity import letters, names
from hotcold_protocol.terminal.commands.numbers import read_number
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.modes import FORMAT_1_RULES, MODES, ModeRules
from hotcold_protocol.wire.vocabulary import Reaction
from tests.clients.page.site import in_browser, open_site
from tests.support import games
from tests.support.games import table

pytestmark = in_browser


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def ana(chromium):
    """One page for all the tests that only call its functions."""
    async with open_site(chromium) as site:
        yield await site.visit()


def plain(value):
    return json.loads(msgspec.json.encode(value))


async def constant(visitor, module, name):
    script = "async ([path, name]) => (await import(`./static/${path}`))[name]"
    return await visitor.page.evaluate(script, [module, name])


async def test_numbers_are_read_as_the_terminal_reads_them(ana):
    def terminal(typed):
        try:
            return read_number(typed)
        except ValueError as hint:
            return str(hint)

    cases = json.loads(Path(games.__file__).with_name("typed_numbers.json").read_text("utf-8"))
    read = await ana.call("match/numbers.js", "readNumber", *([typed] for typed, _ in cases))
    assert [None if isinstance(got, str) else got for got in read] == [want for _, want in cases]
    assert read == [terminal(typed) for typed, _ in cases]


async def test_names_are_told_apart_as_the_rules_tell_them(ana):
    twins = {chr(twin): latin for twin, latin in letters._AS_LATIN.items()}
    assert await constant(ana, "match/names.js", "AS_LATIN") == twins
    rooms = [*permutations(["Ana", "Ana", "Ana (2)", "\u0410na"])]
    rooms += [("Bill", "BiII", "Ｂill", "Bill (bot)", "bill"), ("❤", "❤\ufe0f", "Zoë", "Zo\u0451")]
    labels = [
        names.told_apart(tuple((str(n), one) for n, one in enumerate(room))) for room in rooms
    ]
    shown = await ana.call("match/names.js", "toldApart", *([list(room)] for room in rooms))
    assert shown == [list(room.values()) for room in labels]


async def test_sha256_is_right_on_both_sides_of_each_block_boundary(ana):
    texts = ["é:−5", *(("0123456789abcdef" * 9)[:length] for length in range(131))]
    hashes = await ana.call("match/fairness.js", "sha256", *([t] for t in texts))
    assert hashes == [hashlib.sha256(text.encode()).hexdigest() for text in texts]


async def test_what_the_page_says_of_modes_and_bands_is_what_the_rules_do(ana):
    every = [modes.resolve_settings(c.Create(name)) for name in MODES]
    every += [replace(one, mode_rules=msgspec.UNSET) for one in every if one.mode in FORMAT_1_RULES]
    every += [replace(every[0], mode_rules=ModeRules(high=9, attempts=3, temperature="relative"))]
    calls = [[plain(settings)] for settings in every]
    assert await ana.call("match/modes.js", "attempts", *calls) == [*map(modes.attempts, every)]
    assert await ana.call("match/modes.js", "bandsOf", *calls) == [
        [band for band, _ in reversed(clues.bands(settings))] for settings in every
    ]

    tops = (2, 10, 127, 128, 1000, 2**32 - 1, 2**32, 10**12)
    challenges = [
        modes.resolve_settings(c.Create("hilo", high=top, challenge=True)) for top in tops
    ]
    limits = await ana.call("match/modes.js", "attempts", *([plain(s)] for s in challenges))
    assert limits == [modes.attempts(settings) for settings in challenges]

    assert list(await constant(ana, "stage/crowd.js", "REACTIONS")) == list(get_args(Reaction))
    assert await constant(ana, "room/desk.js", "MOST_SEATS") == modes.MOST_SEATS
    for quality, most in (await constant(ana, "board/score.js", "QUALITIES")).items():
        assert timing.quality(most) == quality
        assert quality == "poor" or timing.quality(most + 1) != quality
    helped = {band: far for band, *far in await constant(ana, "start/help.js", "BANDS")}
    for band, limit in clues.FIXED_BANDS[:-1]:
        assert helped[band][0].endswith(f"–{limit}")
    for band, percent in clues.RELATIVE_PERCENTS:
        assert helped[band][1] == f"up to {percent}%"
    await ana.press("Help")
    points = modes.score(modes.resolve_settings(c.Create()), 3)
    await expect(ana.page.get_by_role("dialog")).to_contain_text(f"800 + 70 = {points}")


async def test_a_match_is_shown_by_its_own_rules_not_the_pages_table(site, monkeypatch):
    rules = ModeRules(high=100, attempts=4, direction=True, score_percent=100)
    with monkeypatch.context() as earlier:
        earlier.setitem(MODES, "classic", MODES["classic"]._replace(rules=rules))
        game = await (await site.client()).create(seats=2, countdown_seconds=0)
    ana = await site.join(game)
    await ana.sees("4 attempts left")
    await ana.guess(50)
    await ana.sees("3 attempts left")
    await expect(ana.main.locator("p.heat")).to_have_count(0)


def varied_games():
    for format in ("duel", "sprint"):
        game = table("ana", "ben", "cy", "di", rounds=4, format=format)
        for misses in [(2, 1, 9), (0, 3, 1), (1, 1, 2)]:
            number = game.state.round.number
            for player, count in zip(("cy", "ben", "ana"), misses, strict=True):
                game.wait(700 * count + 100)
                if game.state.round.number == number:
                    game.guess(player, *range(90, 90 - 9 * count, -9)[:6], 37)
            if game.state.round.number == number:
                game.send("di", c.Resign(game.code, number))
        yield game
    yield (cut_short := table("ana", "ben", "cy", rounds=3))
    cut_short.guess("ana", 37)
    cut_short.guess("cy", 50, 37)
    cut_short.send("ana", c.Remove(cut_short.code, "cy"))
    cut_short.guess("ben", 10, 20, 37)
    yield (far := table("ana", "ben", "cy", format="sprint", first_to=2, round_trips={"ana": 250}))
    far.wait(1000)
    far.guess("ben", 37)
    far.wait(100)
    far.guess("ana", 37)
    far.wait(1000)
    far.guess("cy", 37)
    far.wait(1000)
    far.send("cy", c.Leave(far.code))
    assert far.state.rounds_won("ana") == far.state.rounds_won("cy") == 1
    yield (walkover := table("ana", "ben", format="sprint", first_to=3))
    walkover.guess("ben", 37)
    walkover.send("ben", c.Leave(walkover.code))
    yield (long := table("ana", mode="hilo", low=-1000, high=1000))
    long.guess("ana", *range(30), 37)
    yield (lost := table("ana", "ben", mode="expert"))
    lost.guess("ben", 37)
    lost.guess("ana", *range(1, 8))
    yield (reverse := table("ana", mode="reverse"))
    reverse.send("ana", c.Answer(reverse.code, 1, 50, "too_low"))
    reverse.send("ana", c.Answer(reverse.code, 1, 75, "correct"))


async def test_the_shared_result_and_the_running_standings_are_pythons(ana):
    script = """async (events) => {
        const { fold } = await import("./static/match/state.js");
        const { standings } = await import("./static/match/standings.js");
        const { shareLink, shareText } = await import("./static/match/share.js");
        const state = fold(events);
        const shared = [shareText(state, "ana"), shareLink(state, "https://here")];
        return [shared, standings({ ...state, ended: undefined })];
    }"""
    for game in list(varied_games()):
        shared, standings = await ana.page.evaluate(script, plain(game.seen_by("ana")))
        assert shared == [share_text(game.state, "ana"), share_link(game.state, "https://here")]
        expected = plain(ranking.standings(game.state))
        assert standings == [{k: v for k, v in row.items() if k != "rank"} for row in expected]


async def test_a_scene_of_clues_goes_by_time_net_of_the_network(ana):
    script = """async (events) => {
        const { fold } = await import("./static/match/state.js");
        const { sceneOfClues } = await import("./static/stage/scene.js");
        return sceneOfClues(fold(events).rounds[0]).beats.map(({ ms, player }) => [ms, player]);
    }"""
    game = table("ana", "ben", round_trips={"ana": 250})
    for values in ((50, 60), (37, 37)):
        for player, value, pause in zip(("ben", "ana"), values, (1000, 100), strict=True):
            game.wait(pause)
            game.guess(player, value)
    round = game.state.rounds[0]
    beats = sorted([ms, one] for one in round.hunts for ms in timing.clue_times(round, one))
    assert [player for _, player in beats] == ["ana", "ben"] * 2
    assert await ana.page.evaluate(script, plain(game.seen_by("ana"))) == beats


async def test_the_viewer_is_you_with_a_capital_where_a_sentence_begins(ana):
    said = await ana.call("match/words.js", "withNames", [{}, "{a} beat {a}. {a} left.", "a"])
    assert said == ["You beat you. You left."]
