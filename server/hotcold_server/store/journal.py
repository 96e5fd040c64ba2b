"""The journal of finished matches. A store that hotcold 0.1 wrote has none, and is given one."""

from functools import partial

from hotcold_server.eventsourcing.journal import CURSORS, JOURNAL, Journal
from hotcold_server.redis import keys
from hotcold_server.redis.indexes import Indexes
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Shards

_SEED = Script(__name__, "seed")


def match_journal(shards: Shards) -> Journal:
    return Journal(shards, partial(_add_if_missing, shards))


async def _add_if_missing(shards: Shards) -> None:
    """The matches that the records have counted already become its first entries."""
    if not await shards.ask(keys.RECORDS, ("EXISTS", JOURNAL)):
        indexes = Indexes(shards)
        ended, uncounted = await indexes.times("ended"), await indexes.times("outbox")
        codes = sorted(ended.keys() - uncounted.keys(), key=lambda code: (ended[code], code))
        if codes:
            await shards.ask(keys.RECORDS, _SEED([JOURNAL, CURSORS], *codes))
