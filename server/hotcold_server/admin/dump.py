"""The dump: all that a store has, as one file, made while play goes on.

It is JSON Lines: a header, each match's stored events in order, each tournament's, the notes, and a
footer that shows the file to be whole. Unlike an export it is not filtered, so it holds the secrets
of open rounds. The records and today's daily number are not in it, since they follow from the logs.
"""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

from msgspec import Struct

from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.vocabulary import LOG_VERSION, tag
from hotcold_server.admin.walk import Walk
from hotcold_server.eventsourcing.stream import Log
from hotcold_server.players.bans import Bans
from hotcold_server.players.erasures import Erasures
from hotcold_server.players.names import Names
from hotcold_server.redis.shards import Shards
from hotcold_server.store.deleted import LogDeleted


class _Line(Struct, omit_defaults=True, tag_field="type", tag=tag):
    pass


class HotcoldDump(_Line):
    version: int = 0


class EndOfDump(_Line):
    matches: int
    tournaments: int = 0


class Banned(_Line):
    player: str


class Deleted(_Line):
    """An operator deleted this match or tournament."""

    code: str
    at: int


class Forgotten(_Line):
    """An operator erased the names that this player had given by then."""

    player: str
    at: int


class Name(_Line):
    """This player stored this name with `set_name`."""

    player: str
    at: int
    name: str


Note = Banned | Deleted | Forgotten | Name
"""What a dump has beside its logs."""


async def dump(walk: Walk, shards: Shards, file: BinaryIO) -> tuple[int, int]:
    """Writes every match and tournament that can be read, and says how many of each."""
    notes: list[Note] = []
    # Tournaments are read before the matches are listed, so each table that one counts is found,
    # with its end.
    tournaments = []
    async for raw, stored in walk.logs(await walk.tournaments()):
        if isinstance(stored, LogDeleted):
            notes.append(Deleted(raw.code, stored.at))
        else:
            tournaments.append(raw.payloads)

    _write(file, [encode(HotcoldDump(LOG_VERSION))])
    matches = await _write_matches(walk, await walk.matches(), notes, file)
    for payloads in tournaments:
        _write(file, payloads)
    async for named in Names(shards).all():
        _write(file, [encode(Name(*named))])
    # Read last, so that a name which is erased during the dump is erased by its import too.
    notes += [Forgotten(*each) for each in sorted((await Erasures(shards).all()).items())]
    notes += map(Banned, await Bans(shards).all())
    _write(file, map(encode, [*notes, EndOfDump(matches, len(tournaments))]))
    return matches, len(tournaments)


async def _write_matches(
    walk: Walk, codes: Sequence[str], notes: list[Note], file: BinaryIO
) -> int:
    written, listed = 0, set(codes)
    while codes:
        rematches = set()
        async for raw, stored in walk.logs(codes):
            if isinstance(stored, LogDeleted) and not stored.summary:
                notes.append(Deleted(raw.code, stored.at))
                continue
            # As stored, so that whatever a newer hotcold has added is kept.
            _write(file, raw.payloads)
            written += 1
            if isinstance(stored, Log) and isinstance(stored.state, Match) and stored.state.next:
                rematches.add(stored.state.next)
        # A match may point to a rematch that was opened after the codes were listed.
        codes = sorted(rematches - listed)
        listed |= rematches
    return written


def _write(file: BinaryIO, payloads: Iterable[bytes]) -> None:
    file.writelines(payload + b"\n" for payload in payloads)
