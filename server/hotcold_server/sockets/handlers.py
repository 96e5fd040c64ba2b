"""The command handlers. A move needs none: the session puts it straight into its match's queue."""

import secrets
from collections.abc import Awaitable, Callable
from typing import cast

from msgspec import Raw

from hotcold_protocol.rules.identity.codes import match_code
from hotcold_protocol.rules.room import lobby, openings, sharing
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.replies import Ok, Refusal
from hotcold_protocol.wire.reports import GuessReview, Profile, Review
from hotcold_protocol.wire.stage import Summary
from hotcold_protocol.wire.tournaments.commands import TournamentCommand
from hotcold_server.clock import Clock
from hotcold_server.matches.host_calls import HostCalls
from hotcold_server.matches.match import LiveMatch
from hotcold_server.matches.registry import Matches
from hotcold_server.matchmaking.opening import Opener
from hotcold_server.matchmaking.quick import QuickMatches
from hotcold_server.reports.accuracy import AccuracyHistories
from hotcold_server.reports.cache import Reports
from hotcold_server.reports.making import Retry, RoundReview, Wanted, Why
from hotcold_server.runtime.workers import Workers
from hotcold_server.sockets.caller import Caller
from hotcold_server.sockets.following import FollowCommand, Following
from hotcold_server.sockets.naming import Naming
from hotcold_server.sockets.tournaments import handle_tournament
from hotcold_server.tournaments.registry import Tournaments


class Handlers:
    def __init__(
        self,
        matches: Matches,
        opener: Opener,
        quick: QuickMatches,
        following: Following,
        reports: Reports,
        accuracy: AccuracyHistories,
        own_profile: Callable[[str, str | None], Awaitable[Profile]],
        workers: Workers,
        clock: Clock,
        tournaments: Tournaments,
        naming: Naming,
        host_calls: HostCalls,
    ) -> None:
        self._matches, self._opener, self._quick = matches, opener, quick
        self._following, self._reports, self._own_profile = following, reports, own_profile
        self._tournaments, self._naming, self._host_calls = tournaments, naming, host_calls
        self._accuracy, self._workers, self._clock = accuracy, workers, clock

    async def handle(self, caller: Caller, command: c.Command) -> Ok:
        """Carries out a command, or raises a refusal. The session fills in the reply's `re`."""
        player, token = caller.player, caller.token
        if isinstance(command, TournamentCommand):
            return await handle_tournament(self._tournaments, caller, command)
        match command:
            case c.Create():
                return await self._create(caller, command)
            case c.Join():
                return await self._join(caller, command)
            case c.Watch():
                return await self._watch(caller, command)
            case c.Unwatch():
                return await self._unwatch(caller, command)
            case c.TakeOver():
                await self._host_calls.take_over(self._matches.get(command.match), player, command)
                return Ok(0)
            case c.Rematch():
                following = await self._opener.rematch(player, command.match, command.hold_start)
                return Ok(0, following.code)
            case c.FindMoved():
                state = await self._matches.get(command.match).current()
                return Ok(0, tournament=lobby.moved_to(state, player.id, command.invitation))
            case c.Quick():
                with caller.waiting_for_a_rival() as cancelled:
                    return Ok(0, await self._quick.find(player, command, cancelled))
            case c.CancelQuick():
                caller.stop_waiting()
                return Ok(0)
            case c.Daily():
                return Ok(0, (await self._opener.daily(player, token)).code)
            case c.OfferGhost():
                return Ok(0, (await self._opener.offer_ghost(player, command)).code)
            case c.RaceGhost():
                return Ok(0, (await self._opener.race_ghost(player, token, command.match)).code)
            case c.GetReview():
                made = await self._report(command.match, RoundReview(command.round), player.id)
                # It is JSON already, and goes into the reply as it is.
                return Ok(0, review=cast(Review, Raw(made)))
            case c.TryAgain():
                retry = Retry(command.round, command.player, command.guess, command.value)
                made = await self._report(command.match, retry, player.id)
                return Ok(0, tried=cast(GuessReview, Raw(made)))
            case c.GetAccuracy():
                return Ok(0, accuracy=await self._accuracy.of(player.id, own=True))
            case c.GetSummary():
                made = await self._report(command.match, Why(), player.id)
                return Ok(0, summary=cast(Summary, Raw(made)))
            case c.GetStats():
                return Ok(0, profile=await self._own_profile(player.id, command.before))
            case c.GetQr():
                return Ok(0, qr=await self._workers.run(qr_rows, command.text))
            case c.SetName():
                return await self._naming.set(caller, command)
            case c.Ping():
                return Ok(0, now=self._clock())
            case _ if isinstance(command, FollowCommand):
                return await self._following.handle(caller, command)
            case _:
                raise Refusal("bad_message", "This socket has already said hello.")

    async def _report(self, code: str, wanted: Wanted, viewer: str) -> bytes:
        # The guess that ends the round may have been sent just before, and not be in the log yet.
        if (match := self._matches.held.get(code)) and match.aggregate.busy:
            await match.current()
        return await self._reports.get(code, wanted, viewer)

    async def _create(self, caller: Caller, command: c.Create) -> Ok:
        key = secrets.token_hex(16) if command.key is None else command.key
        opening = openings.created(caller.player, caller.token, command, key)
        with caller.reserving(match_code(opening.hidden.origin, 0)):
            match = await self._opener.open(caller.player, opening, counted=True)
            await caller.subscribe(match)
        return _subscribed(caller, match)

    async def _join(self, caller: Caller, command: c.Join) -> Ok:
        match = self._matches.get(command.match)
        with caller.reserving(match.code):
            _, earlier = caller.subscriptions.get(match.code, (None, None))
            if earlier:
                # Let the old subscription deliver the events of this socket's earlier commands.
                # Then pause it, so that the join's own events come only with the new one.
                await match.current()
                match.subscribers.pause(earlier)
            try:
                await match.execute(caller.player, command)
            except Refusal:
                if earlier:
                    await match.subscribers.catch_up(earlier)
                raise
            await caller.subscribe(match, command.after, command.after_at)
        return _subscribed(caller, match)

    async def _watch(self, caller: Caller, command: c.Watch) -> Ok:
        match = self._matches.get(command.match)
        with caller.reserving(match.code):
            state = await match.current()
            link = None if command.view is None else sharing.read_link(state, command.view)
            await caller.subscribe(match, command.after, command.after_at, link, command.overlay)
        return _subscribed(caller, match)

    async def _unwatch(self, caller: Caller, command: c.Unwatch) -> Ok:
        match = self._matches.get(command.match)
        try:
            # Wait for this socket's earlier moves, so that it is still sent their events.
            await match.current()
        except Refusal:
            if match.code not in caller.subscriptions:
                raise
        caller.unsubscribe(match.code)
        return Ok(0)


def _subscribed(caller: Caller, match: LiveMatch) -> Ok:
    state = match.history.state
    invitation = openings.invitation_for(state, caller.token) if state else None
    return Ok(0, match.code, len(match.history.events), invitation=invitation)


def qr_rows(text: str) -> tuple[str, ...]:
    import segno

    return tuple("".join(map(str, row)) for row in segno.make_qr(text).matrix)
