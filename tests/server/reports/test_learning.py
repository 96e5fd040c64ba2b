import csv
import io

import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.admin.commands import Admin
from hotcold_server.redis.scan import every_key
from hotcold_server.reports import accuracy, making
from hotcold_server.runtime.workers import Workers


@pytest.fixture(autouse=True)
def judged(monkeypatch):
    """Runs the workers' jobs in this process, and lists the matches that `Accuracy` was made of."""
    codes = []

    async def run(_, job, *arguments):
        if making.Accuracy() in arguments:
            codes.append(arguments[0])
        return job(*arguments)

    monkeypatch.setattr(Workers, "run", run)
    return codes


async def play(rig, player, *values, **settings):
    code = await player.create(**settings)
    await player.guess(code, *values)
    await rig.node.projections.caught_up("records", 30)
    return code


async def own_chart(player):
    matches = (await player.do("get_accuracy"))["accuracy"]["matches"]
    return [(one["match"], one["accuracy"]) for one in matches]


async def column(rig, path):
    text = (await rig.get(path))[2].decode()
    return [row["accuracy"] for row in csv.DictReader(io.StringIO(text))]


@pytest.mark.parametrize("mode", ["classic", "both", "warmcold", "hilo"])
async def test_a_second_try_is_judged_as_if_it_had_been_played(rig, mode):
    ana = await rig.player()
    code = await play(rig, ana, 50, 90, 20, 37, mode=mode)
    log, before = await rig.export(code), (await ana.do("get_stats"))["profile"]
    where = {"match": code, "player": before["player"], "guess": 2}
    first = (await ana.do("get_review", match=code))["review"]["players"][0]["guesses"][1]
    tried = {
        value: (await ana.do("try_again", **where, value=value))["tried"]
        for value in (90, first["best"], 60, 37)
    }
    assert tried[90] == first and tried[first["best"]]["verdict"] == "best"
    assert (await rig.export(code), (await ana.do("get_stats"))["profile"]) == (log, before)
    for value in (60, 37):
        real = await play(rig, ana, *dict.fromkeys((50, value, 37)), mode=mode)
        review = (await ana.do("get_review", match=real))["review"]
        assert tried[value] == review["players"][0]["guesses"][1]


async def test_a_second_try_that_could_not_have_been_played_is_refused(rig):
    ana = await rig.player()
    code = await play(rig, ana, 50, 37, rounds=2)
    await ana.wait_for(type="round_started", round=2)
    await ana.guess(code, 50, round=2)
    asked = {"match": code, "player": ana.id, "guess": 2, "value": 9}
    for wrong, refusal in [
        ({"value": 50}, "not_allowed"),
        ({"value": 101}, "out_of_range"),
        ({"guess": 0}, "bad_message"),
        ({"guess": 3}, "bad_message"),
        ({"player": "nobody"}, "bad_message"),
        ({"round": 2, "guess": 1}, "not_ended"),
    ]:
        assert (await ana.ask("try_again", **asked | wrong))["code"] == refusal


async def test_only_its_player_learns_from_a_sealed_daily_number(rig):
    rig.ahead_ms = DAY_MS - rig.clock() % DAY_MS
    ana, bob = await rig.player(), await rig.player()
    code = (await ana.do("daily"))["match"]
    await ana.guess(code, 50, 25, 37)
    await rig.node.projections.caught_up("records", 30)
    asked = {"match": code, "player": ana.id, "guess": 2, "value": 29}
    assert (await ana.do("try_again", **asked))["tried"]["verdict"] == "best"
    for value in (29, 50, 37):
        assert (await bob.ask("try_again", **asked | {"value": value}))["code"] == "sealed"
    assert await own_chart(ana) == [(code, 71)]
    tables = [f"/api/matches/{code}/{name}.csv" for name in ("guesses", "rounds", "standings")]
    tables.append(f"/api/players/{ana.id}/accuracy.csv")
    assert [await column(rig, path) for path in tables] == [[""] * 3, [""], [""], []]
    rig.ahead_ms += DAY_MS
    each = ["100", "42", "71"]
    assert [await column(rig, path) for path in tables] == [each, ["71"], ["71"], ["71"]]


async def test_a_match_is_judged_once_and_outlasts_a_rebuild_and_its_log(
    redis_rig, judged, monkeypatch
):
    rig = redis_rig
    ana = await rig.player()
    codes = [await play(rig, ana, 50, 25, 37), await play(rig, ana, 50, 37, mode="hilo")]
    path = f"/api/players/{ana.id}/accuracy"
    assert judged == [], "play pays nothing"
    with monkeypatch.context() as patched:
        patched.setattr(accuracy, "WORK_SECONDS", -1)
        assert await rig.json(path) == {"matches": [], "pending": 2}
    chart = await own_chart(ana)
    assert [code for code, _ in chart] == codes and chart[0][1] == 71
    assert not any("match" in one for one in (await rig.json(path))["matches"]), "unlisted"

    unseen = await play(rig, ana, 50, 25, 37)
    await Admin(rig.node.store, clock=rig.clock).rebuild()
    rig.ahead_ms += 2 * DAY_MS
    later = await rig.start(retention_days=1)
    await later.upkeep.expire()
    assert (await rig.get(f"/api/matches/{unseen}/events"))[0] == 404
    again = await rig.player(node=later, token=ana.token)
    assert await own_chart(again) == [*chart, (unseen, 71)]
    assert sorted(judged) == sorted([*codes, unseen])


async def test_a_deleted_match_takes_its_marks_with_it(redis_rig):
    rig = redis_rig
    ana = await rig.player()
    deleted, kept = [await play(rig, ana, 50, 37) for _ in range(2)]
    assert len(await own_chart(ana)) == 2
    await Admin(rig.node.store, clock=rig.clock).delete([deleted])
    (key,) = await every_key(rig.store.shards, "*:accuracy:*")
    assert kept in key.decode()
