"""A tournament's reducer. It never refuses and never judges: every verdict is in the event."""

from collections.abc import Iterable
from typing import Any, Literal, assert_never

from msgspec.structs import replace

from hotcold_protocol.rules.tournaments.state import (
    Act,
    Entrant,
    Pairing,
    Record,
    Table,
    Tournament,
    Unmet,
)
from hotcold_protocol.wire.tournaments import events as e

LADDER_RESULTS_KEPT = 100
ACTS_KEPT = 20
UNMET_KEPT = 100
REQUEST_WINDOW_MS = 60 * 60 * 1000

_WIN, _DRAW, _LOSS = Record(wins=1), Record(draws=1), Record(losses=1)


def fold(events: Iterable[e.TournamentEvent]) -> Tournament:
    """The state after a whole log."""
    state = None
    for event in events:
        state = evolve(state, event)
    if state is None:
        raise ValueError("the log is empty")
    return state


def evolve(state: Tournament | None, event: e.TournamentEvent) -> Tournament:
    """The state after one more event. One that has no place in this log raises ValueError."""
    if state is None:
        if not isinstance(event, e.TournamentCreated):
            raise ValueError("the log does not begin with tournament_created")
        return Tournament(event.tournament, event.seq, event.at, event)
    try:
        return _after(replace(state, seq=event.seq, at=event.at), event)
    except KeyError:
        raise ValueError(f"event {event.seq} names an unknown player, pairing or table") from None


def _after(state: Tournament, event: e.TournamentEvent) -> Tournament:
    match event:
        case e.PlayerEntered():
            return _entered(state, event)
        case e.PlayerWithdrew():
            return _withdrew(state, event)
        case e.TournamentStarted():
            state = replace(state, seeds=tuple(state.entrants[seed].id for seed in event.seeds))
            return _noted(state, Act(event.seq, "start")) if event.by_organiser else state
        case e.ChallengeMade():
            return _challenged(state, event)
        case e.ChallengeDropped():
            if event.why != "cancelled":
                state = _unmet(state, event.why, event.player)
            return _without_challenges(state, event.player)
        case e.PlayersPaired():
            return _paired(state, event)
        case e.PairingCancelled():
            return _cancelled(state, state.pairings[event.pairing])
        case e.TableCalled():
            return _called(state, event.table, state.pairings[event.pairing])
        case e.TableOpened():
            return _table(state, event.table, code=event.code, closes_at=event.closes_at)
        case e.TableEnded():
            return _table_ended(state, event)
        case e.TableRuled():
            return _ruled(state, event)
        case e.PairingDecided():
            return _decided(state, event)
        case e.NumbersSeen():
            state = _own_table_closing(replace(state, numbers_seen=True), state.organiser)
            return _noted(state, Act(event.seq, "see"))
        case e.RaceClosed():
            return replace(state, closed=event)
        case e.NextOpened():
            return replace(state, next=event.next)
        case e.TournamentEnded():
            if state.closed and state.closed.by_organiser:
                # Each match is sealed until the time that was planned, so it must be told.
                tables = {n: replace(one, match_outdated=True) for n, one in state.tables.items()}
                state = replace(state, tables=tables)
            state = replace(_stopped(state, state.tables), ended=event, challenges={})
            return _noted(state, Act(event.seq, "end")) if event.reason == "stopped" else state
        case e.TournamentCreated():
            raise ValueError(f"event {event.seq} creates the tournament a second time")
        case _:
            assert_never(event)


def _entered(state: Tournament, event: e.PlayerEntered) -> Tournament:
    entrant = state.entrants.get(event.player) or Entrant(event.player, event.name, event.bot)
    misses = 0 if entrant.withdrawn == "away" else entrant.misses
    entrant = replace(entrant, name=event.name, withdrawn=None, misses=misses)
    seeds = state.seeds
    if seeds is not None and entrant.id not in seeds:
        seeds = (*seeds, entrant.id)
    state = replace(state, entrants={**state.entrants, entrant.id: entrant}, seeds=seeds)
    return _requested(state, entrant.id)


def _challenged(state: Tournament, event: e.ChallengeMade) -> Tournament:
    state = _without_challenges(_requested(state, event.player), event.player)
    two = {event.player, event.rival}
    unmet = tuple(old for old in state.unmet if {old.challenge.player, old.challenge.rival} != two)
    return replace(state, challenges={**state.challenges, event.player: event}, unmet=unmet)


def _unmet(state: Tournament, why: Literal["declined", "lapsed"], *makers: str) -> Tournament:
    made = (state.challenges[maker] for maker in makers if maker in state.challenges)
    unmet = (*state.unmet, *(Unmet(challenge, why, state.at) for challenge in made))
    return replace(state, unmet=unmet[-UNMET_KEPT:])


def _withdrew(state: Tournament, event: e.PlayerWithdrew) -> Tournament:
    challengers = [made.player for made in state.challenges.values() if made.rival == event.player]
    state = _unmet(state, "declined", *challengers)
    state = _without_challenges(state, event.player, *challengers)
    state = _entrant(state, event.player, withdrawn=event.why)
    if state.own_pace and event.why == "removed":
        state = _own_table_closing(state, event.player)
    for table in state.tables.values() if state.revision > 1 and not state.own_pace else ():
        if table.in_play and event.player in table.players and not table.conceded_by:
            state = _overruled(state, table.number, conceded_by=event.player)
    if event.why == "removed":
        return _noted(state, Act(event.seq, "remove", (event.player,)))
    return state


def _own_table_closing(state: Tournament, player: str) -> Tournament:
    table = state.own_table(player)
    return _overruled(state, table.number, conceded_by=player) if table and table.in_play else state


def _paired(state: Tournament, event: e.PlayersPaired) -> Tournament:
    pairing = Pairing(event.pairing, event.round, event.slot, event.players)
    for player in pairing.players:
        rival = pairing.rival_of(player) if len(pairing.players) > 1 else None
        state = _entrant(state, player, last_pairing=pairing.number, last_rival=rival)
    pairings = {**state.pairings, pairing.number: pairing}
    state = replace(state, pairings=pairings, pairings_made=pairing.number)
    if state.settings.system == "ladder":
        return _without_old_results(_without_challenges(state, *pairing.players))
    return state


def _cancelled(state: Tournament, pairing: Pairing) -> Tournament:
    for number in pairing.tables:
        if not state.tables[number].set_aside:
            state = _overruled(state, number, set_aside=True)
    return _without_pairing(_counted(state, pairing, -1), pairing.number)


def _called(state: Tournament, number: int, pairing: Pairing) -> Tournament:
    bots = all(state.entrants[player].bot for player in pairing.players)
    table = Table(number, pairing.number, pairing.round, pairing.players, bots, state.revision)
    state = replace(state, tables={**state.tables, number: table}, tables_called=number)
    return _pairing(state, pairing.number, tables=(*pairing.tables, number))


def _table_ended(state: Tournament, event: e.TableEnded) -> Tournament:
    table = state.tables[event.table]
    if table.result:
        return _table(state, table.number, match_outdated=False)
    counts = not table.set_aside and not state.restored_by(table, event.result)
    for player in table.players if counts else ():
        misses = state.entrants[player].misses + (player in event.result.absent)
        state = _entrant(state, player, misses=misses, requests=0)
    return _table(state, table.number, result=event.result)


def _ruled(state: Tournament, event: e.TableRuled) -> Tournament:
    pairing = state.pairings[state.tables[event.table].pairing]
    state = _counted(replace(state, ended=None), pairing, -1)
    state = _pairing(state, pairing.number, decided=None)
    state = _overruled(
        state, event.table, set_aside=True, ruling=event.ruling, awarded_to=event.winner
    )
    if event.ruling == "replay":
        state = _without_challenges(state, *pairing.players)
        # A ladder needs no result to fall back on: there a table that nobody plays is unrated.
        if pairing.decided and state.revision > 1 and state.settings.system != "ladder":
            state = _pairing(state, pairing.number, overruled=(event.table, pairing.decided))
    return _noted(state, Act(event.seq, event.ruling, pairing.players, event.winner))


def _decided(state: Tournament, event: e.PairingDecided) -> Tournament:
    tables = state.pairings[event.pairing].tables
    state = _stopped(state, tables)
    if (restored := event.restores) is not None:
        state = _overruled(state, tables[-1], set_aside=True, ruling="replay")
        if event.how == "award":
            state = _overruled(state, restored, ruling="award", awarded_to=event.winner)
        else:
            state = _overruled(state, restored, set_aside=False, ruling=None)
        # The table that counts is always a pairing's last.
        tables = (*(number for number in tables if number != restored), restored)
    state = _pairing(state, event.pairing, decided=event, tables=tables, overruled=None)
    return _counted(state, state.pairings[event.pairing], 1)


def _counted(state: Tournament, pairing: Pairing, times: int) -> Tournament:
    """Adds a pairing's result to its players' records, or with `times` -1 takes it out again."""
    if pairing.decided is None or pairing.decided.unrated:
        return state
    played_out = state.revision == 1 or pairing.decided.how in ("played", "award")
    for player in pairing.players:
        entrant = state.entrants[player]
        if pairing.decided.how == "bye":
            state = _entrant(state, player, byes=entrant.byes + times)
            continue
        rival = pairing.rival_of(player)
        result = _DRAW if pairing.drawn else _WIN if pairing.winner == player else _LOSS
        rivals = {**entrant.rivals, rival: entrant.rivals.get(rival, Record()).plus(result, times)}
        record, count = entrant.record.plus(result, times), entrant.played_out + played_out * times
        state = _entrant(state, player, record=record, rivals=rivals, played_out=count)
    for change in pairing.decided.ratings:
        state = _entrant(state, change.player, skill=change.after if times > 0 else change.before)
    return state


def _requested(state: Tournament, player: str) -> Tournament:
    entrant = state.entrants[player]
    if state.at >= entrant.requests_since + REQUEST_WINDOW_MS:
        return _entrant(state, player, requests=1, requests_since=state.at)
    return _entrant(state, player, requests=entrant.requests + 1)


def _stopped(state: Tournament, tables: Iterable[int]) -> Tournament:
    """Sets aside those of these tables that are in play."""
    for number in tables:
        if state.tables[number].in_play:
            state = _overruled(state, number, set_aside=True)
    return state


def _overruled(state: Tournament, number: int, **changes: Any) -> Tournament:
    """Changes what a table counts for. In revision 1 its match is never told."""
    outdated = state.revision > 1 and state.tables[number].result is not None
    return _table(state, number, changed_seq=state.seq, match_outdated=outdated, **changes)


def _without_old_results(state: Tournament) -> Tournament:
    decided = [pairing for pairing in state.pairings.values() if pairing.decided]
    for old in decided[:-LADDER_RESULTS_KEPT]:
        if not any(state.tables[number].unfinished for number in old.tables):
            tables = {n: table for n, table in state.tables.items() if n not in old.tables}
            state = _without_pairing(replace(state, tables=tables), old.number)
    return state


def _without_pairing(state: Tournament, number: int) -> Tournament:
    return replace(state, pairings={n: kept for n, kept in state.pairings.items() if n != number})


def _without_challenges(state: Tournament, *makers: str) -> Tournament:
    kept = {player: made for player, made in state.challenges.items() if player not in makers}
    return replace(state, challenges=kept)


def _noted(state: Tournament, act: Act) -> Tournament:
    return replace(state, acts=(*state.acts, act)[-ACTS_KEPT:])


def _entrant(state: Tournament, player: str, **changes: Any) -> Tournament:
    entrant = replace(state.entrants[player], **changes)
    return replace(state, entrants={**state.entrants, player: entrant})


def _pairing(state: Tournament, number: int, **changes: Any) -> Tournament:
    pairing = replace(state.pairings[number], **changes)
    return replace(state, pairings={**state.pairings, number: pairing})


def _table(state: Tournament, number: int, **changes: Any) -> Tournament:
    return replace(state, tables={**state.tables, number: replace(state.tables[number], **changes)})
