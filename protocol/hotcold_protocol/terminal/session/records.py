"""A player's bests and streak, as told at the end of a match."""

import asyncio

from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.client import Client
from hotcold_protocol.client.fetch import fetch_report
from hotcold_protocol.rules.game.counting import counted_rounds
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.text.reports import daily_text
from hotcold_protocol.terminal.text.words import span
from hotcold_protocol.wire.commands import GetStats
from hotcold_protocol.wire.reports import DailyReport, Profile

_COUNTING_MS = 3_000


async def records(client: Client, state: Match) -> list[str]:
    """The lines to show after a match; none if it does not count for the records."""
    settings, kind = state.settings, state.created.kind
    played = counted_rounds(state, client.player)
    if settings.rules.reverse or kind == "ghost_race" or not played:
        return []
    profile = await _profile_with(client, state)
    if profile is None:
        return ["This game is not in your records yet: see hotcold stats later."]
    if kind == "daily":
        report = await fetch_report(client.server, "/api/daily", DailyReport)
        streak = f"{counted(profile.daily_streak, 'day')} (best {profile.best_daily_streak})"
        return [f"Daily streak: {streak}", *daily_text(report).splitlines()]
    for bests in profile.bests:
        if (bests.mode, bests.low, bests.high) == (settings.mode, settings.low, settings.high):
            figures = {"best score": bests.best_score, "fewest guesses": bests.fewest_guesses}
            parts = [f"{title} {figure}" for title, figure in figures.items() if figure]
            parts += [f"streak {bests.streak} (best {bests.best_streak})"] * bool(bests.best_streak)
            said = f"Your {bests.mode} {span(bests.low, bests.high)}: {' · '.join(parts)}"
            return [said] * bool(parts)
    return []


async def _profile_with(client: Client, state: Match) -> Profile | None:
    """The profile, once it includes this match. The server counts a match just after its end."""
    ended_at = state.ended.at if state.ended else state.at
    while profile := (await client.request(GetStats())).profile:
        further_back = profile.more and profile.history and profile.history[-1].at >= ended_at
        if further_back or any(played.match == state.code for played in profile.history):
            return profile
        if client.now() > ended_at + _COUNTING_MS:
            break
        await asyncio.sleep(0.1)
    return None
