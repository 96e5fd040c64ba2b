"""The commands that take more than one decision on one log, and a socket's subscriptions."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hotcold_protocol.rules import openings
from hotcold_protocol.rules.codes import match_code
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.replies import Ok, Refusal
from hotcold_server import limits
from hotcold_server.live import opening, reports
from hotcold_server.live.audience import Subscription
from hotcold_server.live.match import LiveMatch
from hotcold_server.live.quick import quick_match
from hotcold_server.sockets.link import Link

if TYPE_CHECKING:
    from hotcold_server.node import Node

MOST_QUICK_WAITS = 4


class Errands:
    __slots__ = (
        "_ended",
        "_link",
        "_node",
        "_quick_waits",
        "_subscribing",
        "_token",
        "player",
        "subscriptions",
    )

    def __init__(self, link: Link, node: "Node", player: Player, token: str) -> None:
        self.player = player
        self.subscriptions: dict[str, Subscription] = {}
        self._link, self._node, self._token = link, node, token
        self._quick_waits: list[asyncio.Event] = []
        self._subscribing: list[str] = []
        self._ended = False

    async def run(self, command: c.Command) -> Ok:
        """Carries out a command. The session fills in the reply's `re`."""
        matches, player, token = self._node.matches, self.player, self._token
        match command:
            case c.Create():
                key = secrets.token_hex(16) if command.key is None else command.key
                new = openings.created(player, token, command, key)
                with self._room_for(match_code(new.hidden.origin, 0)):
                    live = await opening.open_match(matches, player, new, counted=True)
                    return await self._subscribe(live)
            case c.Join() | c.Watch():
                live = matches.get(command.match)
                with self._room_for(live.code):
                    await (self._join(live, command) if type(command) is c.Join else live.current())
                    return await self._subscribe(live, command.after, command.after_at)
            case c.Unwatch():
                await self._unwatch(matches.get(command.match))
                return Ok(0)
            case c.Rematch():
                live = await opening.rematch(matches, player, matches.get(command.match))
                return Ok(0, live.code)
            case c.Quick():
                return Ok(0, await self._quick(command))
            case c.CancelQuick():
                self._cancel_quick()
                return Ok(0)
            case c.Daily():
                return Ok(0, (await opening.daily(matches, player, token)).code)
            case c.OfferGhost():
                source = await matches.get(command.match).current()
                offer = openings.ghost_offer(source, player.id, command, matches.clock())
                return Ok(0, (await opening.open_match(matches, player, offer)).code)
            case c.RaceGhost():
                offered = await matches.get(command.match).current()
                race = openings.ghost_race(offered, player, token)
                return Ok(0, (await opening.open_match(matches, player, race, counted=True)).code)
            case c.GetReview():
                live = matches.get(command.match)
                return Ok(0, review=await reports.review(matches, live, command.round, player.id))
            case c.GetStats():
                await self._node.projector.caught_up()
                profile = await self._node.records.profile(player.id, command.before, own=True)
                return Ok(0, profile=profile)
            case c.GetQr():
                return Ok(0, qr=await matches.workers.run(qr_rows, command.text))
            case c.Ping():
                return Ok(0, now=matches.clock())
            case _:
                raise Refusal("bad_message", "This socket has already said hello.")

    def end(self) -> None:
        self._ended = True
        self._cancel_quick()
        for code in list(self.subscriptions):
            self._unsubscribe(code)

    async def _join(self, match: LiveMatch, command: c.Join) -> None:
        earlier = self.subscriptions.get(match.code)
        if earlier:
            # The new subscription will bring the join's events, so the old one must not. First
            # it brings those of this socket's earlier commands.
            await match.current()
            match.audience.pause(earlier)
        try:
            await match.ask(self.player, command)
        except Refusal:
            if earlier:
                match.audience.carry_on(earlier)
            raise

    async def _unwatch(self, match: LiveMatch) -> None:
        try:
            # Behind this socket's earlier commands, whose events it is still owed.
            await match.current()
        except Refusal:
            if match.code not in self.subscriptions:
                raise
        self._unsubscribe(match.code)

    async def _subscribe(self, match: LiveMatch, after: int = 0, after_at: int | None = None) -> Ok:
        if self._ended:
            return Ok(0)
        earlier = self.subscriptions.get(match.code)
        subscription = Subscription(self._link, self.player.id, match, after)
        self.subscriptions[match.code] = subscription
        caught_up = match.audience.add(subscription, after_at)
        if earlier:
            earlier.match.audience.remove(earlier)
        await caught_up
        invitation = openings.invitation_for(match.state, self._token) if match.state else None
        return Ok(0, match.code, len(match.events), invitation=invitation)

    def _unsubscribe(self, code: str) -> None:
        if subscription := self.subscriptions.pop(code, None):
            subscription.match.audience.remove(subscription)

    @contextmanager
    def _room_for(self, code: str) -> Iterator[None]:
        """Keeps a place among the subscriptions, so that no seat is taken and then refused one."""
        if len({*self.subscriptions, *self._subscribing, code}) > limits.SUBSCRIPTIONS:
            raise Refusal(
                "limit_reached",
                f"A socket follows at most {limits.SUBSCRIPTIONS} matches. Unwatch one first.",
            )
        self._subscribing.append(code)
        try:
            yield
        finally:
            self._subscribing.remove(code)

    async def _quick(self, command: c.Quick) -> str:
        if len(self._quick_waits) >= MOST_QUICK_WAITS:
            raise Refusal("limit_reached", "This socket is already waiting for a quick match.")
        cancelled = asyncio.Event()
        if self._ended:
            cancelled.set()
        self._quick_waits.append(cancelled)
        try:
            return await quick_match(self._node.matches, self.player, command.bot, cancelled)
        finally:
            self._quick_waits.remove(cancelled)

    def _cancel_quick(self) -> None:
        for cancelled in self._quick_waits:
            cancelled.set()


def qr_rows(text: str) -> tuple[str, ...]:
    import segno

    return tuple("".join(map(str, row)) for row in segno.make_qr(text).matrix)
