"""The figures in docs/rules.md are the ones that the rules give."""

import re

from bench import skill
from hotcold_clients.bots.levels import RUSH_THINKING_MS
from hotcold_protocol.rules.game.clues import BEYOND, FIXED_BANDS, RELATIVE_PERCENTS, relative_bands
from hotcold_protocol.rules.game.modes import attempts, resolve_settings, score
from hotcold_protocol.wire.commands import Create
from tests.docs.pages import page, table_headed
from tests.support.games import table

PAGE = page("rules.md")


def span(low, high):
    return f"{low} or more" if high == BEYOND else f"{low}–{high}" if low < high else str(low)


def test_the_first_game():
    game = table(secret=37)
    for value, *shown in table_headed(PAGE, "Guess")[1:]:
        clue = game.guess("ana", int(value))
        told = clue.direction.replace("_", " "), clue.temperature or "", span(*clue.possible[0])
        assert tuple(shown) == told
    assert f"score {game.results()['ana'].score}." in PAGE


def test_the_challenge():
    (_, *sizes), (_, *limits) = table_headed(PAGE, "Numbers")
    asked = (Create("hilo", high=int(size.replace(",", "")), challenge=True) for size in sizes)
    assert [str(attempts(resolve_settings(create))) for create in asked] == limits


def test_the_temperatures():
    def spans(bands):
        starts = [1, *(far + 1 for _, far in bands)]
        return {name: span(near, far) for near, (name, far) in zip(starts, bands, strict=False)}

    percents = {name: f"up to {percent}%" for name, percent in RELATIVE_PERCENTS}
    columns = spans(FIXED_BANDS), {"freezing": "beyond", **percents}
    columns += spans(relative_bands(100)), spans(relative_bands(10))
    assert table_headed(PAGE, "Temperature")[1:] == [
        [name, *(column.get(name, "") for column in columns)] for name, _ in relative_bands(100)
    ]


def test_the_scores():
    (_, *guesses), *rows = table_headed(PAGE, "Found on guess")
    for mode, *points in rows:
        settings = resolve_settings(Create(mode.strip("`")))
        reachable = [int(guess) for guess in guesses if int(guess) <= attempts(settings)]
        assert [str(score(settings, guess)) for guess in reachable] == [*filter(None, points)]


def test_the_rush_figures_name_the_simulated_players_and_the_bots_times():
    assert [row[0] for row in table_headed(PAGE, "Players")[1:]] == list(skill.PAIRS)
    for level, (least, most) in RUSH_THINKING_MS.items():
        assert re.search(rf"`{level}`( takes)? {least / 1000}–{most / 1000} s", PAGE)
