"""The few WebSocket frames that are sent most (RFC 6455, 5.2). websockets handles the rest."""

from websockets.frames import Frame

_WHOLE_TEXT = 0x81
_PING = 0x89
_MASKED = 0x80
_SHORT = 125
_SHORT_HEADERS = [bytes((_WHOLE_TEXT, length)) for length in range(_SHORT + 1)]


def text_frame(payload: bytes) -> bytes:
    """A server's frames are unmasked, so the same bytes serve every socket."""
    length = len(payload)
    if length <= _SHORT:
        return _SHORT_HEADERS[length] + payload
    if length < 2**16:
        return b"\x81\x7e" + length.to_bytes(2) + payload
    return b"\x81\x7f" + length.to_bytes(8) + payload


def ping_frame(payload: bytes) -> bytes:
    """As bytes, a ping can share a write with the messages around it."""
    return bytes((_PING, len(payload))) + payload


def lone_text(data: bytes) -> bytes | None:
    """The message, if these bytes are exactly one short frame of ASCII text from a client."""
    length = len(data) - 6
    if 0 < length <= _SHORT and data[0] == _WHOLE_TEXT and data[1] == _MASKED | length:
        mask = (data[2:6] * 32)[:length]
        message = (int.from_bytes(data[6:]) ^ int.from_bytes(mask)).to_bytes(length)
        return message if message.isascii() else None
    return None


def size_as_sent(frame: Frame) -> int:
    """The bytes that a client's frame took. No frame that is let in needs the longest header."""
    return len(frame.data) + (6 if len(frame.data) <= _SHORT else 8)
