"""A player's calls, matches and tournaments, each with the command that leads to it."""

from collections.abc import Sequence

from hotcold_protocol.analysis.wording import counted, game_name
from hotcold_protocol.client.address import match_link
from hotcold_protocol.client.tournament import tournament_link
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal.text.briefing import command_line
from hotcold_protocol.terminal.text.words import clock
from hotcold_protocol.wire.calls import Call, OwnTournament
from hotcold_protocol.wire.rooms import OpenMatch

Row = Call | OpenMatch | OwnTournament

_MINUTE_MS = 60_000
_DAY_MS = 24 * 60 * _MINUTE_MS


def lines(rows: Sequence[Row], server: str, name: str | None, now: int) -> list[str]:
    listed = []
    for row in rows:
        if isinstance(row, Call):
            listed.append(call_line(row, now))
        else:
            listed.append(_described(row, now) if isinstance(row, OpenMatch) else _part(row, now))
        listed.append(f"  {way_to(row, server, name)}")
    return listed


def call_line(call: Call, now: int) -> str:
    if call.until is None:
        return harmless(call.text)
    left = max(call.until - now, 0)
    time = counted((left + _DAY_MS // 2) // _DAY_MS, "day") if left >= _DAY_MS else clock(left)
    return f"{harmless(call.text)} {time} left."


def way_to(row: Row, server: str, name: str | None) -> str:
    flags = ["--name", name] if name else []
    if isinstance(row, OpenMatch):
        flags += ["--no-seat"] * (row.seat not in ("taken", "held"))
        return command_line("play", match_link(server, harmless(row.match)), *flags)
    if isinstance(row, Call) and row.match and not (row.over and row.tournament):
        flags += ["--no-seat"] * (row.over or row.kind in ("host", "ready"))
        return command_line("play", match_link(server, harmless(row.match)), *flags)
    link = tournament_link(server, harmless(row.tournament or ""))
    return command_line("tournament", link, *flags)


def _part(row: OwnTournament, now: int) -> str:
    facts = [
        harmless(row.title),
        "you organise" * row.organiser,
        "you have entered" * row.entered,
        "not started" * (not row.started),
        _ago(now - row.at),
    ]
    return " · ".join(filter(None, facts))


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
