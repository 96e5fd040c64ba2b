"""The short way to read a frame gives what websockets would, however the bytes are cut up."""

from types import SimpleNamespace

from hypothesis import example, given
from hypothesis import strategies as st
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from hotcold_server.metrics import Metrics
from hotcold_server.sockets.frames import text_frame
from hotcold_server.sockets.link import Link

INNER = Frame(Opcode.TEXT, b"inner").serialize(mask=True)


def open_link(received):
    receiver = SimpleNamespace(receive=lambda message, _: received.append(message))
    gate = SimpleNamespace(second=0, links=set(), metrics=Metrics())
    gate.requested = lambda link, request: link.upgrade(request, lambda _: receiver)
    link = Link(gate)
    link.connection_made(SimpleNamespace(is_closing=lambda: False, write=lambda _: None))
    link.data_received(ClientProtocol(parse_uri("ws://localhost/ws")).connect().serialize())
    return link


@given(st.lists(st.lists(st.binary(max_size=200), min_size=1, max_size=3), max_size=6), st.data())
def test_messages_arrive_whole_through_fragments_pings_and_any_cuts(messages, data):
    received, frames = [], []
    for parts in messages:
        for place, part in enumerate(parts):
            opcode, last = Opcode.CONT if place else Opcode.TEXT, place == len(parts) - 1
            frames += [Frame(opcode, part, last), *[Frame(Opcode.PING, b"")] * (len(part) % 2)]
    link = open_link(received)
    for frame in frames:
        wire = frame.serialize(mask=True)
        cut = data.draw(st.just(0) | st.integers(0, len(wire)))
        for piece in filter(None, (wire[:cut], wire[cut:])):
            link.data_received(piece)
    assert received == [b"".join(parts) for parts in messages]
    assert link._unparsed == 0


def test_a_payload_that_looks_like_a_frame_is_not_read_as_one():
    received = []
    link = open_link(received)
    link.data_received(bytes((0x81, 0x80 | len(INNER), 0, 0, 0, 0)))
    link.data_received(INNER)
    assert received == [INNER]


@given(st.integers(0, 300))
@example(2**16 - 1)
@example(2**16)
def test_a_text_frame_is_what_websockets_would_write(length):
    assert text_frame(b"x" * length) == Frame(Opcode.TEXT, b"x" * length).serialize(mask=False)
