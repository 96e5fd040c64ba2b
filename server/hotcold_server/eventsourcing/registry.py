"""The streams that a node holds. It owns none: any of them can be dropped and read again."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

from hotcold_server.eventsourcing.aggregate import Aggregate

LINGER_SECONDS = 5
"""How long a stream that nothing needs is kept, in case it is soon asked for again."""
TIDIED_AT_ONCE = 200


class Holder(Protocol):
    """An aggregate, with whatever follows it on this node."""

    @property
    def aggregate(self) -> Aggregate[Any, Any, Any]: ...

    def check(self, quiet_seconds: float) -> bool:
        """Does its routine work, and says whether it is still needed."""

    def close(self) -> None: ...


Held = TypeVar("Held", bound=Holder)


class Registry(Generic[Held]):
    def __init__(self, read_code: Callable[[str], str], hold: Callable[[str], Held]) -> None:
        """`read_code` takes a code as it was typed, and raises if no stream could have it."""
        self.held: dict[str, Held] = {}
        self._read_code, self._hold = read_code, hold

    def get(self, typed: str) -> Held:
        """Whether the stream exists comes out with its first command."""
        if held := self.held.get(typed):
            return held
        code = self._read_code(typed)
        return self.held.get(code) or self.held.setdefault(code, self._hold(code))

    def exists(self, code: str) -> bool:
        """Whether this node knows, without asking the store, that there is such a stream."""
        return code in self.held and self.held[code].aggregate.history.state is not None

    @property
    def idle(self) -> bool:
        return not any(held.aggregate.busy for held in self.held.values())

    async def tidy(self) -> None:
        """Checks each stream, and drops those that nothing needs. With many, it spreads that over
        a second, so that no command waits behind a thousand checks."""
        codes = list(self.held)
        for start in range(0, len(codes), TIDIED_AT_ONCE):
            if start:
                await asyncio.sleep(min(TIDIED_AT_ONCE / len(codes), 0.05))
            now = time.monotonic()
            for code in codes[start : start + TIDIED_AT_ONCE]:
                if (held := self.held.get(code)) and not held.aggregate.busy:
                    quiet = now - held.aggregate.checked_at
                    if not held.check(quiet) and quiet > LINGER_SECONDS:
                        self.held.pop(code).close()

    def close(self) -> None:
        while self.held:
            self.held.popitem()[1].close()
