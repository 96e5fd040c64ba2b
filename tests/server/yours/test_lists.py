"""A player's tournaments: in their list, in their history, by name, and in an operator's hands."""

import io
import json

import pytest

from hotcold_protocol.analysis.tournaments.verify import check_log
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.wire.tournaments.events import decode_tournament_event
from hotcold_server.admin.commands import Admin
from hotcold_server.admin.dump_reader import read_dump
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.records import queries
from hotcold_server.redis import expiry, keys
from hotcold_server.store.tournament_logs import TournamentStore
from tests.server.yours.devices import device_of, ladder_of, shows
from tests.support.nodes import Rig


async def listed(player):
    return {row["tournament"]: row for row in (await player.do("get_open"))["tournaments"]}


async def history(player, **page):
    rows = (await player.do("get_stats", **page))["profile"].get("tournaments", [])
    return {row["tournament"]: row for row in rows}


async def places(code, *players):
    return [(await history(player))[code].get("rank") for player in players]


async def test_a_tournament_goes_from_the_list_to_the_history_with_its_ruling(rig, monkeypatch):
    olga, ana, ben, cy = [await rig.player(name) for name in ("Olga", "Ana", "Ben", "Cy")]
    code = await ladder_of(olga, ana, ben, cy, system="knockout", name="Spring cup")
    await cy.do("withdraw", tournament=code)
    assert (await listed(olga))[code].items() >= {"organiser": True, "name": "Spring cup"}.items()
    assert (await listed(ana))[code]["entered"] and await listed(cy) == {}

    await olga.do("start_tournament", tournament=code)
    table = (await shows(await device_of(rig, ana), "table"))["match"]
    await ana.do("watch_tournament", tournament=code, board=False)
    for player in (ana, ben):
        await player.do("join", match=table)
    await ana.guess(table, 37)
    await ben.guess(table, 50, 37)
    await ana.wait_for(type="tournament_place", ended=True)
    assert await listed(ana) == await listed(olga) == await history(cy) == {}
    assert await places(code, olga, ana, ben) == [None, 1, 2]
    await olga.do("award_table", tournament=code, table=table, winner=ben.id)
    assert await places(code, ana, ben) == [2, 1]
    assert "tournaments" not in await rig.json(f"/api/players/{ana.id}")

    monkeypatch.setattr(queries, "HISTORY_PAGE", 1)
    rig.ahead_ms += 10
    await ana.guess(await ana.create(), 37)
    first = (await ana.do("get_stats"))["profile"]
    assert "tournaments" not in first
    assert list(await history(ana, before=first["more"])) == [code]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("  <b>Year\n 7</b>\u202e\x1b ", "<b>Year 7</b>"),
        ("\u200b ", None),
        ("e\u0301" * 40, "é" * 40),
    ],
)
async def test_a_name_is_stored_as_plain_text_and_verifies(rig, typed, stored):
    code = await ladder_of(olga := await rig.player(), name=typed)
    assert (await rig.json(f"/api/tournaments/{code}")).get("name") == stored
    assert (await listed(olga))[code]["title"] == (stored or "Ladder")
    log = (await rig.get(f"/api/tournaments/{code}/events"))[2]
    events = [*map(decode_tournament_event, log.splitlines())]
    assert events[0].name == stored and check_log(events) == []


async def test_a_name_is_short_and_has_no_blocked_word_even_if_that_came_later(redis_rig):
    rig, strict = redis_rig, await redis_rig.start(blocked_words=BlockedWords(["turnip"]))
    olga = await rig.player()
    going, over = [await ladder_of(olga, name="The TURNIP cup") for _ in range(2)]
    await olga.do("end_tournament", tournament=over)
    await rig.node.newsdesk.written()
    there = await rig.player(node=strict, token=olga.token)
    for name in ("x" * 41, "The t.u.r.n.i.p cup"):
        refused = await there.ask("create_tournament", system="ladder", name=name)
        assert refused["code"] == "bad_settings"
    await there.do("watch_tournament", tournament=going)
    assert (list(await listed(there)), list(await history(there))) == ([going], [over])
    assert "TURNIP" not in json.dumps(there.heard)


async def test_lists_and_calls_come_through_import_rebuild_forget_and_delete(redis_rig):
    rig = redis_rig
    ana, ben = await rig.player("Ana"), await rig.player("Ben")
    going, over = [await ladder_of(ana, ana, ben, name="Ana's ladder") for _ in range(2)]
    await ana.do("end_tournament", tournament=over)
    await ana.do("challenge", tournament=going, player=ben.id)
    await ben.do("join", match=(lobby := await ana.create(seats=3)))

    async def assert_whole(rig):
        for player in (ana, ben):
            device = await device_of(rig, player)
            assert (list(await listed(device)), list(await history(device))) == ([going], [over])
            assert [row["match"] for row in (await device.do("get_open"))["open"]] == [lobby]
        await shows(device, "challenge")
        return device

    admin = Admin(rig.node.store, clock=rig.clock)
    await admin.dump(dump := io.BytesIO())
    async with Rig() as other:
        importer = Admin((await other.start()).store, clock=other.clock).importer()
        await other.node.mender.converted()
        await importer.add(read_dump(dump.getvalue().decode().splitlines()))
        await assert_whole(other)

    await rig.node.newsdesk.written()
    for player in (ana, ben):
        await rig.redis(player.id, "DEL", *await rig.redis(player.id, "KEYS", f"*:{player.id}"))
    await admin.rebuild()
    assert "Ana" in json.dumps((await assert_whole(rig)).heard)

    await admin.forget(ana.id)
    assert "Ana" not in json.dumps((await assert_whole(rig)).heard)
    await admin.dump(dump := io.BytesIO())
    assert b"Ana" not in dump.getvalue()

    await admin.delete([going, over])
    assert await listed(ben) == await history(ben) == {}
    await shows(await device_of(rig, ben))


async def test_a_tournament_is_listed_under_a_code_that_the_retention_has_freed(rig):
    olga, ana = await rig.player("Olga"), await rig.player("Ana")
    code = await ladder_of(olga, ana, key="weekly")
    await olga.do("end_tournament", tournament=code)
    assert list(await history(ana)) == [code]
    await TournamentStore(rig.store.shards).delete(code)
    rig.ahead_ms += 1000

    assert await ladder_of(olga, ana, key="weekly") == code
    assert (list(await listed(ana)), await history(ana)) == ([code], {})


async def test_a_long_game_stays_open_to_its_players_and_its_lists_go_after_it(rig, monkeypatch):
    monkeypatch.setattr(expiry, "QUIET_START_SECONDS", 0)
    ana, ben = await rig.player("Ana"), await rig.player("Ben")
    code = await ana.create(seats=2, mode="hilo", round_seconds=0)
    await ben.do("join", match=code)
    await ana.wait_for(type="round_started")
    for value in range(1, 11):
        await ana.guess(code, value)
        rig.ahead_ms += DAY_MS - 60_000
    await rig.node._delete_expired()
    for player in (ana, ben):
        assert [row["match"] for row in (await player.do("get_open"))["open"]] == [code]

    for player in (ana, ben):
        await player.guess(code, 37)
    rig.ahead_ms += 2 * DAY_MS
    await rig.node._delete_expired()
    tag = keys.partition(ana.id)
    assert not await rig.store.shards.ask(tag, ("EXISTS", keys.key(tag, "open", ana.id)))
