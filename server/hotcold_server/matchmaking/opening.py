"""Opens matches. Each way is safe to ask for twice, and from two nodes at once."""

from itertools import count

from msgspec.structs import replace

from hotcold_protocol.rules.decide import CODE_TAKEN, ComeBack, HoldStart, OfferRematch, Open
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.game.counting import MOST_OPEN_RANKED, may_rank
from hotcold_protocol.rules.game.fairness import draw_secret
from hotcold_protocol.rules.identity.codes import match_code
from hotcold_protocol.rules.room import openings, rooms
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire.commands import OfferGhost
from hotcold_protocol.wire.replies import Refusal
from hotcold_server import limits
from hotcold_server.errors import Deleted
from hotcold_server.eventsourcing.aggregate import Context
from hotcold_server.eventsourcing.stream import EMPTY, Stream
from hotcold_server.matches.match import LiveMatch
from hotcold_server.matches.registry import Matches
from hotcold_server.matches.rematches import newest
from hotcold_server.matchmaking.lobby import Lobby
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.store.deleted import LogDeleted
from hotcold_server.store.match_logs import MATCHES


class Opener:
    def __init__(
        self, matches: Matches, lobby: Lobby, context: Context, blocked: BlockedWords
    ) -> None:
        self._matches, self._lobby, self._blocked = matches, lobby, blocked
        self._store, self._clock, self._draw = context.store, context.clock, context.draw

    async def open(
        self, sender: Player, opening: openings.Opening, counted: bool = False
    ) -> LiveMatch:
        """The match of this opening, new or found. A `counted` one is among the sender's limited
        number of unfinished matches."""
        for attempt in count():
            code = match_code(opening.hidden.origin, attempt)
            await self.retire_if_blocked(MATCHES.stream(code))
            if counted:
                await self.admit(sender.id, code)
            opening = replace(opening, practice=await self._is_practice(opening, code))
            # Looked up after the waits above, during which the node could drop an idle match.
            match = self._matches.get(code)
            try:
                await match.execute(sender, Open(match.code, opening))
                break
            except Refusal as refusal:
                if refusal.code != CODE_TAKEN and not isinstance(refusal, Deleted):
                    raise
        return match

    async def _is_practice(self, opening: openings.Opening, code: str) -> bool:
        """Whether a game would be ranked, but its host has too many such games unfinished."""
        host, now = opening.host, self._clock()
        if host is None or not may_rank(opening.settings):
            return False
        return not await self._lobby.admit(host, code, now, MOST_OPEN_RANKED, among="ranked")

    async def retire_if_blocked(self, stream: Stream) -> None:
        """Marks a free code as taken if it spells a blocked word, so that the next one is used.

        Merely passing it over would not do. A node with another list would find it free, and open
        a second match for a request that was sent twice.
        """
        if self._blocked.blocks_code(stream.code):
            await self._store.append(stream, EMPTY, [LogDeleted(stream.code, 1, self._clock())])

    async def rematch(self, asker: Player, code: str, hold_start: bool = False) -> LiveMatch:
        """The open match of the room that this one belongs to, with the asker in it."""
        state, distance = await newest(self._matches, await self._matches.get(code).current())
        if distance and not state.ended:
            if refusal := rooms.rematch_refusal(state, asker.id, rooms.members(state)):
                raise refusal
            following = self._matches.get(state.code)
        else:
            # The next match exists before anyone is pointed to it.
            following = await self.open(asker, openings.rematch(state, asker.id))
            await self._matches.get(state.code).execute(asker, OfferRematch(following.code))
        if hold_start:
            # First, since the asker's seat may be the last one free.
            await following.execute(asker, HoldStart())
        await following.execute(asker, ComeBack())
        return following

    async def daily(self, player: Player, token: str) -> LiveMatch:
        await self._clock.ready()
        day = self._clock() // DAY_MS
        if not self._clock.steady and day != self._clock.unjumped() // DAY_MS:
            why = (
                "The server's clock has jumped, so there is no daily number until it is restarted."
            )
            raise Refusal("not_allowed", why)
        drawn = draw_secret(openings.daily_settings(), self._draw)
        secret = await self._lobby.daily_secret(day, drawn)
        return await self.open(player, openings.daily(player, token, day, secret))

    async def offer_ghost(self, player: Player, command: OfferGhost) -> LiveMatch:
        source = await self._matches.get(command.match).current()
        return await self.open(
            player, openings.ghost_offer(source, player.id, command, self._clock.trusted())
        )

    async def race_ghost(self, player: Player, token: str, code: str) -> LiveMatch:
        offer = await self._matches.get(code).current()
        ghost = offer.created.hidden.ghost if offer.created.hidden else None
        source = await self._matches.states([ghost.source] if ghost else [])
        opening = openings.ghost_race(offer, player, token, *source)
        return await self.open(player, opening, counted=True)

    async def admit(self, player: str, code: str) -> None:
        if not await self._lobby.admit(player, code, self._clock(), limits.OPEN_MATCHES):
            raise Refusal(
                "limit_reached",
                f"You have {limits.OPEN_MATCHES} unfinished matches. Finish or leave one first.",
            )
