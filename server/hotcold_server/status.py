"""The state of a whole store, for `admin status` and `/metrics`."""

from contextlib import suppress

from msgspec import Struct

from hotcold_protocol.rules.identity.codes import CODE_LENGTH
from hotcold_server.archive import archiver
from hotcold_server.archive.archive import why_out_of_reach
from hotcold_server.archive.copies import Size
from hotcold_server.clock import Clock
from hotcold_server.errors import ArchiveUnavailable
from hotcold_server.players.bans import Bans
from hotcold_server.projections.registry import all_projections
from hotcold_server.records.queries import RecordQueries
from hotcold_server.records.writing import Records
from hotcold_server.redis.checks import memory_used
from hotcold_server.redis.indexes import Indexes
from hotcold_server.storage import Store
from hotcold_server.store.journal import match_journal


class ProjectionLag(Struct):
    matches: int
    seconds: float


class Status(Struct):
    """A figure is None if it cannot be had. With an `archive_fault`, the archive's cannot."""

    live_matches: int
    matches_today: int
    players_today: int
    banned_players: int
    redis_matches: int
    """The finished ones that are in Redis."""
    redis_bytes: int | None
    lag: dict[str, ProjectionLag]
    archive: str | None = None
    archive_matches: int | None = None
    archive_bytes: int | None = None
    archive_fault: str | None = None


async def status(store: Store, clock: Clock) -> Status:
    shards, archive = store.shards, store.archive
    indexes, journal = Indexes(shards), match_journal(shards)
    names = [projection.name for projection in all_projections(Records(shards))]
    names += [archiver.NAME] if archive else []
    found = Status(
        await indexes.count("deadlines", CODE_LENGTH),
        *await RecordQueries(shards, clock).today(),
        banned_players=len(await Bans(shards).all()),
        redis_matches=await indexes.count("ended"),
        redis_bytes=await memory_used(shards),
        lag={name: ProjectionLag(*await journal.lag(name)) for name in names},
        archive=archive.location.description if archive else None,
        archive_fault=await why_out_of_reach(archive, shards),
    )
    if archive and not found.archive_fault:
        with suppress(ArchiveUnavailable):
            size = await archive.size() if await archive.in_use() else Size()
            found.archive_matches, found.archive_bytes = size
    return found
