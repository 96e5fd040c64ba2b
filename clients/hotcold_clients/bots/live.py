"""A strategy in a seat of a real match."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from hotcold_clients.bots.levels import think_ms
from hotcold_clients.bots.strategy import Forfeit, Strategy, ask
from hotcold_protocol.client import Client, Disconnected, Game, Refusal, Turn
from hotcold_protocol.wire.commands import Resign
from hotcold_protocol.wire.events import Clue
from hotcold_protocol.wire.vocabulary import BotLevel

LEAVE_SECONDS = 2


async def play_live(
    client: Client,
    game: Game,
    strategy: Strategy,
    pace: BotLevel | None,
    say: Callable[[str], None],
) -> int:
    """Plays until the match ends or the seat is gone, and gives the number of rounds forfeited.

    It thinks as long as the level `pace` would; with None, not at all.
    """
    forfeits = 0
    try:
        while turn := await _next_turn(client, game):
            if pace and not await _think(game, turn, pace, client.player):
                continue
            try:
                clue = await game.guess(ask(strategy, turn), turn.round)
                assert clue
                say(f"Round {turn.round}: {_clue_text(clue)}")
            except Forfeit as forfeit:
                forfeits += 1
                say(f"Round {turn.round} is forfeited: the strategy {forfeit}.")
                await _resign(client, game, turn)
            except Refusal as refusal:
                await _await_cause(game, turn, refusal)
    finally:
        await _leave_if_unfinished(client, game)
    return forfeits


async def _next_turn(client: Client, game: Game) -> Turn | None:
    await game.until(lambda state: game.turn or state.ended or not state.seated(client.player))
    return game.turn


async def _think(game: Game, turn: Turn, pace: BotLevel, seed: str) -> bool:
    """Takes a person's time, and says whether it is still this turn."""
    rush = turn.settings.goal is not None
    wait_ms = think_ms(pace, f"{seed} {turn.round}", len(turn.clues), rush)
    with suppress(TimeoutError):
        async with asyncio.timeout(wait_ms / 1000):
            await game.until(lambda _: game.turn != turn)
    return game.turn == turn


async def _resign(client: Client, game: Game, turn: Turn) -> None:
    try:
        await client.request(Resign(game.code, turn.round))
    except Refusal as refusal:
        await _await_cause(game, turn, refusal)
    else:
        await game.until(lambda _: game.turn != turn)


async def _await_cause(game: Game, turn: Turn, refusal: Refusal) -> None:
    """A move can be refused for an event that is still on its way. Waits for that event."""
    if refusal.code not in ("round_not_open", "not_a_player"):
        raise refusal
    await game.until(lambda _: game.turn != turn)


async def _leave_if_unfinished(client: Client, game: Game) -> None:
    """Gives up the seat of a bot that is stopping, so that the others do not wait for it."""
    if game.state.seated(client.player) and not game.state.ended:
        with suppress(TimeoutError, Refusal, Disconnected):
            await asyncio.wait_for(game.leave(), LEAVE_SECONDS)


def _clue_text(clue: Clue) -> str:
    words = (
        word.replace("_", " ") for word in (clue.direction, clue.temperature, clue.trend) if word
    )
    return f"{clue.value} is {', '.join(words)}"
