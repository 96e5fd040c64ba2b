"""The matches that this node holds."""

import asyncio
from collections.abc import Callable, Iterable

from hotcold_protocol.rules.decide import no_such_match
from hotcold_protocol.rules.identity.codes import is_code, read_code
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.errors import Unavailable
from hotcold_server.eventsourcing.registry import Registry
from hotcold_server.matches.match import LiveMatch


def read_match_code(typed: str) -> str:
    if not is_code(code := read_code(typed)):
        raise no_such_match()
    return code


class Matches(Registry[LiveMatch]):
    def __init__(self, hold: Callable[[str], LiveMatch]) -> None:
        super().__init__(read_match_code, hold)

    async def states(self, codes: Iterable[str]) -> list[Match]:
        """These matches as they are now, without those that are gone or cannot be read."""

        async def state(code: str) -> Match | None:
            try:
                return await self.get(code).current()
            except Refusal as refusal:
                if isinstance(refusal, Unavailable):
                    raise
                return None

        return [found for found in await asyncio.gather(*map(state, codes)) if found]

    def count_unfinished(self) -> int:
        states = (match.history.state for match in self.held.values())
        return sum(1 for state in states if state and not state.ended)
