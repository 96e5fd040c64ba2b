"""A held match's next time to wake: for the rules' clock, or for a bot that the server plays.

A bot has no task and no memory. Its next move follows from the log alone, so any node can make
it, and two nodes that both do send the same guess, which the second time is a repeat.
"""

import asyncio
from typing import TYPE_CHECKING

from hotcold_clients.bots.levels import next_guess, think_ms
from hotcold_protocol.client.game import turn_of
from hotcold_protocol.rules.clock import next_deadline, sooner
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.commands import Guess, Resign
from hotcold_protocol.wire.replies import Refusal

if TYPE_CHECKING:
    from hotcold_server.live.match import LiveMatch
    from hotcold_server.live.matches import Matches

AGAIN_MS = 100
"""How soon an alarm rings again while what was due has not happened."""


def _seed(state: Match, bot: Player) -> str:
    """The round's salt is the same on every node, and hidden from all until the round ends."""
    assert state.round and state.round.started
    return f"{state.round.started.salt}:{bot.id}"


def move_time(state: Match, bot: Player) -> int | None:
    """When this bot next guesses, if it is in play."""
    round = state.round
    hunt = round.hunts.get(bot.id) if round and round.open else None
    if round is None or hunt is None or hunt.status != "playing" or bot.level is None:
        return None
    since = hunt.clues[-1].at if hunt.clues else round.starts_at
    return since + think_ms(bot.level, _seed(state, bot), len(hunt.clues))


class Alarm:
    def __init__(self, match: "LiveMatch", matches: "Matches") -> None:
        self.at: int | None = None
        self._match, self._matches = match, matches
        self._timer: asyncio.TimerHandle | None = None
        self._seats: dict[str, Player] | None = None
        self._bots: list[Player] = []
        self._thinking: set[str] = set()

    def due(self, state: Match | None) -> int | None:
        if state is None:
            return None
        if state.seats is not self._seats:
            self._seats = state.seats
            self._bots = [seat for seat in state.seats.values() if seat.level]
        due = next_deadline(state)
        for bot in self._bots:
            due = sooner(due, move_time(state, bot))
        return due

    def set(self) -> None:
        """Sets the timer by the match's state."""
        due = self.due(self._match.state)
        if due != self.at:
            self.clear()
            self.at = due
            if due is not None:
                self._ring_in(due - self._matches.clock())

    def clear(self) -> None:
        self.at = None
        if self._timer:
            self._timer.cancel()

    def _ring_in(self, milliseconds: int) -> None:
        self._timer = asyncio.get_running_loop().call_later(max(milliseconds, 0) / 1000, self._ring)

    def _ring(self) -> None:
        now, state = self._matches.clock(), self._match.state
        if self.at is not None and now < self.at:
            self._ring_in(max(self.at - now, 1))
            return
        self._ring_in(AGAIN_MS)
        self._match.check()
        for bot in self._bots:
            due = move_time(state, bot) if state else None
            if state and due is not None and due <= now and bot.id not in self._thinking:
                self._thinking.add(bot.id)
                self._matches.tasks.start(self._play(state, bot))

    async def _play(self, state: Match, bot: Player) -> None:
        # A turn holds that seat's own clues and nothing else of the state.
        turn = turn_of(state, bot.id)
        assert turn and bot.level
        matches, code = self._matches, state.code
        try:
            value = await matches.workers.run(next_guess, bot.level, turn, _seed(state, bot))
            await matches.get(code).ask(bot, Guess(code, turn.round, value))
        except Refusal as refusal:
            if refusal.code == "limit_reached":
                await matches.get(code).ask(bot, Resign(code, turn.round))
        finally:
            self._thinking.discard(bot.id)
