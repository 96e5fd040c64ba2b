"""Snapshots, and what an operator does to tournaments."""

import io

import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.identity.names import FORGOTTEN
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_server.admin.commands import Admin
from hotcold_server.admin.dump_reader import read_dump
from hotcold_server.eventsourcing.stream import EMPTY, Log
from hotcold_server.redis import keys
from hotcold_server.store import tournament_logs
from hotcold_server.store.tournament_logs import TOURNAMENTS, TournamentStore
from tests.support.nodes import Rig, eventually
from tests.support.tournaments import CODE, QUICK_GAME, Cup, entrants, play_all

STREAM = TOURNAMENTS.stream(CODE)
SNAPSHOT = keys.key(STREAM.partition, "snapshot", CODE)


@pytest.fixture
def rig(redis_rig):
    return redis_rig


def ladder(rig, results):
    cup = Cup("ladder", "ana bo", now=rig.clock())
    for _ in range(results):
        cup.meet("ana", "bo")
    return cup


async def store(rig, cup):
    assert await rig.store.events.append(TOURNAMENTS.stream(cup.code), EMPTY, cup.events)


async def with_snapshot(rig):
    await store(rig, cup := ladder(rig, 150))
    await rig.json(f"/api/tournaments/{CODE}")
    await eventually(lambda: rig.redis(CODE, "EXISTS", SNAPSHOT))
    return cup


async def state_on_a_new_node(rig):
    return await (await rig.start()).tournaments.get(CODE).current()


async def test_a_new_node_reads_only_what_follows_the_snapshot(rig, monkeypatch):
    cup = await with_snapshot(rig)
    await (await rig.player("Cy")).do("enter", tournament=CODE)
    folded, decode = [], tournament_logs.decode_tournament_event
    monkeypatch.setattr(
        tournament_logs, "decode_tournament_event", lambda one: folded.append(1) or decode(one)
    )
    state = await state_on_a_new_node(rig)
    assert (len(folded), state.seq) == (1, len(cup.events) + 1)
    assert state == await rig.node.tournaments.get(CODE).current()


@pytest.mark.parametrize("spoil", ["garbage", "format", "rollback"])
async def test_a_snapshot_that_is_of_no_use_is_passed_over(rig, spoil):
    cup = await with_snapshot(rig)
    saved = await rig.redis(CODE, "GET", SNAPSHOT)
    wrong = saved.replace(b'"Ana"', b'"Eve"')
    spoiled = {
        "garbage": saved[:100],
        "format": b"[0" + wrong[2:],
        "rollback": wrong.replace(f'"{cup.state.seq}-'.encode(), b'"99999-', 1),
    }[spoil]
    await rig.redis(CODE, "SET", SNAPSHOT, spoiled)
    assert await state_on_a_new_node(rig) == cup.state


async def test_forget_erases_a_name_from_the_log_the_snapshot_and_a_live_board(rig):
    cup = await with_snapshot(rig)
    watcher = await rig.player()
    await watcher.do("watch_tournament", tournament=CODE)
    old_version = rig.node.tournaments.get(CODE).aggregate.history.version
    assert await Admin(rig.node.store).forget("ana") is not None
    while FORGOTTEN not in str((await watcher.read()).get("standings")):
        pass
    # A node that has not heard of it yet cannot save the name again.
    await TournamentStore(rig.store.shards).snapshots.save(STREAM, old_version, cup.state)
    stored = [
        await rig.redis(CODE, "GET", SNAPSHOT),
        await rig.redis(CODE, "XRANGE", STREAM.key, "-", "+"),
    ]
    assert ("Ana" in str(stored), "Bo" in str(stored[0])) == (False, True)


async def test_a_dump_carries_tournaments_and_one_in_play_goes_on_after_the_import(rig):
    await store(rig, ladder(rig, 80))
    olga = await rig.player()
    asked = {"system": "round_robin", "entrants": 3, "game": QUICK_GAME}
    code = (await olga.do("create_tournament", **asked))["tournament"]
    entered = await entrants(rig.stack, [rig.url], "ana bo cy", code)
    _, anas = entered["ana"]
    await anas.until(lambda _: anas.board.tables)
    await Admin(rig.node.store).dump(file := io.BytesIO())

    async with Rig() as other:
        await other.start()
        for outcome in ("imported", "already there"):
            importer = Admin(other.node.store).importer()
            await importer.add(read_dump(file.getvalue().decode().splitlines()))
            assert importer.outcomes[f"tournaments {outcome}"] == 2
        path = f"/api/tournaments/{CODE}"
        assert await other.json(path) == await rig.json(path)
        assert await other.redis(CODE, "EXISTS", SNAPSHOT)
        moved = {}
        for name, (client, _) in entered.items():
            moved |= await entrants(other.stack, [other.url], [name], code, token=client.token)
        await play_all(moved)
        board = await other.json(f"/api/tournaments/{code}")
    assert (board["ended"], len(board["tables"])) == (True, 3)
    assert board["tables"][0]["match"] == anas.board.tables[0].match


async def test_an_import_never_changes_a_tournament_that_went_another_way(rig):
    ours, theirs = ladder(rig, 1), ladder(rig, 1)
    ours.do("ana", c.Withdraw)
    theirs.do("bo", c.Withdraw)
    await store(rig, ours)
    importer = Admin(rig.node.store).importer()
    await importer.add(iter([Log(theirs.events, theirs.state, EMPTY)]))
    assert importer.clashes == [CODE]
    assert await state_on_a_new_node(rig) == ours.state


async def test_retention_deletes_a_tournament_that_ended_long_ago_and_no_other(rig):
    keeper = await rig.start(retention_days=7)
    olga = await rig.player()
    made = [await olga.do("create_tournament", system="ladder") for _ in range(2)]
    ended, open = (reply["tournament"] for reply in made)
    await olga.do("end_tournament", tournament=ended)
    await rig.node.tournaments.get(ended).wake()
    for days, left in ((6, {ended, open}), (2, {open})):
        rig.ahead_ms += days * DAY_MS
        await keeper.upkeep.expire()
        assert set(await rig.store.events.redis.codes(TOURNAMENTS)) == left
    assert (await rig.get(f"/api/tournaments/{ended}"))[0] == 404


async def test_a_deleted_table_is_opened_anew_and_a_deleted_tournament_is_gone(rig):
    olga = await rig.player()
    code = (await olga.do("create_tournament", system="knockout", entrants=2))["tournament"]
    _, anas = (await entrants(rig.stack, [rig.url], "ana bo", code))["ana"]
    await anas.until(lambda _: anas.place.table)
    first = anas.place.table.match
    await Admin(rig.node.store).delete([first])
    await anas.until(lambda _: anas.place.table.match != first)
    assert await Admin(rig.node.store).delete([code]) == [code]
    with pytest.raises(Exception, match="No tournament has that code"):
        await anas.until(lambda _: False)


@pytest.mark.parametrize(
    ("type", "code"), [("player_entered", "damaged"), ("entrant_sneezed", "unavailable")]
)
async def test_a_log_that_cannot_be_read_is_told_from_a_newer_one(rig, type, code):
    await store(rig, cup := ladder(rig, 0))
    seq, at = cup.state.seq + 1, cup.now
    event = encode({"type": type, "tournament": CODE, "seq": seq, "at": at})
    await rig.redis(CODE, "XADD", STREAM.key, f"{seq}-{at}", "e", event)
    assert (await (await rig.player()).ask("enter", tournament=CODE))["code"] == code
