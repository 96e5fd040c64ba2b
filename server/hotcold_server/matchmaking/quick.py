"""Quick match: pairing strangers across nodes.

A Lua script pairs two players. Each is then seated by their own socket's node, and the match starts
only when both are. If one has gone, the other leaves that lobby after a moment and waits again.

A player keeps a pairing until its match is over for them. So asking twice, or from two tabs, gives
one match.
"""

import asyncio
import time
from contextlib import suppress
from typing import get_args

from hotcold_protocol.rules.decide import SeatPlayer, StopWaiting
from hotcold_protocol.rules.room import openings
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.commands import Quick
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import BotLevel
from hotcold_server.clock import Clock
from hotcold_server.matchmaking.lobby import Lobby
from hotcold_server.matchmaking.opening import Opener

POLL_SECONDS = 0.1
LOBBY_SECONDS = 2
"""How long the first of a pair waits for the second to take a seat."""


class QuickMatches:
    def __init__(self, opener: Opener, lobby: Lobby, clock: Clock) -> None:
        self._opener, self._lobby, self._clock = opener, lobby, clock

    async def find(self, player: Player, wish: Quick, cancelled: asyncio.Event) -> str:
        """Waits until the player is in a quick match that has begun, and gives its code."""
        spent = ""
        while not cancelled.is_set():
            pairing = await self._lobby.pair(
                player.id, self._clock(), spent, wish.bot, wish.rush, wish.listed
            )
            if pairing is None:
                with suppress(TimeoutError):
                    await asyncio.wait_for(cancelled.wait(), POLL_SECONDS)
            elif not cancelled.is_set():
                spent = pairing
                state = await self._take_seat(player, pairing)
                if state.seated(player.id) and not state.ended:
                    return state.code
        await self._lobby.stop_waiting(player.id, self._clock(), wish.rush)
        raise Refusal("cancelled", "You stopped waiting for a quick match.")

    async def _take_seat(self, player: Player, pairing: str) -> Match:
        """The paired match, once it has begun or closed."""
        ticket, _, level = pairing.partition(":")
        bot = next((known for known in get_args(BotLevel) if known == level), None)
        opening = openings.quick(ticket, bot, rush="+rush" in ticket, listed="+listed" in ticket)
        match = await self._opener.open(player, opening)
        try:
            state = await match.execute(player, SeatPlayer())
        except Refusal as refusal:
            if refusal.code != "match_full":
                raise
            state = await match.current()
        give_up = time.monotonic() + LOBBY_SECONDS
        while state.round is None and not state.ended:
            if time.monotonic() > give_up:
                return await match.execute(player, StopWaiting())
            await asyncio.sleep(POLL_SECONDS / 2)
            state = await match.current()
        return state
