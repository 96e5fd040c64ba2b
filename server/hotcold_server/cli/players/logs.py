"""Gets the log that a command was pointed at, by a match's code, its link or a file."""

import re
from pathlib import Path

from hotcold_protocol.analysis.export.logfile import Log, read_log
from hotcold_protocol.analysis.tournaments.logfile import is_tournament_log
from hotcold_protocol.client.address import DEFAULT_SERVER, Target, read_target
from hotcold_protocol.client.fetch import fetch
from hotcold_protocol.client.tournament import tournament_target
from hotcold_protocol.client.unreadable import KNOWN_EVENTS
from hotcold_protocol.wire.codec import decode_message, is_from_newer
from hotcold_protocol.wire.events import UnknownEvent
from hotcold_server.cli.common import Failure, server_or_own

LARGEST_FILE = 128 * 2**20
"""Well above the longest log that a match can have."""


def is_file(source: str) -> bool:
    """A pipe counts as one, but a folder that happens to be named like a code does not."""
    return Path(source).exists() and not Path(source).is_dir()


async def load_log(source: str, server: str | None) -> Log:
    """The log of a CODE, LINK or FILE. A link names its own server, and a file needs none."""
    return parse_log(source, await load_bytes(source, server))


async def load_bytes(source: str, server: str | None) -> bytes:
    if is_file(source):
        with Path(source).open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise Failure(f"{source} is over {LARGEST_FILE >> 20} MiB, and no match's log is.")
        return data
    try:
        tournament = tournament_target(source)
        target = tournament or read_target(source)
    except ValueError as error:
        raise Failure(f"There is no file {source}, and {error}") from None
    async with server_or_own(server_for(target, server)) as (url, _):
        kind = "tournaments" if tournament else "matches"
        return await fetch(url, f"/api/{kind}/{target.code}/events")


def server_for(target: Target, server: str | None) -> str | None:
    """A solo game's link names the default server, which ran only while `play` did. Such a link
    counts as naming none, so that the saved games are opened."""
    return None if target.server == DEFAULT_SERVER else target.server or server


def parse_log(source: str, data: bytes) -> Log:
    if is_tournament_log(data):
        raise Failure(f"{source} is a tournament. Give the code of one of its tables instead.")
    # A file can be cut off in the middle of a character, and is still read up to there.
    text = data.decode("utf-8-sig", errors="replace")
    try:
        log = read_log(text)
    except ValueError as error:
        raise Failure(f"{source}: {error}{_advice(text, 0)}") from None
    return Log(log.events, log.problem and log.problem + _advice(text, len(log.events)))


def _advice(text: str, index: int) -> str:
    """What to add to an error, if the event at this index names a word that is unknown here."""
    lines = [line for line in re.split(r"\r\n?|\n", text) if line.strip()]
    line = lines[index] if index < len(lines) else ""
    event = decode_message(line)
    newer = isinstance(event, UnknownEvent) and event.type in KNOWN_EVENTS and is_from_newer(line)
    return " If a newer hotcold wrote it, update your client." * newer
