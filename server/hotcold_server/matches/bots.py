"""Drives the bots that the server plays.

A bot has no task and no memory. Its next move follows from the log alone, so any node can make
it. If two nodes do, they send the same guess, and the second is a repeat.
"""

from collections.abc import Awaitable, Callable

from hotcold_clients.bots.levels import next_guess, think_ms
from hotcold_protocol.client.game import turn_of
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.commands import Guess, Resign
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.workers import Workers

Execute = Callable[[Player, Guess | Resign], Awaitable[object]]


def _seed(state: Match, bot: Player) -> str:
    """The round's salt is the same on every node, and hidden from all until the round ends."""
    assert state.round and state.round.started
    return f"{state.round.started.salt}:{bot.id}"


def move_times(state: Match) -> dict[str, int]:
    """When each bot that is in play makes its next guess."""
    round, rush, times = state.round, state.settings.goal is not None, {}
    if round and round.open:
        for bot in state.seats.values():
            if bot.level and (hunt := round.hunts.get(bot.id)) and hunt.status == "playing":
                since = hunt.clues[-1].at if hunt.clues else round.starts_at
                seed = _seed(state, bot)
                times[bot.id] = since + think_ms(bot.level, seed, len(hunt.clues), rush)
    return times


class BotDriver:
    def __init__(self, workers: Workers, tasks: Tasks) -> None:
        self._workers, self._tasks = workers, tasks
        self._thinking: set[tuple[str, str]] = set()

    def play_due(self, state: Match, now: int, execute: Execute) -> None:
        for bot, due in move_times(state).items():
            if due <= now and (state.code, bot) not in self._thinking:
                self._thinking.add((state.code, bot))
                self._tasks.start(self._play(state, state.seats[bot], execute))

    async def _play(self, state: Match, bot: Player, execute: Execute) -> None:
        # A turn holds that seat's own clues and nothing else of the state.
        turn = turn_of(state, bot.id)
        assert turn and bot.level
        try:
            value = await self._workers.run(next_guess, bot.level, turn, _seed(state, bot))
            await execute(bot, Guess(state.code, turn.round, value))
        except Refusal as refusal:
            if refusal.code == "limit_reached":
                await execute(bot, Resign(state.code, turn.round))
        finally:
            self._thinking.discard((state.code, bot.id))
