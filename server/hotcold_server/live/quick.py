"""Quick match: pairing strangers across nodes.

A script pairs two players. Each is then seated by their own socket's node, and the match starts
only when both are, so nobody is left facing someone who has gone: the one who came leaves that
lobby after a moment, and waits again. A player's pairing stands until its match is over for them,
so asking twice, or from two tabs, gives one match.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import get_args

from msgspec import Struct

from hotcold_protocol.rules import openings
from hotcold_protocol.rules.decide import SeatPlayer, StopWaiting
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import BotLevel
from hotcold_server.live.matches import Matches
from hotcold_server.live.opening import open_match
from hotcold_server.store import keys
from hotcold_server.store.scripts import Script

POLL_SECONDS = 0.1
LEASE_MS = 1000
LOBBY_SECONDS = 2
"""How long the first of a pair waits for the second to take a seat."""
PAIRING_MS = 10 * 60 * 1000
"""Longer than a quick match can last."""

_PAIR = Script("pair")
_KEYS = [keys.key(keys.LOBBY, name) for name in ("waiting", "pairings", "paired_at")]


class _Seeking(Struct, omit_defaults=True):
    player: str
    ticket: str
    """Names the pairing, if this call makes one."""
    now: int
    lease_ms: int
    pairing_ms: int
    spent: str = ""
    """A pairing whose match is over for this player."""
    with_bot: BotLevel | None = None
    stop: bool = False


async def quick_match(
    matches: Matches, player: Player, bot: BotLevel | None, cancelled: asyncio.Event
) -> str:
    """Waits until the player is in a quick match that has begun, and gives its code."""
    spent = ""
    while not cancelled.is_set():
        pairing = await _seek(matches, player, spent, bot)
        if pairing is None:
            with suppress(TimeoutError):
                await asyncio.wait_for(cancelled.wait(), POLL_SECONDS)
        elif not cancelled.is_set():
            spent = pairing.decode()
            state = await _take_seat(matches, player, spent)
            if state.seated(player.id) and not state.ended:
                return state.code
    await _seek(matches, player, spent, None, stop=True)
    raise Refusal("cancelled", "You stopped waiting for a quick match.")


async def _seek(
    matches: Matches, player: Player, spent: str, bot: BotLevel | None, stop: bool = False
) -> bytes | None:
    ticket, now = secrets.token_hex(16), matches.clock()
    seeking = _Seeking(player.id, ticket, now, LEASE_MS, PAIRING_MS, spent, bot, stop)
    pairing: bytes | None = await matches.log.shards.ask(keys.LOBBY, _PAIR(_KEYS, encode(seeking)))
    return pairing


async def _take_seat(matches: Matches, player: Player, pairing: str) -> Match:
    """The paired match, once it has begun or closed."""
    ticket, _, level = pairing.partition(":")
    bot = next((known for known in get_args(BotLevel) if known == level), None)
    match = await open_match(matches, player, openings.quick(ticket, bot))
    try:
        state = await match.ask(player, SeatPlayer())
    except Refusal as refusal:
        if refusal.code != "match_full":
            raise
        state = await match.current()
    give_up = time.monotonic() + LOBBY_SECONDS
    while state.round is None and not state.ended:
        if time.monotonic() > give_up:
            return await match.ask(player, StopWaiting())
        await asyncio.sleep(POLL_SECONDS / 2)
        state = await match.current()
    return state
