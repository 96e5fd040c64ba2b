"""The names that a tournament's entrants have stored. Each is shown in place of the name of entry,
which a ladder would otherwise keep for months."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from msgspec.structs import replace

from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.tournaments.events import PlayerEntered, TournamentEvent
from hotcold_server.errors import Unavailable
from hotcold_server.players.names import Names

READ_SECONDS = 1


class EntrantNames:
    def __init__(self, names: Names) -> None:
        self.stored: Mapping[str, str] = {}
        """A change replaces it, so that `is` tells whether there has been one."""
        self._names, self._asked = names, set[str]()
        self._mark: bytes | None = None
        self._reading = asyncio.Lock()

    async def refresh(self, state: Tournament) -> None:
        """One small read, unless somebody on the server has changed their name. If the names are
        out of reach, the tournament goes on with those that it has."""
        if state.settings.game.made_up_names:
            return
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(READ_SECONDS), self._reading:
                entrants = self._asked | state.entrants.keys()
                mark, found = await self._names.marked(entrants - self._asked)
                if self._asked and mark != self._mark:
                    mark, found = await self._names.marked(entrants)
                else:
                    found = {**self.stored, **found}
                self._asked, self._mark = entrants, mark
                if found != self.stored:
                    self.stored = found

    async def read_newcomers(self, state: Tournament) -> None:
        if len(self._asked) < len(state.entrants):
            await self.refresh(state)


def renamed_state(state: Tournament, stored: Mapping[str, str]) -> Tournament:
    renamed = {
        player: replace(entrant, name=stored[player])
        for player, entrant in state.entrants.items()
        if stored.get(player, entrant.name) != entrant.name
    }
    return replace(state, entrants=state.entrants | renamed) if renamed else state


def renamed_event(event: TournamentEvent, stored: Mapping[str, str]) -> TournamentEvent:
    if isinstance(event, PlayerEntered) and event.player in stored:
        return replace(event, name=stored[event.player])
    return event
