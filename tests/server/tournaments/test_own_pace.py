"""Own-pace races on a server: a class's week, and what can go wrong in one."""

import csv
import io
import json
from random import Random

import pytest

from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.client import connect
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.admin.commands import Admin
from hotcold_server.admin.dump_reader import read_dump
from hotcold_server.tournaments import process_manager
from tests.server.archive.site import HOUR_MS, Site
from tests.server.yours.devices import device_of, shows
from tests.support.nodes import Rig, eventually
from tests.support.own_pace import body, counted, latest, open_race, secrets_of, sit, verified
from tests.support.tournaments import play_tables

TWO = {"mode": "hilo", "high": 40, "rounds": 2}


async def rows(rig, code, table, token=None):
    text = await body(rig, f"/api/tournaments/{code}/{table}.csv", token)
    return list(csv.DictReader(io.StringIO(text)))


async def test_thirty_play_over_seven_days_through_restarts_and_the_archive(redis_server, tmp_path):
    random, tokens = Random(1), [f"the token of pupil {number}" for number in range(30)]
    async with Site(redis_server, f"sqlite:///{tmp_path}/archive.sqlite") as site:
        site.draw = random.randrange

        async def next_day(restart):
            """What has ended is archived, and whatever the retention can take, it takes."""
            if restart:
                await site.stack.aclose()
                site.nodes.clear()
            site.ahead_ms += DAY_MS - HOUR_MS - 60_000
            if restart:
                await site.start(retention_days=1)
            await site.store.project()
            await site.an_hour_later()
            await site.node.upkeep.expire()

        await site.start(retention_days=1)
        teacher = await site.player("Teacher")
        code, token = await open_race(teacher, game={"mode": "hilo", "rounds": 3}), teacher.token
        secrets = await secrets_of(site.node, code)
        # The last two never get to the third number. Each of the others plays on up to three days.
        days = [sorted(random.choices(range(7), k=3 - (n >= 28))) for n in range(30)]
        scores, ids = [[0, 0] for _ in tokens], {}
        for day in range(7):
            for number in (n for n in range(30) if day in days[n]):
                pupil = await site.player(f"Pupil {number}", token=tokens[number])
                table, ids[pupil.id] = await sit(pupil, code), number
                for round in (r for r, on in enumerate(days[number], 1) if on == day):
                    secret = secrets[round - 1]
                    misses = random.sample(sorted({*range(1, 101)} - {secret}), number % 4)
                    await pupil.guess(table, *misses, round=round)
                    if (number, round) == (5, 2):
                        await pupil.do("resign", match=table, round=round)
                        continue
                    await pupil.guess(table, secret, round=round)
                    scores[number] = [scores[number][0] + 1, scores[number][1] + len(misses) + 1]
                if days[number][2:] == [day]:
                    await counted(pupil, code)
            done = {n for n in range(28) if days[n][-1] <= day}
            board = await site.json(f"/api/tournaments/{code}")
            assert {ids[row["player"]] for row in board["standings"]} == done
            await next_day(restart=day in (2, 6))

        assert not (await site.json(f"/api/tournaments/{code}"))["own_pace"].get("closed")
        site.ahead_ms += HOUR_MS
        teacher = await site.player("Teacher", token=token)
        await teacher.do("watch_tournament", tournament=code)
        board = await latest(teacher, "tournament_board", code, lambda board: board["ended"])
        merits = [(-found, guesses) for found, guesses in scores]
        expected = {n: (sorted(merits).index(merits[n]) + 1, *scores[n]) for n in range(30)}
        assert expected == {
            ids[row["player"]]: (row["rank"], row["own"]["found"], row["own"]["guesses"])
            for row in board["standings"]
        }
        assert "champion" not in board and board["own_pace"]["secrets"] == secrets
        table = await rows(site, code, "standings")
        assert expected == {
            ids[row["player"]]: (int(row["rank"]), int(row["found"]), int(row["guesses"]))
            for row in table
        }
        assert {ids[row["player"]] for row in table if row["status"] != "finished"} == {28, 29}
        assert len(await verified(site, code)) == 30
        assert (await site.json("/api/leaderboard?mode=hilo"))["leaders"] == []

        # The next race: an old link leads to it, and the chart and the CSV span both.
        again = (await teacher.do("race_again", tournament=code))["tournament"]
        assert (await teacher.do("race_again", tournament=code))["tournament"] == again
        called = await site.player(token=tokens[7])
        await called.do("follow_calls")
        while not any(
            c.get("tournament") == again for m in called.heard for c in m.get("calls", ())
        ):
            await called.read()
        async with connect(site.url, token=tokens[3]) as pupil:
            race = await pupil.enter(code)
            assert race.code == again and await secrets_of(site.node, again) != secrets
            await play_tables(race)
        chart = (await teacher.do("get_progress", tournament=code))["progress"]["races"]
        marks = {
            (race["number"], row["player"]): row["own"]["accuracy"]
            for race in chart
            for row in race["standings"]
        }
        assert len(marks) == 31 and marks[1, pupil.player] < 90 < marks[2, pupil.player]
        assert marks == {
            (int(row["race"]), row["player"]): int(row["accuracy"])
            for row in await rows(site, again, "progress", token)
        }
        (own,) = (one["match"] for one in board["tables"] if one["players"] == [pupil.player])
        summary = (await teacher.do("get_summary", match=own))["summary"]
        assert summary["players"][0]["accuracy"] == marks[1, pupil.player]
        headers = {"Authorization": f"Bearer {tokens[3]}"}
        assert (await site.get(f"/api/tournaments/{code}/progress.csv", headers=headers))[0] == 403


async def test_there_is_no_second_try_and_a_lost_report_is_found(rig, monkeypatch):
    monkeypatch.setattr(process_manager, "SEARCH_SECONDS", 0)
    olga, ana, bo, cy = [await rig.player(name) for name in ("Olga", "Ana", "Bo", "Cy")]
    code = await open_race(olga, game=TWO)
    tables = {player: await sit(player, code) for player in (ana, bo, cy)}
    assert not rig.node.tournaments.get(code).state.unfinished_tables

    await ana.guess(tables[ana], 37)
    assert (await ana.ask("leave", match=tables[ana]))["code"] == "not_allowed"
    await ana.do("withdraw", tournament=code)
    assert await sit(ana, code) == tables[ana]
    monkeypatch.setattr(rig.node.tournaments, "on_match_ended", lambda _: None)
    await ana.guess(tables[ana], 1, 37, round=2)
    assert (await counted(ana, code))["rank"] == 1
    assert (await olga.ask("replay_table", tournament=code, table=tables[ana]))["type"] == "error"

    await bo.guess(tables[bo], 37)
    await Admin(rig.node.store, clock=rig.clock).delete([tables[bo]])
    await olga.do("remove_entrant", tournament=code, player=cy.id)
    for player in (bo, cy):
        await player.socket.close()
    board = await latest(
        olga, "tournament_board", code, lambda b: "playing" not in str(b["standings"])
    )
    assert len(rig.node.tournaments.get(code).state.tables) == 3
    assert [row.get("finished") for row in board["standings"]] == [True, None, None]

    again = (await olga.do("race_again", tournament=code))["tournament"]
    cy = await rig.player("Cy", token=cy.token)
    assert (await cy.ask("enter", tournament=again))["code"] == "not_invited"
    await olga.do("see_numbers", tournament=again)
    assert (await olga.ask("enter", tournament=again))["code"] == "not_allowed"
    assert (await ana.ask("race_again", tournament=again))["code"] == "not_organiser"
    await olga.do("end_tournament", tournament=code)
    assert (await latest(olga, "tournament_board", code, lambda b: b["ended"]))[
        "champion"
    ] == ana.id
    await eventually(lambda: not rig.node.tournaments.get(code).state.unfinished_tables)
    assert len(await verified(rig, code)) == 2


async def test_a_table_that_is_closed_under_its_player_keeps_its_number(rig):
    olga, ana = await rig.player("Olga"), await rig.player("Ana")
    code = await open_race(olga, game=TWO)
    table = await sit(ana, code)
    await ana.guess(table, 37)
    await ana.guess(table, 20, round=2)
    await olga.do("remove_entrant", tournament=code, player=ana.id)
    ended = await ana.wait_for(type="round_ended", round=2)
    assert not {"secret", "salt", "closest"} & {*ended, *ended["results"][0]}
    await ana.wait_for(type="match_ended")
    check = verify(read_log("\n".join(map(json.dumps, ana.events()))).events, whole=True)
    assert (check.ok, check.rounds) == (True, 1), check.message
    for round, refusal in ((1, None), (2, "sealed")):
        assert (await ana.ask("get_hunts", tournament=code, round=round)).get("code") == refusal
        assert (await ana.ask("get_review", match=table, round=round)).get("code") == refusal
    await olga.do("end_tournament", tournament=code)
    await ana.wait_for(type="seal_lifted")
    await ana.do("get_review", match=table, round=2)


async def test_what_is_said_of_some_lanes_and_of_a_table_is_true_of_the_race(rig):
    olga, ana, bo = [await rig.player(name) for name in ("Olga", "Ana", "Bo")]
    code = await open_race(olga, game=TWO)
    await ana.guess(anas := await sit(ana, code), 37)
    await ana.do("resign", match=anas, round=2)
    for player in (bo, olga):
        await player.do("resign", match=await sit(player, code), round=1)
    asked = {"tournament": code, "round": 1, "players": [olga.id]}
    assert (await bo.do("get_hunts", **asked))["stage"]["result"] == "Nobody here found it."
    everybody = await bo.do("get_hunts", tournament=code, round=1)
    assert everybody["stage"]["result"].endswith("and nobody else did.")
    (line,) = (await ana.do("get_stats"))["profile"]["history"]
    assert (line["rounds_found"], line["rounds"]) == (1, 2)
    cy = await rig.player("Cy")
    await cy.guess(await sit(cy, code), 37)
    tied = await cy.do("get_hunts", tournament=code, round=1, players=[ana.id])
    assert tied["stage"]["result"].startswith("Of those here")


async def test_only_the_organisers_csv_of_an_open_race_has_accuracy_and_who_has_started(rig):
    olga, ana, bo = [await rig.player(name) for name in ("Olga", "Ana", "Bo")]
    code = await open_race(olga, game={**TWO, "rounds": 1})
    await sit(bo, code)
    await ana.guess(await sit(ana, code), 20, 37)
    await counted(ana, code)
    await latest(olga, "tournament_board", code, lambda b: "accuracy" in str(b["standings"]))

    async def shown(token):
        table = await rows(rig, code, "standings", token)
        return [(row["name"], bool(row["accuracy"])) for row in table]

    assert await shown(olga.token) == [("Ana", True), ("Bo", False)]
    for token in (None, ana.token, bo.token, "short"):
        assert await shown(token) == [("Ana", False)]


async def test_a_run_calls_who_came_late_to_an_earlier_race_and_says_what_was_missed(rig):
    olga, ana, late, gone = [await rig.player(name) for name in ("Olga", "Ana", "Late", "Gone")]
    anas, lates = await device_of(rig, ana), await device_of(rig, late)
    first = await open_race(olga, game=TWO)
    for player in (ana, gone):
        await player.do("enter", tournament=first)
    second = (await olga.do("race_again", tournament=first))["tournament"]
    await shows(anas, "race")
    titles = {row["tournament"]: row["title"] for row in (await olga.do("get_open"))["tournaments"]}
    assert titles == {first: "Play any time", second: "Play any time, race 2"}
    await late.do("enter", tournament=first)
    await olga.do("remove_entrant", tournament=first, player=gone.id)
    await olga.do("end_tournament", tournament=second)
    assert "missed race 2" in (await shows(anas, "-race"))["text"]

    third = (await olga.do("race_again", tournament=second))["tournament"]
    assert (await shows(lates, "race"))["tournament"] == third
    await shows(anas, "race", "-race")
    assert (await gone.ask("enter", tournament=third))["code"] == "not_invited"


async def test_a_jump_of_the_clock_closes_and_unseals_nothing(rig):
    olga, ana = await rig.player("Olga"), await rig.player("Ana")
    code = await open_race(olga, game=TWO, closes_in_seconds=3600)
    table = await sit(ana, code)
    await ana.guess(table, 37)
    clock, before = rig.node._clock, rig.clock()
    clock.steady, clock.trusted, clock.short_of = False, lambda: before, lambda _: before
    rig.ahead_ms += DAY_MS
    await rig.node.tournaments.get(code).wake()
    await ana.guess(table, 20, round=2)
    assert "secret" not in await body(rig, f"/api/tournaments/{code}/events")
    assert "secret" not in await body(rig, f"/api/matches/{table}/events")


async def test_settings_that_would_time_or_show_a_table_are_refused(rig):
    olga = await rig.player()
    games = [{"mode": "reverse"}, {"round_seconds": 9}, {"public": True}, {"format": "sprint"}]
    times = [{"closes_in_seconds": seconds} for seconds in (0, 0.9, 90 * 86_400 + 1)]
    other = {"system": "ladder", "closes_in_seconds": 5}
    for asked in (*({"game": game} for game in games), *times, {"entrants": 2}, other):
        reply = await olga.ask("create_tournament", **{"system": "own_pace", **asked})
        assert reply["code"] == "bad_settings", asked
    board = await rig.json(f"/api/tournaments/{await open_race(olga)}")
    game = board["settings"]["game"]
    assert (game["mode"], game["rounds"], len(board["own_pace"]["commitments"])) == (
        "classic",
        5,
        5,
    )
    assert board["own_pace"]["closes_at"] == pytest.approx(rig.clock() + 7 * DAY_MS, abs=60_000)


async def test_an_open_race_goes_on_from_a_dump_without_a_forgotten_name(redis_rig):
    olga, ana, bo = [await redis_rig.player(name) for name in ("Olga", "Anastasia", "Bo")]
    code = await open_race(olga, game=TWO)
    await ana.guess(done := await sit(ana, code), 37)
    await ana.guess(done, 37, round=2)
    await counted(ana, code)
    await bo.guess(table := await sit(bo, code), 1, 37)
    admin = Admin(redis_rig.node.store, clock=redis_rig.clock)
    await admin.forget(ana.id)
    await admin.dump(file := io.BytesIO())
    assert b"Anastasia" not in file.getvalue()

    async with Rig() as other:
        other.secret_index, other.ahead_ms = 0, 2 * DAY_MS
        await other.start()
        importer = Admin(other.node.store, clock=other.clock).importer()
        await importer.add(read_dump(file.getvalue().decode().splitlines()))
        bo = await other.player(token=bo.token)
        assert await sit(bo, code) == table
        await bo.guess(table, 37, round=2)
        assert (await counted(bo, code))["rank"] == 2
        assert await verified(other, code) == []
        other.ahead_ms = 7 * DAY_MS
        await latest(bo, "tournament_place", code, lambda place: place["ended"])
        assert len(await verified(other, code)) == 2
