"""The short way to read a frame gives what websockets would, however the bytes are cut up."""

from types import SimpleNamespace

from hypothesis import example, given, settings
from hypothesis import strategies as st
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.server import ServerProtocol
from websockets.uri import parse_uri

from hotcold_server.frames import lone_text, text_frame
from hotcold_server.metrics import Metrics
from hotcold_server.sockets.connection import Connection

INNER = b"\x81\x85\0\0\0\0inner"
TEXTS = (st.text(max_size=60) | st.text("{}a1", max_size=200)).map(str.encode)


def open_connection(received):
    receiver = SimpleNamespace(receive=lambda message, _: received.append(message))
    listener = SimpleNamespace(
        on_request=lambda it, request: it.accept(request, lambda _: receiver)
    )
    connection = Connection(listener, Metrics())
    connection.connection_made(SimpleNamespace(is_closing=lambda: False, write=lambda _: None))
    connection.data_received(ClientProtocol(parse_uri("ws://localhost/ws")).connect().serialize())
    return connection


@given(st.lists(st.lists(TEXTS, min_size=1, max_size=3), max_size=6), st.data())
def test_messages_arrive_whole_through_fragments_pings_and_any_cuts(messages, data):
    received, frames = [], []
    for parts in messages:
        for place, part in enumerate(parts):
            opcode, last = Opcode.CONT if place else Opcode.TEXT, place == len(parts) - 1
            frames += [Frame(opcode, part, last), *[Frame(Opcode.PING, b"")] * (len(part) % 2)]
    connection = open_connection(received)
    for frame in frames:
        wire = frame.serialize(mask=True)
        cut = data.draw(st.just(0) | st.integers(0, len(wire)))
        for piece in filter(None, (wire[:cut], wire[cut:])):
            connection.data_received(piece)
    assert received == [b"".join(parts) for parts in messages]
    assert connection._unparsed == 0


@st.composite
def nearly_short_text_frames(draw):
    payload, mask = draw(TEXTS)[:127], draw(st.binary(min_size=4, max_size=4))
    masked = bytes(byte ^ mask[place % 4] for place, byte in enumerate(payload))
    wire = bytearray((0x81, 0x80 | len(payload), *mask, *masked))
    for bit in draw(st.lists(st.integers(0, 15) | st.integers(0, len(wire) * 8 - 1), max_size=1)):
        wire[bit // 8] ^= 1 << bit % 8
    return bytes(wire) + draw(st.just(b"") | st.binary(max_size=2))


@settings(max_examples=500)
@given(nearly_short_text_frames())
def test_lone_text_takes_just_what_websockets_reads_as_one_short_ascii_frame(data):
    parser = ServerProtocol(state=State.OPEN)
    parser.receive_data(data)
    expected = None
    match parser.events_received():
        case [Frame(opcode=Opcode.TEXT, fin=True, data=text)] if len(text) + 6 == len(data):
            expected = bytes(text) if text and text.isascii() else None
    assert lone_text(data) == expected


def test_a_payload_that_looks_like_a_frame_is_not_read_as_one():
    received = []
    connection = open_connection(received)
    connection.data_received(bytes((0x82, 0x80 | len(INNER), 0, 0, 0, 0)))
    connection.data_received(INNER)
    assert received == [INNER]


@given(st.integers(0, 300))
@example(2**16 - 1)
@example(2**16)
def test_a_text_frame_is_what_websockets_would_write(length):
    assert text_frame(b"x" * length) == Frame(Opcode.TEXT, b"x" * length).serialize(mask=False)


async def test_a_flood_of_frames_is_read_in_order_over_many_turns_of_the_loop(rig):
    ana = await rig.player()
    (connection,) = rig.node.connections.open
    pings = (b'{"type":"nonsense","id":%d}' % id for id in range(2, 1002))
    connection.data_received(b"".join(b"\x81%c\0\0\0\0%s" % (128 + len(one), one) for one in pings))
    assert 0 < rig.node.metrics.commands["bad_message"] < 200
    await ana.socket.send('{"type":"ping","id":1002}')
    await ana.wait_for(re=1002)
    assert [reply["re"] for reply in ana.heard] == list(range(1, 1003))
