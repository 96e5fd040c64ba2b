"""Gets the log that a command was pointed at, by a match's code, its link or a file."""

from pathlib import Path

from hotcold_protocol.analysis.logfile import Log, read_log
from hotcold_protocol.client.address import DEFAULT_SERVER, read_target
from hotcold_protocol.client.fetch import fetch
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
        target = read_target(source)
    except ValueError as error:
        raise Failure(f"There is no file {source}, and {error}") from None
    # The links to a solo player's games name the default server, which runs only while they play.
    named = None if target.server == DEFAULT_SERVER else target.server or server
    async with server_or_own(named) as (url, _):
        return await fetch(url, f"/api/matches/{target.code}/events")


def parse_log(source: str, data: bytes) -> Log:
    try:
        # A file can be cut off in the middle of a character, and is still read up to there.
        return read_log(data.decode("utf-8-sig", errors="replace"))
    except ValueError as error:
        raise Failure(f"{source}: {error}") from None
