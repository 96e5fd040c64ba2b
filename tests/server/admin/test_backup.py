"""A dump is whole in itself, and no import brings back what was deleted or erased."""

import io
import json

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_server.admin.dump import dump
from hotcold_server.admin.dump_reader import read_dump
from hotcold_server.admin.walk import Walk
from hotcold_server.eventsourcing.stream import EMPTY
from hotcold_server.redis import keys
from hotcold_server.store.tournament_logs import TOURNAMENTS
from tests.support.nodes import eventually
from tests.support.seasons import all_records, played, season
from tests.support.tournaments import CODE, Cup


async def add_ladder(site, players="ana zelda"):
    cup = Cup("ladder", players, now=site.clock() - 1000)
    assert await site.store.events.append(TOURNAMENTS.stream(CODE), EMPTY, cup.events)
    return cup


async def dump_while(site, happening):
    """A dump during which something happens as soon as the matches have been listed."""

    class Interrupted(Walk):
        async def matches(self):
            codes = await super().matches()
            await happening()
            return codes

    await dump(
        Interrupted(site.store.events, lambda *_: None), site.store.shards, file := io.BytesIO()
    )
    return [json.loads(line) for line in file.getvalue().splitlines()]


async def test_a_dump_has_the_end_of_every_table_that_it_counts(one):
    olga, ana, bob = [await one.player(name) for name in ("Olga", "Ana", "Bob")]
    game = {"countdown_seconds": 0, "format": "duel", "rounds": 1}
    code = (await olga.do("create_tournament", system="ladder", game=game))["tournament"]
    played_so_far = []

    async def play_a_table():
        async def board(part):
            return (await one.json(f"/api/tournaments/{code}"))[part]

        async def new_table():
            return {table["match"] for table in await board("tables")} - {*played_so_far}

        async def counted():
            return sum(row["wins"] for row in await board("standings")) == len(played_so_far)

        for player, rival in ((ana, bob), (bob, ana)):
            await player.do("challenge", tournament=code, player=rival.id)
        (table,) = await eventually(new_table)
        played_so_far.append(table)
        for player in (ana, bob):
            await player.do("join", match=table)
        await ana.guess(table, 50, 37)
        await bob.guess(table, 37)
        await eventually(counted)

    for player in (ana, bob):
        await player.do("enter", tournament=code)
        await player.do("watch_tournament", tournament=code)
    await play_a_table()
    lines = await dump_while(one, play_a_table)
    counted = sum(line["type"] == "table_ended" for line in lines)
    ended = [line["match"] for line in lines if line["type"] == "match_ended"]
    assert ended == played_so_far[:counted] != []


async def test_a_dump_has_the_rematch_that_a_match_points_to(one):
    ana = await one.player()
    first = await one.won(ana)
    lines = await dump_while(one, lambda: ana.do("rematch", match=first))
    (offer,) = (line for line in lines if line["type"] == "rematch_offered")
    created = [line["match"] for line in lines if line["type"] == "match_created"]
    assert created == [first, offer["next"]]


async def test_deletions_and_erasures_hold_in_whichever_order_dumps_are_imported(one, another):
    await one.add(*(games := [played(1, {"zelda": [2], "ana": [3]}), played(2, {"ana": [1]})]))
    await add_ladder(one)
    await one.store.events.append(
        TOURNAMENTS.stream("TDEF234"), EMPTY, Cup("ladder", "eve", code="TDEF234").events
    )
    older = await one.dump()
    await one.admin.forget("zelda")
    assert await one.admin.delete([games[1].code, "TDEF234"]) == [games[1].code, "TDEF234"]
    newer = await one.dump()
    assert "Zelda" in older and "Eve" in older and "Zelda" not in newer and "Eve" not in newer

    await one.restore(older)
    for each in (older, newer, older):
        await another.restore(each)
    for site in (one, another):
        assert await site.dump() == newer
        assert (await site.get("/api/tournaments/TDEF234"))[0] == 404
        assert (await site.json("/api/players/zelda"))["name"] == "Forgotten player"
        assert (await site.json("/api/players/ana"))["matches"] == 1


async def test_a_store_that_lacks_the_logs_still_knows_what_was_erased(one, another, redis_server):
    await one.add(game := played(1, {"zelda": [2]}), deleted := played(2, {"eve": [2]}))
    await add_ladder(one)
    older = await one.dump()
    await one.admin.forget("zelda")
    await one.admin.delete([deleted.code])
    redis_server.client.delete(keys.stream(game.code), TOURNAMENTS.stream(CODE).key)
    await another.restore(await one.dump())
    for site in (one, another):
        assert await site.restore(older) == {"imported": 1, "tournaments imported": 1, "deleted": 1}
        assert "Zelda" not in await site.dump() + str(await site.json("/api/players/zelda"))


async def test_a_name_given_after_the_erasure_is_restored(one, another):
    cup = await add_ladder(one)
    await one.admin.forget("zelda")
    one.ahead_ms += 5000
    await one.add(played(1, {"zelda": [2]}, now=one.clock()))
    stream, cup.now = TOURNAMENTS.stream(CODE), one.clock()
    cup.do("zelda", c.Withdraw)
    cup.do("zelda", c.Enter)
    *stored, version, _ = await one.store.events.read(stream)
    assert await one.store.events.append(stream, version, cup.events[len(stored[0]) :])
    await another.restore(text := await one.dump())
    assert await another.dump() == text and text.count("Zelda") == 2
    assert (await another.json("/api/players/zelda"))["name"] == "Zelda"


async def test_a_log_that_the_retention_took_comes_back_without_a_name_erased_since(
    one, redis_server
):
    await one.add(game := played(1, {"zelda": [2], "ana": [3]}))
    older = await one.dump()
    one.ahead_ms += 2 * DAY_MS
    await (await one.start(retention_days=1)).upkeep.expire()
    await one.admin.forget("zelda")
    # hotcold 0.2 kept no list of erasures.
    assert redis_server.client.delete(keys.key(keys.RECORDS, "erasures"))
    assert await one.restore(older) == {"imported": 1}
    exported = str(await one.export(game.code))
    assert "Ana" in exported and "Zelda" not in exported


async def test_the_records_and_the_daily_number_come_back_where_the_logs_were_never_lost(
    one, redis_server
):
    await one.add(*season(8))
    await (await one.player()).do("daily")
    records, text = await all_records(one.node.records), await one.dump()
    redis_server.client.delete(*(k for k in redis_server.client.scan_iter() if b":match:" not in k))
    assert await one.restore(text) == {"already there": 9}
    assert await all_records(one.node.records) == records
    one.secret_index, bob = 80, await one.player()
    today = one.node.matches.held[(await bob.do("daily"))["match"]]
    assert today.history.state.round.started.secret == 37


async def test_a_deletion_does_not_reach_a_later_game_with_that_code(one, another):
    await one.add(game := played(1, {"ana": [2]}))
    await one.admin.delete([game.code])
    await another.add(later := played(1, {"ana": [3]}, now=one.clock() + 1000))
    await another.admin.importer().add(read_dump((await one.dump()).splitlines()))
    assert (await another.store.read(game.code)).state == later.state


async def test_a_deleted_tournaments_key_opens_another(one):
    olga = await one.player()
    first = (await olga.do("create_tournament", system="ladder", key="k"))["tournament"]
    await one.admin.delete([first])
    assert await one.admin.deleted_already([first]) == [first]
    assert (await olga.ask("enter", tournament=first))["code"] == "no_such_tournament"
    assert (await olga.do("create_tournament", system="ladder", key="k"))["tournament"] != first
