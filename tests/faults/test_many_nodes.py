"""Nodes own nothing: any of them serves any match, and carries on what another began."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack

import pytest

from hotcold_protocol.client.session import connect
from hotcold_protocol.wire.commands import AddBot, Quick
from tests.faults.checker import check
from tests.faults.evidence import stored_logs
from tests.faults.measures import lateness_ms, orphaned_matches
from tests.faults.players import bot_at
from tests.faults.rig import nodes_on, until
from tests.faults.run import settled_evidence
from tests.faults.stores import PATIENCE

pytestmark = pytest.mark.timeout(300)

UNFINDABLE = {"mode": "hilo", "low": 1, "high": 10**12}


def of_type(log, type):
    return [event for event in log if event["type"] == type]


async def test_rivals_on_different_nodes_play_on_when_one_node_is_killed(store, tmp_path):
    with nodes_on(store, tmp_path, 2) as nodes:
        async with bot_at(nodes) as ada, bot_at(nodes[::-1]) as bob:
            settings = {**UNFINDABLE, "seats": 2, "countdown_seconds": 0, "public": True}
            hers = await ada.follow(ada.client.create(**settings))
            his = await bob.follow(bob.client.join(hers.code))
            await asyncio.gather(hers.guess(0), his.guess(0))
            await hers.until(lambda state: state.round.hunts[bob.client.player].clues)

            nodes[0].kill()
            assert (await hers.guess(-1)).guesses == 2
            await asyncio.gather(hers.resign(), his.resign())

            assert len(ada.tap.got("welcome")) >= 2
            assert check(await settled_evidence(store, nodes[1:], [ada, bob])) == []


async def test_a_deadline_fires_once_with_its_node_dead_and_nobody_connected(store, tmp_path):
    with nodes_on(store, tmp_path, 3) as nodes:
        # On a busy machine a short clock may run out before the node has been killed.
        for seconds in (1, 4, 16):
            if logs := await orphaned_matches(store, nodes[0].start(), [seconds] * 5):
                break
    assert logs
    for log in logs:
        assert [event["type"] for event in log[2:]] == [
            "round_started",
            "round_ended",
            "match_ended",
        ]
        assert lateness_ms(log) >= 0


async def test_a_seated_bot_carries_on_when_its_node_dies(single, tmp_path):
    with nodes_on(single, tmp_path, 3) as nodes:
        async with connect(nodes[0].url) as host:
            game = await host.create(**UNFINDABLE, seat=False, countdown_seconds=0)
            await host.request(AddBot(game.code, "steady", key="one"))
        nodes[0].kill()

        def clues():
            return of_type(stored_logs(single)[game.code], "clue")

        before = len(clues())
        await until(lambda: len(clues()) >= before + 2)
    counts = [clue["guesses"] for clue in clues()]
    assert counts == list(range(1, len(counts) + 1))
    assert len({clue["value"] for clue in clues()}) == len(counts)


async def test_200_players_who_ask_at_once_on_two_nodes_each_get_one_quick_match(store, tmp_path):
    with nodes_on(store, tmp_path, 2) as nodes:
        async with AsyncExitStack() as stack:
            clients = [
                await stack.enter_async_context(connect(node.url, patience=PATIENCE))
                for node in nodes * 100
            ]
            oks = await asyncio.gather(*(client.request(Quick()) for client in clients))
    told = [(client.player, ok.match) for client, ok in zip(clients, oks, strict=True)]
    # A lobby whose second player came late closes unplayed, and both are paired again.
    seated = [
        (joined["player"], code)
        for code, log in stored_logs(store).items()
        if any("round" in event for event in log)
        for joined in of_type(log, "player_joined")
    ]
    assert sorted(seated) == sorted(told)
    assert list(Counter(code for _, code in told).values()) == [2] * 100
