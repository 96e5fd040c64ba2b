"""Tournaments as a category of streams, and what is stored of one beside its stream."""

from collections.abc import Awaitable, Callable, Sequence

from hotcold_protocol.rules.decide import NOBODY
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.tournaments.codes import no_such_tournament
from hotcold_protocol.rules.tournaments.decide import Decidable, Tick, decide
from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.running.absence import Outage
from hotcold_protocol.rules.tournaments.running.advance import idle_at
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.codec import UNREADABLE, is_from_newer
from hotcold_protocol.wire.tournaments.events import (
    TournamentCreated,
    TournamentEvent,
    decode_tournament_event,
)
from hotcold_protocol.wire.tournaments.vocabulary import TOURNAMENT_REVISION
from hotcold_server.errors import Deleted, Newer
from hotcold_server.eventsourcing.decider import Decider
from hotcold_server.eventsourcing.snapshots import Snapshots
from hotcold_server.eventsourcing.stream import Category
from hotcold_server.redis import keys
from hotcold_server.redis.expiry import keep_until
from hotcold_server.redis.indexes import Indexes
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Shards
from hotcold_server.store.deleted import is_deleted

SNAPSHOT_FORMAT = 4
"""Raise it when `Tournament` or `evolve` changes. Older snapshots are then passed over."""
OUTAGE_MS = 2500
"""If no node has attended to a tournament's tables for this long, the server was down."""

_ENDED = keys.key(keys.LOBBY, "ended_tournaments")
_EXPIRED = keys.key(keys.LOBBY, "expired_tournaments")
_HEARTBEAT = Script(__name__, "heartbeat")

DropCopies = Callable[[Sequence[str]], Awaitable[None]]


def _decode(code: str, payload: bytes) -> TournamentEvent:
    try:
        event = decode_tournament_event(payload)
    except UNREADABLE:
        if is_deleted(payload):
            raise Deleted("no_such_tournament", no_such_tournament().message) from None
        if is_from_newer(payload, TournamentEvent):
            raise Newer.of(code) from None
        raise ValueError from None
    if event.tournament != code:
        raise ValueError
    if isinstance(event, TournamentCreated) and event.version > TOURNAMENT_REVISION:
        raise Newer.of(code)
    return event


TOURNAMENTS: Category[Tournament, Decidable, TournamentEvent] = Category(
    "tournament", Decider(decide, evolve, Tick(), NOBODY, idle_at), _decode
)


class TournamentStore:
    def __init__(self, shards: Shards) -> None:
        self.snapshots = Snapshots(shards, Tournament, SNAPSHOT_FORMAT)
        self._shards = shards

    async def beat(self, code: str, now: int) -> None:
        """Notes that a node is attending to this tournament's tables."""
        await self._heartbeat(code, now, "beat")

    async def outages(self, code: str, now: int) -> list[Outage]:
        """The latest spans in which no node attended to it. The last may reach up to `now`."""
        return _spans(await self._heartbeat(code, now, "read"))

    async def outages_until(self, code: str, match: str, ended_at: int, now: int) -> list[Outage]:
        """The outages for the result of a table whose match has ended. The first answer is kept,
        so that nodes which ask at different moments cannot come to different results."""
        # The beats may stop with the match, and the time since then is no outage.
        found = " ".join(
            f"{down} {up}"
            for down, up in await self.outages(code, now)
            if up <= ended_at or ended_at - down > OUTAGE_MS
        )
        tag = keys.partition(code)
        key = keys.key(tag, "outages", match)
        calls = [*keep_until(tag, key, now + DAY_MS), (tag, ("SET", key, found, "NX", "GET"))]
        *_, earlier = await self._shards.ask_all(calls, durable=True)
        return _spans(found if earlier is None else earlier)

    async def out_of_play(self, codes: Sequence[str]) -> set[str]:
        """Those of these games that have ended or are gone. Any other has a deadline."""
        return set(await Indexes(self._shards).outside("deadlines", codes))

    async def note_ended(self, code: str, at: int) -> None:
        await self._shards.ask(keys.partition(code), ("UNLINK", _heartbeat_key(code)))
        await self._shards.ask_all([(keys.LOBBY, ("ZADD", _ENDED, at, code))], durable=True)

    async def ended(self) -> list[str]:
        codes = await self._shards.ask(keys.LOBBY, ("ZRANGE", _ENDED, 0, -1))
        return [code.decode() for code in codes]

    async def expire(self, ended_by: int, drop_copies: DropCopies | None = None) -> int:
        """Deletes the tournaments that had ended by then, and says how many."""
        ended = await self._shards.ask(keys.LOBBY, ("ZRANGEBYSCORE", _ENDED, "-inf", ended_by))
        deleted = 0
        for code in map(bytes.decode, ended):
            # A ruling after its end may have put it back in play.
            if not await self.out_of_play([code]):
                continue
            await self._shards.ask(keys.LOBBY, ("ZADD", _EXPIRED, "GT", ended_by, "until"))
            # Before, in case of a crash, and after, in case a node has copied it meanwhile.
            if drop_copies:
                await drop_copies([code])
            deleted += await self.delete(code)
            if drop_copies:
                await drop_copies([code])
        return deleted

    async def expired_until(self) -> int:
        """The retention has deleted, with no other trace, the tournaments that ended by then."""
        return int(float(await self._shards.ask(keys.LOBBY, ("ZSCORE", _EXPIRED, "until")) or 0))

    async def delete(self, code: str) -> bool:
        """Says whether there was such a tournament. Its tables are matches, and stay."""
        stream = TOURNAMENTS.stream(code)
        # The stream goes first, so that no snapshot can be saved after the old one has gone.
        existed = await self._shards.ask(stream.partition, ("UNLINK", stream.key))
        await self.drop_all_but_the_stream(code)
        return bool(existed)

    async def drop_all_but_the_stream(self, code: str) -> None:
        tag = keys.partition(code)
        await self.snapshots.drop(TOURNAMENTS.stream(code))
        await self._shards.ask(tag, ("UNLINK", _heartbeat_key(code)))
        await self._shards.ask(tag, ("ZREM", keys.index(tag, "deadlines"), code))
        await self._shards.ask(keys.LOBBY, ("ZREM", _ENDED, code))

    async def _heartbeat(self, code: str, now: int, mode: str) -> bytes:
        stream = TOURNAMENTS.stream(code)
        call = _HEARTBEAT([stream.key, _heartbeat_key(code)], now, OUTAGE_MS, mode)
        outages: bytes = await self._shards.ask(stream.partition, call)
        return outages


def _spans(text: str | bytes) -> list[Outage]:
    times = [int(time) for time in text.split()]
    return list(zip(times[::2], times[1::2], strict=True))


def _heartbeat_key(code: str) -> str:
    return keys.key(keys.partition(code), "heartbeat", code)
