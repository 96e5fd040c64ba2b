"""Each limit of a node is a quick, clear refusal, and costs nobody else anything."""

import asyncio
import gc
import socket

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.server import ServerProtocol

from hotcold_server import limits
from hotcold_server.eventsourcing import registry
from hotcold_server.matches.match import LiveMatch
from hotcold_server.redis import keys
from hotcold_server.sockets.connection import Connection
from hotcold_server.sockets.session import Session
from tests.support.nodes import eventually


async def close_code(wire):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            await wire.read()
    return closed.value.rcvd.code


async def pass_seconds(node, seconds):
    for _ in range(seconds):
        await node.connections.count_a_second()


async def test_commands_past_the_rate_are_refused_before_they_are_read(rig):
    ana = await rig.player(node=await rig.start(commands_per_second=0.01))
    error = await ana.ask("no_such_command")
    assert error["code"] == "rate_limited" and "0.01 commands a second" in error["message"]


async def test_a_socket_that_never_says_hello_is_closed(rig):
    mute, ana = await rig.socket(), await rig.player()
    await pass_seconds(rig.node, limits.HELLO_SECONDS + 1)
    assert await close_code(mute) == 4000
    await ana.do("ping")


async def test_a_player_who_thinks_for_five_minutes_stays_and_a_dead_peer_goes(rig):
    thinker, dead = await rig.player(), await rig.player()
    dead.socket.transport.pause_reading()
    (connection,) = [
        connection
        for connection in rig.node.connections.open
        if connection.transport.get_extra_info("peername") == thinker.socket.local_address
    ]
    for _ in range(300 // limits.PING_AFTER_SECONDS):
        await pass_seconds(rig.node, limits.PING_AFTER_SECONDS)
        await eventually(lambda: connection._silent_seconds < limits.PING_AFTER_SECONDS)
    await thinker.do("ping")
    assert rig.node.metrics.sockets == 1


async def test_a_full_node_says_to_come_back(rig):
    node = await rig.start(max_sockets=1)
    ana = await rig.player(node=node)
    assert await close_code(await rig.socket(node)) == 1013
    await ana.do("ping")


async def test_subscriptions_on_a_socket_are_bounded(rig):
    ana = await rig.player()
    codes = [await ana.create(key=str(n)) for n in range(limits.SUBSCRIPTIONS)]
    assert (await ana.ask("create"))["code"] == "limit_reached"
    assert await ana.create(key="0") == codes[0]
    await rig.redis(codes[0], "DEL", keys.stream(codes[0]))
    await ana.do("unwatch", match=codes[0])

    bob = await rig.player()
    first, second = await bob.create(seats=2), await bob.create(seats=2)
    ids = [await ana.send("join", match=code) for code in (first, second)]
    assert [(await ana.wait_for(re=id)).get("code") for id in ids] == [None, "limit_reached"]
    assert len(await rig.export(second)) == 2


async def test_a_players_open_matches_are_bounded_across_nodes(redis_rig, monkeypatch):
    monkeypatch.setattr(limits, "OPEN_MATCHES", 3)
    ana = await redis_rig.player()
    codes = [await ana.create(key=str(n)) for n in range(3)]
    elsewhere = await redis_rig.player(node=await redis_rig.start(), token=ana.token)
    assert "3 unfinished matches" in (await elsewhere.ask("create"))["message"]
    assert await elsewhere.create(key="0") == codes[0]
    await ana.do("leave", match=codes[1])
    await elsewhere.create()


async def test_trying_codes_is_stopped_but_not_the_game_in_hand(rig, monkeypatch):
    monkeypatch.setattr(limits, "UNKNOWN_CODES_PER_SECOND", 0)
    ana, bob = await rig.player(), await rig.player()
    mine, other = await ana.create(), await bob.create()
    for _ in range(limits.UNKNOWN_CODES):
        assert (await ana.ask("watch", match="ZZZZZZ"))["code"] == "no_such_match"
    assert (await ana.ask("watch", match=other))["code"] == "rate_limited"
    await ana.guess(mine, 50)


async def test_a_node_counts_unknown_codes_however_they_come(rig, monkeypatch):
    monkeypatch.setattr(limits, "NODE_UNKNOWN_CODES", 2)
    monkeypatch.setattr(limits, "NODE_UNKNOWN_CODES_PER_SECOND", 0)
    rig.nodes.insert(0, await rig.start())
    code = await (await rig.player()).create()
    assert (await (await rig.player()).ask("watch", match="ZZZZZZ"))["code"] == "no_such_match"
    paths = ["tournaments/TZZZZZZ", "matches/ZZZZZZ/events", "tournaments/TZZZZZZ"]
    assert [(await rig.get(f"/api/{path}"))[0] for path in paths] == [404, 429, 429]

    reconnected = await rig.player()
    tries = [(await reconnected.ask("watch", match=one))["code"] for one in ("ZZZZZZ", code)]
    assert tries == ["no_such_match", "rate_limited"]
    await (await rig.player()).do("watch", match=code)
    assert await rig.export(code)


async def test_pages_of_another_origin_are_refused_unless_allowed(rig):
    await rig.socket(origin=rig.url)
    for origin in ("http://elsewhere.example", "null", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"):
            await rig.socket(origin=origin)
    open_node = await rig.start(allowed_origins=("https://Friend.example/",))
    await rig.socket(open_node, origin="https://friend.example")


async def test_a_reader_that_lags_is_closed_and_resumes_with_no_gap(redis_rig, monkeypatch):
    monkeypatch.setattr(limits, "UNSENT_BYTES", 70_000)
    rig = redis_rig
    ana = await rig.player()
    code = await ana.create(mode="hilo", rounds=25)
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    small.connect(("127.0.0.1", rig.node.port))
    slow = await rig.socket(sock=small)
    await slow.ask("hello")
    await slow.do("watch", match=code)
    slow.socket.transport.pause_reading()
    for connection in rig.node.connections.open:
        if connection.transport.get_extra_info("peername") == small.getsockname():
            connection.transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_SNDBUF, 2048
            )

    for n in range(900):
        await ana.guess(code, -n)
    assert rig.node.metrics.slow_readers == 1
    slow.socket.transport.resume_reading()
    assert await close_code(slow) == 4001

    last = slow.events()[-1]
    back = await rig.player()
    await back.do("watch", match=code, after=last["seq"], after_at=last["at"])
    assert [event["seq"] for event in slow.events() + back.events()] == list(range(1, 904))


@pytest.fixture
def no_collections():
    """A busy node seldom makes a full collection, so what it is done with must go without one."""
    gc.collect()
    gc.disable()
    yield
    gc.enable()


async def test_sockets_and_matches_that_come_and_go_leave_nothing_behind(
    redis_rig, no_collections, monkeypatch
):
    rig = redis_rig
    code = await (await rig.player()).create()

    async def visit(number):
        visitor = await rig.player()
        await visitor.do("watch", match=code)
        await visitor.guess(await visitor.create(), 50, 37)
        await visitor.ask("join", match=code)
        if number % 2:
            await visitor.socket.close()
        visitor.socket.transport.abort()

    def alive(kind):
        return sum(type(one) is kind for one in gc.get_objects())

    kinds = (Connection, ServerProtocol, Session, LiveMatch)
    before = [alive(kind) for kind in kinds]
    await asyncio.gather(*map(visit, range(60)))
    monkeypatch.setattr(registry, "LINGER_SECONDS", 0)
    await eventually(lambda: len(rig.node.connections.open) == len(rig.node.matches.held) == 1)
    assert len(rig.node.matches.held[code].subscribers) == 1
    await rig.node.projections.caught_up("records", 30)
    assert [kind for kind, was in zip(kinds, before, strict=True) if alive(kind) > was] == []


async def test_stopping_answers_what_was_begun_and_says_to_reconnect(redis_rig):
    ana = await redis_rig.player()
    code = await ana.create()
    match = redis_rig.node.matches.held[code]
    (connection,) = redis_rig.node.connections.open
    await redis_rig.redis(code, "CLIENT", "PAUSE", 300, "WRITE")
    id = await ana.send("guess", match=code, round=1, value=50)
    await eventually(lambda: connection._receiver._in_flight or len(match.history.events) == 4)
    await redis_rig.node.stop()
    assert (await ana.wait_for(re=id))["type"] == "ok"
    assert await close_code(ana) == 1012
