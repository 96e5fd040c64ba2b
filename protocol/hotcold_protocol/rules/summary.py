"""A match's summary. It is folded from what `view` gives a spectator, so it can hold no more."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.identity.names import shown_name
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import view_log
from hotcold_protocol.wire.events import Clue, Event, SealLifted
from hotcold_protocol.wire.summaries import (
    MatchResult,
    MatchSummary,
    Placing,
    RoundSummary,
    SeatSummary,
)


def summarize(events: Iterable[Event], now: int) -> MatchSummary:
    """Takes stored events. It needs no clue, so a caller need not decode those."""
    outline = [event for event in events if type(event) is not Clue]
    # Apart from clues, what is shown depends only on the seal. So `view` needs no fuller state.
    lifted = [event for event in outline[-1:] if type(event) is SealLifted]
    seen = fold(view_log(outline, None, fold(outline[:1] + lifted), now))
    guests = {player: place for place, player in enumerate(seen.guests)}
    players = tuple(
        SeatSummary(id, "", seat.bot, seat.ghost, id in seen.departures, guests.get(id))
        for id, seat in seen.seats.items()
    )
    rounds = tuple(
        RoundSummary(end.round, end.winners, end.results, end.secret, end.outcome)
        for round in seen.rounds
        if (end := round.ended)
    )
    nameless = MatchSummary(
        match=seen.code,
        ended=seen.ended is not None,
        created_at=seen.created.at,
        round=len(seen.rounds),
        players=players,
        settings=seen.settings,
        rounds=rounds,
        host=seen.host,
        kind=seen.created.kind,
        tournament=seen.created.table.tournament if seen.created.table else None,
        next=seen.next,
        result=_result(seen),
    )
    return with_names(nameless, {id: shown_name(seat.name, id) for id, seat in seen.seats.items()})


def _result(seen: Match) -> MatchResult | None:
    if (end := seen.ended) is None:
        return None
    standings = tuple(
        Placing(
            row.player,
            "",
            row.rank,
            row.player in end.winners,
            row.rounds_found,
            row.rounds_won,
            row.guesses,
            row.time_ms,
            row.unranked,
            row.left,
        )
        for row in end.standings
    )
    verdict = seen.verdict.how if seen.verdict else None
    return MatchResult(end.at, end.reason, end.winners, (), standings, verdict, end.walkover)


def with_names(summary: MatchSummary, names: Mapping[str, str]) -> MatchSummary:
    """The summary with these players under these names, wherever a name stands."""
    players = tuple(replace(one, name=names.get(one.player, one.name)) for one in summary.players)
    if result := summary.result:
        rows = tuple(replace(row, name=names.get(row.player, row.name)) for row in result.standings)
        winner_names = tuple(row.name for row in rows if row.won)
        result = replace(result, standings=rows, winner_names=winner_names)
    return replace(summary, players=players, result=result)
