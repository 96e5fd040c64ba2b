"""A table has one result wherever it is read, and the server's downtime decides none."""

import asyncio
import csv
import io
import json

from hotcold_protocol.client import connect
from hotcold_protocol.rules.room.calls import match_calls
from hotcold_server.admin.tail import Tail
from hotcold_server.config import Config
from hotcold_server.eventsourcing.journal import START
from hotcold_server.node import running_node
from hotcold_server.redis import keys
from hotcold_server.storage import open_store
from hotcold_server.store.journal import match_journal
from hotcold_server.store.tournament_logs import TournamentStore
from hotcold_server.tournaments.process_manager import ProcessManager
from tests.support.nodes import eventually
from tests.support.tournaments import QUICK_GAME, entrants


async def test_a_ruling_after_the_end_reaches_the_match_its_reports_and_the_records(redis_rig):
    rig, other = redis_rig, await redis_rig.start()
    olga = await rig.stack.enter_async_context(connect(f"http://127.0.0.1:{other.port}"))
    cup = await olga.create_tournament("knockout", entrants=2, game={"countdown_seconds": 0})
    entered = await entrants(rig.stack, [rig.url], "ana bo", cup.code)
    ana, bo = (client.player for client, _ in entered.values())
    games = [await anext(one.tables()) for _, one in entered.values()]
    for game, values in zip(games, ([37], [50, 37]), strict=True):
        await game.until(lambda _, game=game: game.turn)
        for value in values:
            await game.guess(value)
    await cup.until(lambda _: cup.board.champion == ana)
    code = games[0].code

    async def winners():
        """By the API, the CSV, each player's records and an open subscription."""
        table = (await rig.get(f"/api/matches/{code}/standings.csv"))[2].decode("utf-8-sig")
        histories = {one: (await rig.json(f"/api/players/{one}"))["history"] for one in (ana, bo)}
        return [
            (await rig.json(f"/api/matches/{code}"))["result"]["winners"],
            [row["player"] for row in csv.DictReader(io.StringIO(table)) if row["won"] == "True"],
            [one for one, lines in histories.items() for line in lines if line["won"]],
            list(games[0].state.ended.winners),
        ]

    async def all_say(*expected):
        async def agreed():
            return await winners() == [list(expected)] * 4

        await eventually(agreed)

    async def tailed():
        lines = tail.lines(match_journal(rig.store.shards), rig.store.events, rig.clock())
        return [json.loads(line)["result"]["winners"] async for line in lines]

    tail = Tail(START, print)
    await all_say(ana)
    assert await tailed() == [[ana]]
    await cup.award(code, bo)
    await all_say(bo)
    assert await tailed() == [[bo]]
    assert (cup.board.ended, cup.board.champion) == (True, bo)
    (line,) = (await rig.json(f"/api/players/{bo}"))["history"]
    assert (line["rank"], line["verdict"]) == (1, "award")
    await rig.node.tournaments.get(cup.code).wake()
    await cup.replay(code)
    await all_say()
    assert not cup.board.ended
    # It is in play again, so its first end no longer counts for the retention.
    assert await TournamentStore(rig.store.shards).expire(ended_by=rig.clock()) == 0


async def test_a_table_that_was_called_as_the_server_stopped_is_called_again(redis_rig):
    rig = redis_rig
    config = Config(port=0, commands_per_second=0)
    async with open_store(rig.store_config) as store, running_node(store, config) as first:
        url = f"http://127.0.0.1:{first.port}"
        async with connect(url) as ana, connect(url) as bo:
            cup = await ana.create_tournament("knockout", entrants=2, game=QUICK_GAME)
            await asyncio.gather(cup.enter(), bo.enter(cup.code))
            await cup.until(lambda _: cup.board.tables)
    # The heartbeat goes by Redis's own time, so the gap is made by setting its last beat back.
    beat = keys.key(keys.partition(cup.code), "heartbeat", cup.code)
    await rig.redis(cup.code, "HINCRBY", beat, "here", -62_000)
    rig.ahead_ms += 62_000

    async def pairing():
        (row,) = (await rig.json(f"/api/tournaments/{cup.code}"))["pairings"]
        return len(row["matches"]) == 2 and row

    row = await eventually(pairing)
    assert (row.get("how"), row["replayed"]) == (None, [cup.board.tables[0].match])
    assert not [*match_calls(await rig.node.matches.get(row["replayed"][0]).current())]


async def test_who_waits_for_a_table_is_given_its_verdict_and_not_its_bare_end(rig, monkeypatch):
    go, report = asyncio.Event(), ProcessManager._report

    async def held_back(*arguments):
        await go.wait()
        await report(*arguments)

    monkeypatch.setattr(ProcessManager, "_report", held_back)
    olga = await rig.stack.enter_async_context(connect(rig.url))
    cup = await olga.create_tournament("knockout", entrants=2, game=QUICK_GAME)
    (_, hers), (bo, _) = (await entrants(rig.stack, [rig.url], "ana bo", cup.code)).values()
    game = await anext(hers.tables())
    await cup.award(game.code, bo.player)
    await game.until(lambda state: state.ended)

    waiting = asyncio.create_task(rig.json(f"/api/matches/{game.code}?wait=60"))
    early = await rig.json(f"/api/matches/{game.code}?wait=0.01")
    assert not early["ended"] and "result" not in early
    go.set()
    assert (await waiting)["result"]["verdict"] == "award"
