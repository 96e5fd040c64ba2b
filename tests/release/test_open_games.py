"""What hotcold 0.2 stored in mid-play opens whole, and carries on. `open_games/` is never made
again.

It is one server three times: as a data folder, as a folder whose archive is in PostgreSQL, and as a
dump. It has finished matches of every kind, and three open ones. A knockout, a Swiss and a ladder
are under way. `expected.json` is what that server answered.
"""

import json
import shutil
from pathlib import Path

import pytest

from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.tournaments.verify import check_log
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.wire.codec import encode
from hotcold_server.storage import StoreConfig
from hotcold_server.store.tournament_logs import TOURNAMENTS
from tests.release.test_format_1 import holds
from tests.server.archive.site import Site
from tests.support.databases import Postgres, sql
from tests.support.nodes import eventually
from tests.support.processes import require

FILES = Path(__file__).with_name("open_games")
EXPECTED = json.loads((FILES / "expected.json").read_text("utf-8"))
DUMP = (FILES / "dump.jsonl").read_text("utf-8")
CODES = EXPECTED["codes"]


def logs_in(dump, field):
    """The lines of each "match" or "tournament" of a dump, by its code."""
    logs = {}
    for line in map(json.loads, dump.splitlines()):
        if "seq" in line and field == ("match" if "match" in [*line][:2] else "tournament"):
            logs.setdefault(line[field], []).append(line)
    return logs


def check_tournament(code, lines):
    steps = TOURNAMENTS.fold(code, None, [*map(encode, lines)])
    assert check_log([event for event, _ in steps])


def test_the_ladder_has_a_win_for_each_side_and_a_draw():
    ladder = logs_in(DUMP, "tournament")[CODES["ladder"]]
    pairs = {line["pairing"]: line["players"] for line in ladder if "players" in line}
    won = {one["pairing"]: one.get("winner") for one in ladder if one["type"] == "pairing_decided"}
    assert {won[each] and pairs[each].index(won[each]) for each in pairs} == {0, 1, None}


@pytest.fixture(params=["data folder", "postgresql", "dump"])
async def opened(request, tmp_path):
    require("redis-server", "valkey-server")
    folder, archive = tmp_path / "games", None
    async with Site(None, None) as site:
        if request.param == "data folder":
            shutil.copytree(FILES / "games", folder)
        if request.param == "postgresql":
            shutil.copytree(FILES / "games-on-postgresql", folder)
            archive = site.stack.enter_context(Postgres()).url
            sql(archive, (FILES / "postgresql.sql").read_text("utf-8"))
        site.store_config = StoreConfig(data_dir=folder, archive=archive)
        site.ahead_ms += EXPECTED["now"] - site.clock()
        assert (await site.start()).store.warnings == ()
        if request.param == "dump":
            await site.restore(DUMP)
        players = [await site.player(name, token=key) for name, key in EXPECTED["tokens"].items()]
        site.named = dict(zip(EXPECTED["tokens"], players, strict=True))
        site.by_id = {player.id: player for player in players}
        yield site


async def test_it_opens_whole_and_its_games_carry_on(opened):
    await assert_listed(opened)
    await assert_whole(opened)
    await finish_the_matches(opened)
    for name in ("knockout", "swiss"):
        await play_to_a_champion(opened, CODES[name])
    await play_on_the_ladder(opened)

    dump = await opened.dump()
    for code, lines in logs_in(dump, "tournament").items():
        check_tournament(code, lines)
    for code, lines in logs_in(dump, "match").items():
        # Today's daily number is still sealed, and an offer of a ghost has no round.
        if lines[0].get("kind") not in ("daily", "ghost_offer"):
            exported = "\n".join(map(json.dumps, await opened.export(code)))
            verdict = verify(read_log(exported).events, whole=True)
            assert verdict.ok, (code, verdict.message)


async def assert_listed(site):
    """That release listed no tournaments, and each is now in its players' lists or histories."""
    for code, lines in logs_in(DUMP, "tournament").items():
        ranks = {row["player"]: row["rank"] for line in lines for row in line.get("ranks", ())}
        entered = {line["player"] for line in lines if line["type"] == "player_entered"}
        for player in (site.by_id[one] for one in {lines[0]["organiser"], *entered}):
            lists = (await player.do("get_stats"))["profile"] if ranks else None
            rows = (lists or await player.do("get_open"))["tournaments"]
            (row,) = (row for row in rows if row["tournament"] == code)
            assert row.get("rank") == ranks.get(player.id)
    for name, game in (("Ana", "open duel"), ("Ben", "open duel"), ("Di", "open rush")):
        rows = (await site.named[name].do("get_open"))["open"]
        assert CODES[game] in [row["match"] for row in rows]


async def assert_whole(site):
    dump = await site.dump()
    assert (len(logs_in(DUMP, "match")), len(logs_in(DUMP, "tournament"))) == (48, 4)
    for field in ("match", "tournament"):
        now = logs_in(dump, field)
        for code, then in logs_in(DUMP, field).items():
            assert holds(now[code][: len(then)], then), code
    for code, events in EXPECTED["exports"].items():
        assert holds(await site.export(code), events)
    for code, standings in EXPECTED["standings"].items():
        assert holds((await site.json(f"/api/tournaments/{code}"))["standings"], standings)
    assert (await site.get(f"/api/matches/{CODES['deleted']}"))[0] == 404
    for _ in ("as stored", "rebuilt"):
        assert holds(await site.json("/api/leaderboard"), EXPECTED["leaderboard"])
        for name, profile in EXPECTED["profiles"].items():
            assert holds(await site.json(f"/api/players/{site.named[name].id}"), profile), name
        await site.admin.rebuild()


async def finish_the_matches(site):
    ana, ben, cy, di, ed = (site.named[name] for name in ("Ana", "Ben", "Cy", "Di", "Ed"))
    duel, rush, race = CODES["open duel"], CODES["open rush"], CODES["bot race"]
    for player, code in ((ana, duel), (ben, duel), (cy, rush), (di, rush), (ed, race)):
        await player.do("join", match=code)
    await ben.guess(duel, 37)
    await ana.guess(duel, 37)
    await cy.guess(rush, 37, round=2)
    # The bot goes on by itself.
    await ed.wait_for(type="clue", match=race, seq=len(logs_in(DUMP, "match")[race]) + 1)
    await ed.guess(race, 37)
    for winner, code in ((ana, duel), (cy, rush), (ed, race)):
        assert (await winner.wait_for(type="match_ended", match=code))["winners"] == [winner.id]


async def next_table(site, code, played):
    """The board, once it has ended or has a table that has not been played."""

    async def ready():
        board = await site.json(f"/api/tournaments/{code}")
        board["tables"] = [
            table
            for table in board["tables"]
            if table["match"] not in played and not has_result(board, table["match"])
        ]
        return (board["ended"] or board["tables"]) and board

    return await eventually(ready)


def has_result(board, match):
    return any(match in one.get("matches", ()) and "how" in one for one in board["pairings"])


async def second_player_wins(site, table):
    first, second = (site.by_id[player] for player in table["players"])
    for player in (first, second):
        await player.do("join", match=table["match"])
    await first.guess(table["match"], 1, 2, 37)
    await second.guess(table["match"], 37)
    return second


async def play_to_a_champion(site, code):
    played = set()
    while not (board := await next_table(site, code, played))["ended"]:
        played.add(board["tables"][0]["match"])
        await second_player_wins(site, board["tables"][0])
    assert {one["how"] for one in board["pairings"]} <= {"played", "bye"}
    assert [row["rank"] for row in board["standings"]].count(1) == 1


async def play_on_the_ladder(site):
    code, ben, cy = CODES["ladder"], site.named["Ben"], site.named["Cy"]
    for one, other in ((ben, cy), (cy, ben)):
        await one.do("watch_tournament", tournament=code)
        await one.do("challenge", tournament=code, player=other.id)
    winner = await second_player_wins(site, (await next_table(site, code, ()))["tables"][0])
    before = {row["player"]: row["rating"] for row in EXPECTED["standings"][code]}

    async def gained():
        rows = (await site.json(f"/api/tournaments/{code}"))["standings"]
        return any(row["player"] == winner.id and row["rating"] > before[winner.id] for row in rows)

    await eventually(gained)
