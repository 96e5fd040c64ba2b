"""What stands in a stream once its log has been deleted: one entry, which keeps the code taken.

It is stored, archived, dumped and rewritten like any log. The retention leaves the match's results
in it, and `admin delete` leaves nothing. That command leaves one in a tournament's stream too.
"""

import msgspec
from msgspec import Struct

from hotcold_protocol.wire.summaries import MatchSummary
from hotcold_protocol.wire.vocabulary import tag
from hotcold_server.store.seat_records import SeatRecord


class LogDeleted(Struct, omit_defaults=True, tag_field="type", tag=tag):
    """`seats` is what each seat adds to the records, and `accuracy` is each player's. `at` is the
    match's end, if it had one."""

    match: str
    seq: int
    at: int
    summary: MatchSummary | None = None
    seats: tuple[SeatRecord, ...] = ()
    accuracy: dict[str, int] = {}


decode_deleted = msgspec.json.Decoder(LogDeleted).decode


def is_deleted(payload: bytes) -> bool:
    return payload.startswith(b'{"type":"log_deleted"')
