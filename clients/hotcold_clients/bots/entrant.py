"""A strategy as an entrant of a tournament."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from hotcold_clients.bots.live import LEAVE_SECONDS, play_live
from hotcold_clients.bots.strategy import Strategy
from hotcold_protocol.client import Client, Disconnected, Game, Refusal, Tournament
from hotcold_protocol.wire.vocabulary import BotLevel


async def play_tournament(
    client: Client,
    tournament: Tournament,
    strategy: Strategy,
    pace: BotLevel | None,
    say: Callable[[str], None],
) -> int:
    """Plays every table until the end or a removal, and gives the number of rounds forfeited.

    On a ladder it takes whoever is free, which includes anyone who challenges it.
    """
    forfeits, said = 0, ""
    try:
        while True:
            place = tournament.place
            if place.note != said:
                say(said := place.note)
            if place.ended or place.played or place.status in ("removed", "left"):
                return forfeits
            if tournament.table_waiting:
                if game := await tournament.sit():
                    forfeits += await _play_table(client, game, strategy, pace, say)
            elif place.status == "away":
                await _unless_overtaken(tournament, tournament.enter())
            elif place.can_challenge and not place.challenging:
                await _unless_overtaken(tournament, tournament.challenge())
            else:
                await tournament.changed()
    finally:
        if not tournament.place.ended and tournament.place.system != "own_pace":
            # Its rivals then get walkovers at once, and do not wait for it at each table.
            with suppress(TimeoutError, Refusal, Disconnected):
                await asyncio.wait_for(tournament.withdraw(), LEAVE_SECONDS)


async def _play_table(
    client: Client,
    game: Game,
    strategy: Strategy,
    pace: BotLevel | None,
    say: Callable[[str], None],
) -> int:
    try:
        return await play_live(client, game, strategy, pace, say)
    except Refusal as refusal:
        # A table that the server has lost is opened again.
        if refusal.code != "no_such_match":
            raise
        return 0
    finally:
        with suppress(TimeoutError, Refusal, Disconnected):
            await asyncio.wait_for(client.unwatch(game), LEAVE_SECONDS)


async def _unless_overtaken(tournament: Tournament, request: Awaitable[None]) -> None:
    """A request is refused if the end or a removal came first. The place that says so follows."""
    before = tournament.place
    try:
        await request
    except Refusal as refusal:
        if refusal.code not in ("not_allowed", "not_a_player", "not_invited", "match_full"):
            raise
    await tournament.until(lambda _: tournament.place is not before)
