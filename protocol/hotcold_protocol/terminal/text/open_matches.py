"""A player's unfinished matches, each with the command that leads back to it."""

from collections.abc import Sequence

from hotcold_protocol.analysis.wording import counted, game_name
from hotcold_protocol.client.address import match_link
from hotcold_protocol.terminal.text.briefing import command_line
from hotcold_protocol.wire.rooms import OpenMatch

_MINUTE_MS = 60_000


def lines(matches: Sequence[OpenMatch], server: str, name: str | None, now: int) -> list[str]:
    listed = []
    for row in matches:
        flags = ["--name", name] if name else []
        flags += ["--no-seat"] * (row.seat not in ("taken", "held"))
        command = command_line("play", match_link(server, row.match), *flags)
        listed += [_described(row, now), f"  {command}"]
    return listed


def _described(row: OpenMatch, now: int) -> str:
    settings, shared = row.settings, row.settings.seats > 1
    facts = [
        game_name(settings.mode, settings.low, settings.high),
        "Rush" * bool(settings.goal),
        (row.kind or "").replace("_", " "),
        counted(row.players, "player") if shared else "alone",
        f"round {row.round}" if row.round else "not started",
        "you host" * (row.host and shared),
        "a seat is held for you" * (row.seat == "held"),
        _ago(now - row.at),
    ]
    return " · ".join(filter(None, facts))


def _ago(milliseconds: int) -> str:
    minutes = milliseconds // _MINUTE_MS
    if minutes < 1:
        return "just now"
    return f"{counted(minutes // 60, 'hour') if minutes >= 60 else counted(minutes, 'minute')} ago"
