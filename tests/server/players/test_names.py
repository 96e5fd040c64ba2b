"""A stored name is the player's on every device and list, and nothing older takes its place."""

import asyncio
import io

import pytest

from hotcold_protocol.client import connect
from hotcold_protocol.rules.game.counting import LEAST_ROUNDS
from hotcold_protocol.rules.identity.names import FORGOTTEN, made_up_name
from hotcold_server.admin.commands import Admin
from hotcold_server.admin.dump_reader import read_dump
from hotcold_server.admin.forget import Eraser
from hotcold_server.errors import Unavailable
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.players.directory import channel
from hotcold_server.players.names import Names
from hotcold_server.records.writing import Records
from hotcold_server.sockets import naming
from hotcold_server.storage import StoreConfig
from tests.support.nodes import Rig, eventually


async def welcomed_as(rig, player, **hello):
    return (await rig.player(token=player.token, **hello)).heard[0]["name"]


async def new_seat(player):
    code = await player.create()
    return (await player.wait_for(type="player_joined", match=code))["name"]


async def in_records(player):
    return (await player.do("get_stats"))["profile"].get("name")


async def dumped(rig):
    await Admin(rig.node.store).dump(file := io.BytesIO())
    return file.getvalue().decode().splitlines()


async def restore(rig, lines):
    await Admin(rig.node.store).importer().add(read_dump(lines))


async def test_every_device_and_list_follows_and_no_older_game_undoes_it(redis_server):
    async with Rig(StoreConfig(redis=redis_server.url)) as rig:
        await rig.start()
        other = await rig.start()
        old = await rig.player("Ana Real")
        for _ in range(LEAST_ROUNDS):
            await old.guess(await old.create(), 37)
        unfinished = await old.create()
        phone = await rig.player(node=other, token=old.token)
        laptop = await rig.player(token=old.token)

        screens = [await rig.player(node=node, token=old.token) for node in rig.nodes]
        for screen in screens:
            await screen.do("follow_calls")
        await eventually(
            lambda: all(
                node.events.subscriptions.confirmed >= {channel(old.id).key} for node in rig.nodes
            )
        )
        assert (await laptop.do("set_name", name="  Owl\u200b "))["name"] == "Owl"
        assert await new_seat(phone) == await welcomed_as(rig, old, node=other) == "Owl"
        for screen in (phone, *screens):
            await screen.wait_for(type="named", name="Owl")
        assert await new_seat(old) == "Ana Real"

        await old.guess(unfinished, 37)
        assert await in_records(old) == "Owl"
        await Admin(rig.node.store).rebuild()
        (leader,) = (await rig.json("/api/leaderboard?mode=classic&period=all"))["leaders"]
        assert leader["name"] == await in_records(old) == "Owl"
        assert await Admin(rig.node.store).find("owl", 1)

        await old.do("set_name", name="")
        assert await new_seat(old) == await new_seat(phone) == made_up_name(old.id)
        assert (await old.ask("set_name", name="x" * 25))["code"] == "bad_message"


async def test_commands_behind_a_hello_or_a_new_name_keep_their_order(rig):
    ana, host = await rig.player(), await rig.player()
    await ana.do("set_name", name="Ana")
    first, second = [await host.create(seats=2) for _ in range(2)]
    wire = await rig.socket()
    await wire.send("hello", token=ana.token)
    await wire.send("join", match=first)
    await wire.send("set_name", name="Bea")
    await wire.send("set_name", name="Cat")
    await wire.send("join", match=second)
    await wire.guess(second, 50)
    assert wire.heard[0]["type"] == "welcome"
    assert not [message for message in wire.heard if message["type"] == "error"]
    seats = {e["match"]: e["name"] for e in wire.events("player_joined") if e["player"] == ana.id}
    assert seats == {first: "Ana", second: "Cat"}


async def test_hellos_share_a_read_and_a_store_that_is_away_keeps_nobody_out(rig, monkeypatch):
    ana = await rig.player()
    await ana.do("set_name", name="Ana")
    reads, among = [], Names.among

    async def counted(self, players):
        reads.append(players)
        if len(reads) in (2, 3):
            raise Unavailable("away")
        return await among(self, players)

    monkeypatch.setattr(Names, "among", counted)
    monkeypatch.setattr(naming, "READ_SECONDS", 0.2)
    names = Names(rig.store.shards)
    assert await asyncio.gather(names.of(ana.id), names.of("bo")) == ["Ana", None]
    await rig.player("Named", token=ana.token)
    await rig.player()
    assert len(reads) == 1
    back = await rig.player(token=ana.token)
    assert back.heard[0]["name"] == made_up_name(ana.id)
    await back.wait_for(type="named", name="Ana")


async def test_a_room_keeps_the_names_that_it_gave_and_a_rematch_has_the_new_one(rig):
    host, ana, bo = [await rig.player() for _ in range(3)]
    code = await host.create(seats=2, seat=False)
    for player in (ana, bo):
        await player.do("join", match=code)
    await ana.do("rename", match=code, name="Earlier")
    await host.do("rename", match=code, player=bo.id, name="Pupil 2")
    for player in (ana, bo):
        await player.guess(code, 37)
        await player.do("set_name", name="Mine")
    for player in (ana, bo):
        rematch = (await player.do("rematch", match=code))["match"]
    made_up = await host.create(seats=2, made_up_names=True)
    await ana.do("join", match=made_up)
    await host.do("watch", match=rematch)
    seats = {(e["match"], e["player"]): e["name"] for e in host.events("player_joined")}
    assert [seats[rematch, ana.id], seats[rematch, bo.id]] == ["Mine", "Pupil 2"]
    assert seats[made_up, ana.id] == made_up_name(ana.id)


@pytest.mark.parametrize("made_up_names", [False, True])
async def test_a_ladder_follows_unless_it_makes_its_names_up(rig, made_up_names):
    gus, watcher = await rig.player("Gus"), await rig.player()
    game = {"made_up_names": made_up_names}
    code = (await gus.do("create_tournament", system="ladder", game=game))["tournament"]
    await gus.do("enter", tournament=code)
    await watcher.do("watch_tournament", tournament=code)
    await watcher.do("set_name", name="Stored")
    late = await rig.player("In hello", token=watcher.token)
    await late.do("watch_tournament", tournament=code)
    await late.do("enter", tournament=code)
    assert "In hello" not in str(late.heard[1:])
    csv = f"/api/tournaments/{code}/standings.csv"
    await rig.get(csv)
    await gus.do("set_name", name="Ben")
    shown = made_up_name(gus.id) if made_up_names else "Ben"
    while not made_up_names and "Ben" not in str(await watcher.read()):
        pass
    board = await rig.json(f"/api/tournaments/{code}")
    assert {row["player"]: row["name"] for row in board["standings"]}[gus.id] == shown
    assert shown.encode() in (await rig.get(csv))[2]


async def test_a_saved_name_moves_over_once_and_nothing_brings_back_a_forgotten_one(rig):
    ana = await rig.player()
    await ana.do("set_name", name=made_up_name(ana.id), if_unnamed=True)
    for saved in ("Ana Real", "Other phone"):
        assert (await ana.do("set_name", name=saved, if_unnamed=True))["name"] == "Ana Real"
    older = await dumped(rig)
    await ana.do("set_name", name="Owl")
    await restore(rig, older)
    assert await welcomed_as(rig, ana) == "Owl"

    async with Rig() as copy:
        await copy.start()
        await restore(copy, await dumped(rig))
        assert await welcomed_as(copy, ana) == "Owl"
        assert await Admin(rig.node.store).forget(ana.id) == 0
        newer = await dumped(rig)
        assert "Owl" not in str(newer)
        await restore(copy, newer)
        assert await welcomed_as(copy, ana) == made_up_name(ana.id)

    await restore(rig, older)
    await ana.do("set_name", name="Ana Real", if_unnamed=True)
    assert await new_seat(ana) == await welcomed_as(rig, ana) == made_up_name(ana.id)
    assert await in_records(ana) == FORGOTTEN
    await ana.do("set_name", name="Anew")
    await restore(rig, newer)
    assert await in_records(ana) == "Anew"

    erased_by_0_2 = await rig.player()
    await Records(rig.store.shards).erase_name(erased_by_0_2.id, rig.clock())
    await erased_by_0_2.do("set_name", name="Bo Real", if_unnamed=True)
    assert await in_records(erased_by_0_2) == FORGOTTEN


async def test_a_blocked_name_is_neither_stored_nor_shown(rig):
    await rig.start(blocked_words=BlockedWords(["grump"]))
    rig.nodes.reverse()
    async with connect(rig.url, name="Ana") as ana:
        assert await ana.set_name("G r u m p") == made_up_name(ana.player)
        assert ana.name_refused
        assert "G r u m p" not in str(await dumped(rig))
        await Names(rig.store.shards).set(ana.player, "Grump", rig.clock())
        assert await welcomed_as(rig, ana) == made_up_name(ana.player)
        assert await rig.node.records.name(ana.player) == made_up_name(ana.player)

        await ana.set_name("Bea")
        welcome = ana._connection.welcome
        await rig.node.connections.close()
        await eventually(lambda: ana._connection.welcome is not welcome)
        assert ana.name == "Bea"


async def test_no_seat_takes_the_stored_name_while_it_is_being_erased(rig, monkeypatch):
    ana, search = await rig.player(), Eraser.run
    await ana.do("set_name", name="Ana Real")

    async def search_as_she_plays(eraser, walk):
        await search(eraser, walk)
        await new_seat(ana)

    monkeypatch.setattr(Eraser, "run", search_as_she_plays)
    await Admin(rig.node.store).forget(ana.id)
    assert "Ana Real" not in str(await dumped(rig))
