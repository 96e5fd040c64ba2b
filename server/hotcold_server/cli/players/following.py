"""A match's log as a stream, and its state at one event: `export --follow` and `replay --at`."""

import sys
from collections.abc import Sequence
from urllib.parse import parse_qs

import msgspec

from hotcold_protocol.client import connect
from hotcold_protocol.client.address import read_target
from hotcold_protocol.client.tournament import tournament_target
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import AnyEvent
from hotcold_server.cli.common import Failure, server_or_own
from hotcold_server.cli.players.logs import is_file, server_for


async def follow_log(source: str, server: str | None) -> None:
    """Writes each event as a spectator is sent it, until the match ends."""
    try:
        if is_file(source) or tournament_target(source):
            raise ValueError(f"{source} is a {'file' if is_file(source) else 'tournament'}.")
        target = read_target(source)
    except ValueError as error:
        raise Failure(f"--follow takes a match's code or link, and {error}") from None
    async with server_or_own(server_for(target, server)) as (url, _), connect(url) as client:
        game, written = await client.watch(target.code, target.view), 0
        async for event in game:
            if event.seq <= written:
                # What has been written cannot be taken back, and must not be mixed with new events.
                raise Failure(
                    f"The server went back to before event {written} of this match. "
                    "Export it again for the log as it is now."
                )
            _write(event)
            written = event.seq
        # A rematch or a tournament's ruling comes after the end.
        for event in game.events[written:]:
            _write(event)


def _write(event: AnyEvent) -> None:
    sys.stdout.buffer.write(encode(event) + b"\n")
    sys.stdout.buffer.flush()


def linked_moment(source: str) -> int | None:
    """The SEQ of a link that ends in `#replay=SEQ`."""
    seq = parse_qs(source.strip().partition("#")[2]).get("replay", [""])[0]
    return int(seq) or None if seq.isdecimal() and len(seq) < 16 and not is_file(source) else None


def state_after(events: Sequence[AnyEvent]) -> dict[str, object]:
    """The state as JSON values. Its sets are sorted, so that one log always gives the same text."""
    fields = msgspec.structs.asdict(fold(events))
    return {
        name: msgspec.to_builtins(sorted(value) if isinstance(value, frozenset) else value)
        for name, value in fields.items()
    }
