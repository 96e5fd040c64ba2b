"""A program written against a release keeps working: the surface may gain, and never lose."""

import pytest

from tests.release.surface import RELEASED, surface


def test_nothing_that_was_released_is_gone_or_changed():
    assert sorted(set(RELEASED.read_text().splitlines()) - surface()) == []


def test_nothing_becomes_public_unnoticed():
    added = sorted(surface() - set(RELEASED.read_text().splitlines()))
    assert added == [], "If these are meant to last, run: python -m tests.release.surface"


@pytest.mark.parametrize(
    "path",
    [
        *("/", "/m/CODE", "/healthz", "/metrics", "/api/matches", "/api/daily"),
        *(f"/api/matches/CODE/{part}" for part in ("events", "guesses.csv", "rounds.csv")),
        "/api/matches/CODE/review?round=1",
        "/api/players/PLAYER?before=9",
        "/api/leaderboard?mode=hilo&period=today&bots=true",
    ],
)
async def test_each_released_route_answers(rig, path):
    ana = await rig.player()
    code = await ana.create()
    await ana.guess(code, 37)
    assert (await rig.get(path.replace("CODE", code).replace("PLAYER", ana.id)))[0] == 200
