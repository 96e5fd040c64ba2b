"""A player's accuracy over time. A match is judged when a player's chart first needs it, so play
pays nothing and old matches need no migration. Its marks are then kept: see records/marks.py."""

import time
from collections.abc import Awaitable, Callable

import msgspec
from msgspec.structs import replace

from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.reports import AccuracyHistory, Played
from hotcold_server.clock import Clock
from hotcold_server.records.marks import marks_key
from hotcold_server.records.queries import RecordQueries
from hotcold_server.redis import keys
from hotcold_server.redis.shards import Shards
from hotcold_server.reports.cache import Reports
from hotcold_server.reports.making import Accuracy, Marks

MATCHES = 100
WORK_SECONDS = 2
"""After judging for this long, a request is answered with what there is."""


def _key(played: Played) -> str:
    return marks_key(played.match, played.at)


class AccuracyHistories:
    def __init__(
        self,
        records: RecordQueries,
        reports: Reports,
        shards: Shards,
        records_caught_up: Callable[[], Awaitable[None]],
        clock: Clock,
    ) -> None:
        self._records, self._reports, self._shards = records, reports, shards
        self._records_caught_up, self._clock = records_caught_up, clock

    async def of(self, player: str, own: bool = False, whole: bool = False) -> AccuracyHistory:
        """Only a player's `own` has sealed matches, and the codes of unlisted ones."""
        await self._records_caught_up()
        history = [one for one in await self._records.latest(player, MATCHES) if one.guesses]
        kept = await self._shards.ask_all([(keys.RECORDS, ("GET", _key(one))) for one in history])
        until, pending, judged = time.monotonic() + WORK_SECONDS, 0, []
        for played, stored in zip(history, kept, strict=True):
            if stored is None and not whole and time.monotonic() > until:
                pending += 1
                continue
            marks = msgspec.json.decode(stored or await self._judge(played), type=Marks)
            if player in marks.accuracy and (own or marks.sealed_until <= self._clock.trusted()):
                code = played.match if own or played.public else None
                judged.append(replace(played, match=code, accuracy=marks.accuracy[player]))
        return AccuracyHistory(tuple(reversed(judged)), pending)

    async def _judge(self, played: Played) -> bytes:
        assert played.match
        try:
            marks = await self._reports.get(played.match, Accuracy())
        except Refusal as refusal:
            if refusal.code in ("rate_limited", "unavailable"):
                raise
            # The log is gone or cannot be read. Nothing is kept, since an import may bring it back.
            return encode(Marks())
        await self._shards.write(keys.RECORDS, ("SET", _key(played), marks))
        return marks


def accuracy_table(accuracy: AccuracyHistory, decimal_comma: bool) -> bytes:
    """This runs in a worker, so that the node itself never loads the analysis."""
    from hotcold_protocol.analysis.export.tables import accuracy_csv

    return accuracy_csv(accuracy.matches, decimal_comma)
