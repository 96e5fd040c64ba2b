"""Tournaments through real sockets: tables are opened, played and counted, on any node."""

import asyncio
import json

import pytest

from hotcold_protocol.client import Refusal, connect
from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_protocol.wire.tournaments.commands import Enter
from hotcold_server.config import Config
from hotcold_server.node import running_node
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.redis import keys
from hotcold_server.sockets.tournaments import MOST_FOLLOWED
from hotcold_server.storage import open_store
from tests.protocol.wire.schemas import validator
from tests.support.nodes import eventually
from tests.support.tournaments import QUICK_GAME, entrants, halve, play_all, play_tables


async def organise(rig, system, **settings):
    client = await rig.stack.enter_async_context(connect(rig.url, name="Olga"))
    return await client.create_tournament(system, **{"game": QUICK_GAME, **settings})


async def log_of(rig, code):
    status, _, body = await rig.get(f"/api/tournaments/{code}/events")
    assert status == 200, body
    return [json.loads(line) for line in body.splitlines()]


async def test_a_client_that_knows_only_matches_plays_from_the_http_route(rig):
    olga, ana, bo, cy = [await rig.player(name) for name in ("Olga", "Ana", "Bo", "Cy")]
    asked = {"system": "knockout", "entrants": 2, "game": {"countdown_seconds": 0}, "key": "k"}
    code = (await olga.do("create_tournament", **asked))["tournament"]
    assert (await olga.do("create_tournament", **asked))["tournament"] == code
    assert (await rig.json(f"/api/tournaments/{code}"))["standings"] == []
    for player in (ana, bo, ana):
        await player.do("enter", tournament=code.lower())
    assert (await cy.ask("enter", tournament=code))["code"] == "match_full"

    async def tables():
        return (await rig.json(f"/api/tournaments/{code}"))["tables"]

    (table,) = await eventually(tables)
    match = table["match"]
    assert sorted(table["players"]) == sorted([ana.id, bo.id])
    for outsider in (olga, cy):
        assert (await outsider.ask("join", match=match))["code"] == "match_full"
    for player in (ana, bo):
        await player.do("join", match=match)
    assert "host" not in ana.events("match_created")[0]
    await ana.guess(match, 50, 37)
    await bo.guess(match, 37)
    assert (await bo.ask("rematch", match=match))["code"] == "not_allowed"

    async def ended():
        return (board := await rig.json(f"/api/tournaments/{code}"))["ended"] and board

    board = await eventually(ended)
    assert [(row["name"], row["rank"]) for row in board["standings"]] == [("Bo", 1), ("Ana", 2)]
    assert board["tables"][0]["score"]["rounds"] == [1, 1]
    validator("reply").validate(board)
    for event in await log_of(rig, code):
        validator("tournament_event").validate(event)
    assert not any(message["type"].startswith("tournament") for message in ana.heard)


@pytest.mark.parametrize(("system", "tables"), [("round_robin", 10), ("swiss", 6), ("knockout", 4)])
async def test_it_plays_to_a_champion_on_two_nodes_with_the_organiser_gone(
    redis_rig, system, tables
):
    rig, other = redis_rig, await redis_rig.start()
    async with connect(rig.url) as olga:
        code = (await olga.create_tournament(system, entrants=5, game=QUICK_GAME)).code
    urls = [rig.url, f"http://127.0.0.1:{other.port}"]
    entered = await entrants(rig.stack, urls, "ana bo cy di ed", code)

    async def first_seat_wins(game):
        if game._connection.welcome.player == game.state.created.table.players[0]:
            return await halve(game)
        async for _ in game.turns():
            await game.resign()
        return None

    await play_all(entered, first_seat_wins)
    log = await log_of(rig, code)
    for kind in ("table_called", "table_opened", "table_ended"):
        assert sorted(e["table"] for e in log if e["type"] == kind) == [*range(1, tables + 1)]
    assert len(await rig.store.events.codes()) == tables
    champions = {tournament.place.champion for _, tournament in entered.values()}
    assert champions == {log[-1]["champion"]}


async def test_an_entrant_is_told_the_rival_and_the_stake_and_a_watcher_the_live_score(rig):
    cup = await organise(rig, "knockout", entrants=2, game={**QUICK_GAME, "rounds": 2})
    entered = await entrants(rig.stack, [rig.url], "ana bo", cup.code)
    (ana, hers), (_, his) = entered.values()
    games = [await anext(one.tables()) for one in (hers, his)]
    assert hers.place.note == "Final: you face Bo. The winner is the champion."
    await games[0].until(lambda _: games[0].turn)
    await games[0].guess(1)
    await games[1].resign()
    await cup.until(lambda _: any(t.score and sum(t.score.rounds) for t in cup.board.tables))
    (table,) = cup.board.tables
    assert table.score.rounds[table.players.index(ana.player)] == 1
    assert cup.board.closest == table.match == games[0].code


async def test_who_does_not_come_forfeits_and_after_twice_is_withdrawn(rig):
    cup = await organise(rig, "round_robin", entrants=3)
    entered = await entrants(rig.stack, [rig.url], "ana bo di", cup.code)
    di, late = entered.pop("di")
    playing = asyncio.create_task(play_all(entered))
    missed = set()
    while len(missed) < 2:
        await late.until(lambda _: late.place.table and late.place.table.match not in missed)
        missed.add(late.place.table.match)
        await (await di.watch(late.place.table.match)).until(lambda state: state.seats)
        rig.ahead_ms += 61_000
    await playing
    await late.until(lambda _: late.place.ended)
    assert [row.how for row in late.board.pairings if di.player in row.players] == ["forfeit"] * 2
    assert (late.place.status, late.place.rank) == ("away", 3)


async def test_leaving_a_table_loses_it_and_the_rival_need_not_play_on(rig):
    cup = await organise(rig, "knockout", entrants=2, game={**QUICK_GAME, "rounds": 5})
    entered = await entrants(rig.stack, [rig.url], "ana bo", cup.code)
    games = [await anext(one.tables()) for _, one in entered.values()]
    await games[1].until(lambda _: games[1].turn)
    await games[1].guess(4)
    await games[0].leave()
    await games[1].until(lambda state: state.ended)
    await cup.until(lambda _: cup.board.ended)
    assert cup.board.headline == "Bo is the champion"
    assert cup.board.pairings[0].how == "forfeit"


async def test_a_ruling_stops_the_match_and_everyone_sees_it(rig):
    cup = await organise(rig, "knockout", entrants=2)
    entered = await entrants(rig.stack, [rig.url], "ana bo", cup.code)
    (ana, hers), (_, his) = entered.values()
    first = await anext(hers.tables())
    with pytest.raises(Refusal, match="Only the tournament's organiser"):
        await hers.award(first.code, ana.player)
    await cup.replay(first.code)
    await first.until(lambda state: state.ended)
    second = await anext(hers.tables())
    assert second.code != first.code
    await cup.award(second.code, ana.player)
    await second.until(lambda state: state.ended)
    await his.until(lambda _: his.board.ended)
    assert [act.text.split()[2] for act in his.board.acts] == ["had", "awarded"]
    assert his.place.note == "Ana is the champion. You came 2nd of 2."


async def test_a_result_reaches_its_tournament_though_no_node_was_there_to_see_it(redis_rig):
    rig = redis_rig
    config = Config(port=0, commands_per_second=0)
    async with open_store(rig.store_config) as store, running_node(store, config) as doomed:
        # It dies after the append that calls the table, and before it has opened it.
        doomed.tournaments._on_change = lambda *_: None
        doomed.tournaments.wake = lambda _: asyncio.sleep(0)
        olga, ana, bo = [await rig.player(node=doomed) for _ in range(3)]
        code = (await olga.do("create_tournament", system="knockout", entrants=2))["tournament"]
        for player in (ana, bo):
            await player.do("enter", tournament=code)
    assert not rig.node.tournaments.held
    rig.ahead_ms += 5000
    (match,) = await eventually(rig.store.events.codes)
    await (await rig.player(token=ana.token)).do("join", match=match)
    rig.ahead_ms += 61_000
    state = await eventually(lambda: (s := rig.node.tournaments.get(code).state) and s.ended and s)
    assert state.pairings[1].winner == ana.id

    async def is_retired():
        return not await rig.redis(
            code, "ZSCORE", keys.index(keys.partition(code), "deadlines"), code
        )

    await eventually(is_retired)


async def test_a_table_that_the_store_has_lost_is_opened_again(redis_rig):
    rig = redis_rig
    cup = await organise(rig, "knockout", entrants=2)
    entered = await entrants(rig.stack, [rig.url], "ana bo", cup.code)
    await cup.until(lambda _: cup.board.tables)
    (lost,) = cup.board.tables
    await rig.redis(lost.match, "DEL", keys.stream(lost.match))
    await cup.until(lambda _: cup.board.tables[0].closes_at != lost.closes_at)
    await play_all(entered)
    assert (await rig.json(f"/api/tournaments/{cup.code}"))["tables"][0]["match"] == lost.match


async def test_a_ladder_rates_its_members_and_keeps_their_records(rig):
    cup = await organise(rig, "ladder")
    entered = await entrants(rig.stack, [rig.url], "ana bo", cup.code)
    (ana, hers), (bo, his) = entered.values()
    await hers.challenge(bo.player)
    await his.until(lambda _: his.place.challengers == (ana.player,))
    await his.challenge(ana.player)
    games = [await anext(one.tables()) for one in (hers, his)]
    await games[1].until(lambda _: games[1].turn)
    await games[1].guess(4)
    await games[1].resign()
    await halve(games[0])
    await cup.until(lambda _: cup.board.standings[0].wins)
    top, bottom = cup.board.standings
    assert (top.name, top.provisional) == ("Ana", True)
    assert top.rating - 1500 == 1500 - bottom.rating > 0
    record = await rig.json(f"/api/tournaments/{cup.code}/rivals/{bo.player}")
    assert record["rivals"] == [
        {"player": ana.player, "name": "Ana", "wins": 0, "draws": 0, "losses": 1}
    ]
    await cup.end()
    await asyncio.wait_for(play_tables(hers), 30)
    assert hers.place.note == "You are the champion!"


async def test_a_follower_carries_on_after_its_socket_breaks(rig):
    cup = await organise(rig, "swiss")
    cup._connection._socket.transport.abort()
    async with connect(rig.url, name="Ana") as ana:
        await ana.request(Enter(cup.code))
    await cup.until(lambda _: cup.board.standings)
    assert cup.board.headline == "1 entered"


async def test_bad_requests_are_refused_by_name(rig):
    ana = await rig.player("Ana")
    for asked, words in [
        ({"system": "swiss", "entrants": 3}, "from 4 to 128"),
        ({"system": "round_robin", "entrants": 17}, "from 2 to 16"),
        ({"system": "league"}, "league"),
        ({"system": "swiss", "game": {"seats": 3}}, "2 seats"),
        ({"system": "swiss", "game": {"mode": "reverse"}}, "seats must be 1"),
        ({"system": "swiss", "game": {"round_seconds": 0}}, "round clock"),
        ({"system": "swiss", "game": {"manual_start": True}}, "manual_start"),
        ({"system": "swiss", "game": {"rouns": 3}}, "rouns"),
        ({"system": "swiss", "wait_seconds": 0}, "wait from 1 to 3,600 seconds"),
    ]:
        assert words in (await ana.ask("create_tournament", **asked))["message"]
    for path in ("TABC234", "ABC234", "TABC234/events", "TABC234/standings.csv"):
        status, _, body = await rig.get(f"/api/tournaments/{path}")
        assert (status, json.loads(body)["code"]) == (404, "no_such_tournament")
    codes = [(await ana.ask("enter", tournament="TABC234"))["code"] for _ in range(25)]
    assert (codes[0], codes[-1]) == ("no_such_tournament", "rate_limited")


async def test_a_socket_follows_a_limited_number_and_none_once_it_has_closed(rig):
    ana = await rig.player("Ana")
    made = [await ana.do("create_tournament", system="ladder") for _ in range(MOST_FOLLOWED + 1)]
    codes = [reply["tournament"] for reply in made]
    replies = [await ana.ask("watch_tournament", tournament=code) for code in codes]
    assert [reply.get("code") for reply in replies] == [None] * MOST_FOLLOWED + ["limit_reached"]
    await ana.do("unwatch_tournament", tournament=codes[0])
    await ana.do("watch_tournament", tournament=codes[-1], board=False)
    await ana.socket.close()
    await eventually(lambda: not any(held.followers for held in rig.node.tournaments.held.values()))


async def test_its_link_and_its_bare_code_lead_to_the_page(rig):
    for path in ("/t/TABC234", "/t/TABC234/", "/tabc234"):
        status, _, body = await rig.get(path)
        assert (status, b'<base href="../"' in body) == (200, True)


async def test_a_word_that_is_blocked_after_the_entry_leaves_every_route(redis_rig):
    rig = redis_rig
    cup = await organise(rig, "knockout", entrants=2)
    entered = await entrants(rig.stack, [rig.url], "turnip bo", cup.code)
    await cup.until(lambda _: cup.board.tables)
    rude, bo = (client.player for client, _ in entered.values())
    await cup.award(cup.board.tables[0].match, rude)
    rig.nodes.insert(0, await rig.start(blocked_words=BlockedWords(["turnip"])))
    for route in ("", f"/rivals/{bo}", "/events", "/standings.csv", "/results.csv"):
        body = (await rig.get(f"/api/tournaments/{cup.code}{route}"))[2].decode()
        assert "Turnip" not in body and made_up_name(rude) in body, route
