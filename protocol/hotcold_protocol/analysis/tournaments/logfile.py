"""Reads a tournament's exported log: JSON Lines, one event a line."""

import re

from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.settings import tournament_fault
from hotcold_protocol.wire.codec import UNREADABLE, is_from_newer
from hotcold_protocol.wire.tournaments.events import (
    TournamentCreated,
    TournamentEvent,
    decode_tournament_event,
)
from hotcold_protocol.wire.tournaments.vocabulary import TOURNAMENT_LOG_VERSION, TOURNAMENT_REVISION


def is_tournament_log(data: bytes) -> bool:
    """Whether this file's first line is of a tournament. Every such event has that key, and the
    first event of a match has it only inside its `table`."""
    first = data.lstrip(b"\xef\xbb\xbf \t\r\n")[:4096].splitlines()[:1]
    return any(b'"tournament"' in line and b'"match_created"' not in line for line in first)


def read_tournament_log(text: str) -> list[TournamentEvent]:
    """The events in this text. Raises ValueError, naming the first line that makes no sense."""
    events: list[TournamentEvent] = []
    state = None
    # Not `splitlines`, which also breaks at characters that JSON allows inside a string.
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        if not line.strip():
            continue
        try:
            event = decode_tournament_event(line)
            if event.seq != len(events) + 1:
                raise ValueError(f"event {event.seq} stands in its place")
            if isinstance(event, TournamentCreated) and (fault := heading_fault(event)):
                raise ValueError(fault)
            state = evolve(state, event)
        except (*UNREADABLE, ValueError) as error:
            why = harmless(str(error))[:200].removesuffix(".")
            newer = is_from_newer(line, TournamentEvent)
            advice = " If a newer hotcold wrote it, update your client." * newer
            where = f"event {len(events) + 1} (line {number})"
            raise ValueError(f"The log breaks at {where}: {why}.{advice}") from None
        events.append(event)
    if not events:
        raise ValueError("This is not a hotcold log: it is empty.")
    return events


def heading_fault(created: TournamentCreated) -> str | None:
    """Why a log that begins with this event cannot be read, if there is a reason."""
    if not 1 <= created.revision <= TOURNAMENT_REVISION:
        return f"its rules are of revision {created.revision}, so update hotcold to read it"
    # As it is stored, a log has its revision for its version.
    if created.version not in (TOURNAMENT_LOG_VERSION, created.revision):
        return f"it is in format {created.version}, so update hotcold to read it"
    settings = created.settings
    if len(created.numbers) != settings.game.rounds * (settings.system == "own_pace"):
        return "an own-pace race commits to a number for each round, and no other system does"
    return tournament_fault(settings)
