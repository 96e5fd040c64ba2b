"""Finds out whether a host who is called is connected, and so is given longer to answer.

Only the server can know. It puts that in the log as the call's length, so the match still verifies.
"""

import asyncio
from collections.abc import Awaitable, Callable

from hotcold_protocol.rules.decide import NOBODY, CallConnectedHost
from hotcold_protocol.rules.room.succession import call_is_brief
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire.commands import TakeOver
from hotcold_server.matches.feeds.crowd import Crowds
from hotcold_server.matches.match import LiveMatch
from hotcold_server.matches.registry import Matches


class HostCalls:
    def __init__(
        self, matches: Matches, crowds: Crowds, follows_calls: Callable[[str], Awaitable[bool]]
    ) -> None:
        self._matches, self._crowds, self._follows_calls = matches, crowds, follows_calls
        self._brief: set[LiveMatch] = set()

    async def take_over(self, match: LiveMatch, player: Player, command: TakeOver) -> None:
        state = await match.current()
        calling = state.seated(player.id) and player.id not in (state.host, state.creator)
        connected = calling and await self._host_is_connected(match)
        await match.execute(player, CallConnectedHost() if connected else command)

    def on_change(self, match: LiveMatch) -> None:
        if (state := match.history.state) and call_is_brief(state):
            self._brief.add(match)

    async def sweep(self) -> None:
        """Runs every second. A host who connects during a brief call gets the longer one."""
        await asyncio.gather(*map(self._look_again, list(self._brief)), return_exceptions=True)

    async def _look_again(self, match: LiveMatch) -> None:
        state, held = match.history.state, self._matches.held.get(match.code) is match
        if not (held and state and call_is_brief(state)):
            self._brief.discard(match)
        elif await self._host_is_connected(match):
            await match.execute(NOBODY, CallConnectedHost())

    async def _host_is_connected(self, match: LiveMatch) -> bool:
        """Whether a call would reach them: as an event of their room, or among their calls."""
        host = match.history.state.host if match.history.state else None
        if host is None:
            return False
        return host in self._crowds.online(match) or await self._follows_calls(host)
