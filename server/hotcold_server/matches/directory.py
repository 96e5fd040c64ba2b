"""Keeps the directory in step with matches: who has a seat where, and which public ones ended."""

import asyncio

from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire import events as e
from hotcold_server.eventsourcing.stream import Steps
from hotcold_server.players.directory import DirectoryStore
from hotcold_server.soon import Soon
from hotcold_server.tasks import Tasks

GATHER_SECONDS = 0.05
_GIVES_A_PLACE = (e.MatchCreated, e.PlayerJoined, e.PlayerReadmitted, e.HostChanged)


class Directory:
    def __init__(self, store: DirectoryStore, tasks: Tasks) -> None:
        self._store, self._soon = store, Soon(self.written, tasks)
        self._writing = asyncio.Lock()

    def on_applied(self, steps: Steps[e.Event, Match], own: bool) -> None:
        """A node that reads a match afresh writes its seats too. That mends what a node left
        unwritten when it died, since its players then come back through another."""
        state = steps[-1][1]
        if state.ended:
            if own and any(event is state.ended for event, _ in steps):
                self._on_ended(state, state.ended)
        elif own or steps[0][0].seq == 1:
            newcomers = {
                player
                for event, after in steps
                if isinstance(event, _GIVES_A_PLACE)
                for player in _placed_by(event, after)
            }
            for player in newcomers - _counted_as_opener(state):
                self._store.add_seat(player, state.code, state.at)
        if self._store.pending:
            self._soon.within(GATHER_SECONDS)

    async def unfinished(self, player: str) -> list[str]:
        await self.written()
        return await self._store.unfinished(player)

    async def recent(self) -> list[str]:
        await self.written()
        return await self._store.recent()

    async def written(self) -> None:
        """Returns when the store has what this node has seen so far."""
        async with self._writing:
            if self._store.pending:
                # Shielded, or a reader who is cancelled would take everybody's changes with them.
                await asyncio.shield(self._store.write())

    def _on_ended(self, state: Match, ended: e.MatchEnded) -> None:
        people = {seat.id for seat in state.seats.values() if not seat.automatic}
        people |= {*state.departures, *state.held, *state.former_hosts, *filter(None, [state.host])}
        for player in people - _counted_as_opener(state):
            self._store.remove_seat(player, state.code)
        watchable = ended.winners and not state.settings.rules.reverse
        if state.settings.public and ended.reason == "completed" and watchable:
            self._store.add_recent(state.code, ended.at)


def _placed_by(
    event: e.MatchCreated | e.PlayerJoined | e.PlayerReadmitted | e.HostChanged, state: Match
) -> set[str]:
    if isinstance(event, e.MatchCreated | e.HostChanged):
        return {*state.held, *filter(None, [state.host])}
    seat = state.seats.get(event.player)
    return set() if seat and seat.automatic else {event.player}


def _counted_as_opener(state: Match) -> set[str]:
    """Whoever creates a match has it among their open ones already, from `Lobby.admit`."""
    created = state.created
    return {created.host} if created.host and created.room is None else set()
