"""The state of a whole store, for `admin status` and `/metrics`."""

from msgspec import Struct

from hotcold_protocol.rules.identity.codes import CODE_LENGTH
from hotcold_server.archive import archiver
from hotcold_server.archive.archive import fault_in_words, require_in_reach
from hotcold_server.archive.sql.answers import Size
from hotcold_server.clock import Clock
from hotcold_server.errors import ArchiveUnavailable
from hotcold_server.players.bans import Bans
from hotcold_server.projections.registry import all_projections
from hotcold_server.records.generations import Generations, Rebuilding
from hotcold_server.records.queries import RecordQueries
from hotcold_server.records.writing import Records
from hotcold_server.redis.indexes import Indexes
from hotcold_server.redis.safety.checks import memory_used
from hotcold_server.storage import Store
from hotcold_server.store.journal import match_journal


class ProjectionLag(Struct):
    matches: int
    seconds: float


class Status(Struct):
    """A figure is None if it cannot be had. An `archive_fault` says why the archive fails."""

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
    rebuild: Rebuilding | None = None


async def status(store: Store, clock: Clock, thorough: bool = False) -> Status:
    """A `thorough` look also spends some seconds searching an SQLite archive for damage."""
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
        rebuild=await Generations(shards, clock).rebuilding(),
    )
    try:
        await require_in_reach(archive, shards)
        if archive and archive.ownership.id:
            found.archive_matches, found.archive_bytes = await archive.size()
            await archive.probe(thorough)
        elif archive:
            found.archive_matches, found.archive_bytes = Size()
    except ArchiveUnavailable as error:
        found.archive_fault = await fault_in_words(archive, shards, error)
    return found
