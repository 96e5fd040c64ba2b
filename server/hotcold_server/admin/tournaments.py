"""Tournaments in a dump, an import, a forgetting and a deletion."""

from collections.abc import Sequence
from typing import BinaryIO, Literal

from msgspec.structs import replace

from hotcold_protocol.rules.identity.names import FORGOTTEN
from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_protocol.rules.tournaments.evolve import fold
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.tournaments.events import PlayerEntered, TournamentEvent
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.clock import Clock
from hotcold_server.errors import Damaged, Newer
from hotcold_server.eventsourcing.store import read_logs
from hotcold_server.eventsourcing.stream import PAGE, RawLog, version_after
from hotcold_server.redis.indexes import IndexEntry
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.tournament_logs import TOURNAMENTS, TournamentStore


class TournamentAdmin:
    def __init__(
        self, events: ArchivingStore, rewriter: Rewriter, store: TournamentStore, clock: Clock
    ) -> None:
        self.damaged: list[str] = []
        """The tournaments that were passed over."""
        self._events, self._store, self._clock = events, store, clock
        self._rewriter = rewriter

    async def dump(self, file: BinaryIO) -> int:
        """Writes every tournament that can be read, as stored, and says how many."""
        written = 0
        for code in await self._events.redis.codes(TOURNAMENTS):
            try:
                log = await self._read(code)
                _fold(code, log.payloads)
            except Damaged:
                self.damaged.append(code)
                continue
            except Newer:
                pass
            file.writelines(payload + b"\n" for payload in log.payloads)
            written += bool(log.payloads)
        return written

    async def add(
        self, code: str, lines: Sequence[bytes]
    ) -> Literal["imported", "already there", "clash"]:
        """Adds what the store lacks of a dump's tournament. Raises ValueError for a broken one."""
        if not is_tournament_code(code):
            raise ValueError("it has a tournament with no code")
        try:
            events, state = _fold(code, lines)
        except (Damaged, Newer) as refusal:
            why = "is from a newer hotcold" if isinstance(refusal, Newer) else "has a broken line"
            raise ValueError(f"tournament {code} {why}") from None
        try:
            log = await self._read(code)
            held, _ = _fold(code, log.payloads)
        except (Damaged, Newer):
            return "clash"
        # Names may differ: one may have been erased.
        if any(
            _erased(ours) != _erased(theirs) for ours, theirs in zip(held, events, strict=False)
        ):
            return "clash"
        if len(held) >= len(events):
            return "already there"
        stream, version = TOURNAMENTS.stream(code), log.version
        for start in range(len(held), len(events), PAGE):
            page = events[start : start + PAGE]
            # It is woken once it is whole, and the node that does that sets the true time.
            index = IndexEntry(self._clock()) if start + PAGE >= len(events) else None
            if not await self._events.append(stream, version, page, index):
                return "clash"
            version = version_after(version, page[-1])
        if state and len(events) > PAGE:
            await self._store.snapshots.save(stream, version, fold([*held, *events[len(held) :]]))
        return "imported"

    async def codes(self) -> list[str]:
        return await self._events.redis.codes(TOURNAMENTS)

    async def forget(self, player: str, codes: list[str]) -> int:
        """Erases a player's name from these tournaments, and says from how many."""
        erased, newer = 0, []
        for code in codes:
            try:
                erased += await self._forget_in(code, player)
            except Damaged:
                self.damaged.append(code)
            except Newer:
                newer.append(code)
        if newer:
            raise OSError(
                f"The name is still in {', '.join(newer)}, which only a newer hotcold can read. "
                "Run this again with that one."
            )
        return erased

    async def delete(self, code: str) -> bool:
        return await self._store.delete(code)

    async def _forget_in(self, code: str, player: str) -> bool:
        stream = TOURNAMENTS.stream(code)
        while True:
            log = await self._read(code)
            if not any(player.encode() in payload for payload in log.payloads):
                return False
            events, _ = _fold(code, log.payloads)
            erased = [_erased(event, player) for event in events]
            # If it has grown meanwhile, it is read again.
            if erased == events or await self._rewriter.rewrite(stream, log.version, erased):
                break
        # Also with nothing left to erase: an earlier run may have stopped just before this.
        await self._store.snapshots.drop(stream)
        if len(erased) > PAGE:
            log = await self._read(code)
            _, state = _fold(code, log.payloads)
            if state:
                await self._store.snapshots.save(stream, log.version, state)
        return erased != events

    async def _read(self, code: str) -> RawLog:
        log = await anext(read_logs(self._events, TOURNAMENTS, [code]))
        if isinstance(log, Damaged):
            raise log
        return log


def _fold(code: str, payloads: Sequence[bytes]) -> tuple[list[TournamentEvent], Tournament | None]:
    events, state = [], None
    for payload in payloads:
        ((event, state),) = TOURNAMENTS.fold(code, state, [payload])
        events.append(event)
    return events, state


def _erased(event: TournamentEvent, player: str | None = None) -> TournamentEvent:
    """The event without this player's name, or with None without anybody's."""
    if isinstance(event, PlayerEntered) and player in (None, event.player):
        return replace(event, name=FORGOTTEN)
    return event
