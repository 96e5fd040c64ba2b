"""The name under which a socket takes its seats: that of its `hello`, or else the stored one."""

import asyncio
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from hotcold_protocol.rules.identity.names import FORGOTTEN, typed_name
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Named, Ok
from hotcold_protocol.wire.tournaments.commands import Enter
from hotcold_server.clock import Clock
from hotcold_server.errors import Unavailable
from hotcold_server.frames import text_frame
from hotcold_server.matches.feeds.notices import Notices
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.players.directory import channel
from hotcold_server.players.names import Names
from hotcold_server.sockets.caller import Caller
from hotcold_server.yours.calls import CallFeeds

TAKES_A_SEAT = frozenset(
    (c.Create, c.Join, c.Rematch, c.Quick, c.Daily, c.RaceGhost, c.Start, Enter)
)
"""The stored name is read again before these, since another device may have changed it."""

RENAMED = b"renamed"
"""The notice on a player's channel that has their other screens show the new name."""

READ_SECONDS = 2
"""A socket waits no longer for its name. Clients give up on a `hello` after five seconds."""
BEFORE_A_SEAT_SECONDS = 0.8
"""With a silent store, the command that follows takes two more seconds to be refused."""


class Naming:
    def __init__(
        self,
        names: Names,
        name_in_records: Callable[[str], Awaitable[str | None]],
        words: BlockedWords,
        calls: CallFeeds,
        notices: Notices,
        clock: Clock,
    ) -> None:
        self.words, self._calls, self._notices = words, calls, notices
        self._names, self._name_in_records, self._clock = names, name_in_records, clock

    async def read(self, caller: Caller, seconds: float = READ_SECONDS) -> bool:
        """Gives the caller their stored name. Says whether the store answered."""
        before = caller.name_changes
        try:
            async with asyncio.timeout(seconds):
                stored = await self._names.of(caller.player.id)
        except (Unavailable, TimeoutError):
            return False
        # A `set_name` on this socket may have overtaken the read.
        if caller.name_changes == before:
            self._give(caller, stored)
        return True

    async def follow(self, caller: Caller, seconds: float = READ_SECONDS) -> bool:
        """As `read`, and tells the socket if its name has changed."""
        was = caller.player.name
        answered = await self.read(caller, seconds)
        if caller.player.name != was:
            caller.send(text_frame(encode(Named(caller.player.name))))
        return answered

    async def catch_up(self, caller: Caller) -> None:
        """For a socket that was welcomed under a made-up name while the store was away."""
        while not caller.gone and not await self.follow(caller):
            await asyncio.sleep(READ_SECONDS)

    async def set(self, caller: Caller, command: c.SetName) -> Ok:
        player, typed = caller.player.id, typed_name(command.name)
        refused, made_up = self.words.blocks(typed), self.words.made_up_name(player)
        name = made_up if refused or not typed else typed
        # A made-up name is no choice, and must not keep out the real one of another device.
        # hotcold 0.2 noted an erasure only in the records.
        if command.if_unnamed and (
            name == made_up or await self._name_in_records(player) == FORGOTTEN
        ):
            stored = await self._names.of(player)
        else:
            await self._clock.ready()
            stored = await self._names.set(player, name, self._clock(), command.if_unnamed)
            self._notices.publish(channel(player), RENAMED)
            self.on_renamed(player, but=caller)
        caller.name_changes += 1
        caller.named_in_hello &= command.if_unnamed
        self._give(caller, stored)
        return Ok(0, name=caller.player.name, name_refused=refused)

    def on_renamed(self, player: str, but: Caller | None = None) -> None:
        for caller in self._calls.readers(player):
            if isinstance(caller, Caller) and caller is not but and not caller.named_in_hello:
                self._notices.tasks.start(self.follow(caller))

    def _give(self, caller: Caller, stored: str | None) -> None:
        if not caller.named_in_hello:
            id, words = caller.player.id, self.words
            name = words.allowed(stored, id) if stored else words.made_up_name(id)
            caller.player = replace(caller.player, name=name, stored_name=bool(stored))
