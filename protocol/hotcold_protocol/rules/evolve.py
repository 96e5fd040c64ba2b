"""The reducer. It never refuses and never judges: every verdict is already in the event."""

from collections.abc import Iterable
from typing import Any, assert_never

from msgspec import UNSET
from msgspec.structs import replace

from hotcold_protocol.rules.game.modes import attempts
from hotcold_protocol.rules.state import Hunt, Match, Player, Round
from hotcold_protocol.rules.tournaments.verdicts import overruled
from hotcold_protocol.rules.upcasting import upcast
from hotcold_protocol.wire import events as e


def fold(events: Iterable[e.AnyEvent]) -> Match:
    """The state after a whole log."""
    state = None
    for event in events:
        state = evolve(state, event)
    if state is None:
        raise ValueError("the log is empty")
    return state


def evolve(state: Match | None, event: e.AnyEvent) -> Match:
    """The state after one more event. One that has no place in this log raises ValueError."""
    if state is None:
        if not isinstance(event, e.MatchCreated):
            raise ValueError("the log does not begin with match_created")
        return _created(upcast(event))
    if isinstance(event, e.Clue):
        return _clue(state, event)

    state = replace(state, seq=event.seq, at=event.at)
    match event:
        case e.PlayerJoined():
            return _joined(state, event)
        case e.PlayerLeft():
            return _left(_forfeit(state, event.forfeits), event)
        case e.PlayerAway():
            return replace(state, away=state.away | {event.player})
        case e.PlayerBack():
            return replace(state, away=state.away - {event.player})
        case e.WinClaimed():
            return replace(state, claim=event)
        case e.PlayerReadmitted():
            held = state.held | {event.player} if event.held else state.held
            return _room(state, barred=state.barred - {event.player}, held=held)
        case e.PlayerRenamed():
            if event.player not in state.seats:
                raise ValueError(f"event {event.seq} renames a player who has no seat")
            seat = replace(state.seats[event.player], name=event.name)
            if event.by_host:
                state = replace(state, given_names={**state.given_names, seat.id: seat.name})
            else:
                state = replace(_own_change(state, seat.id), renamed=state.renamed | {seat.id})
            return _room(state, seats={**state.seats, seat.id: seat})
        case e.RoomLocked():
            return _room(state, locked=event.locked)
        case e.RoomChanged():
            settings = replace(state.settings, seats=event.seats, late_join=event.late_join)
            return _room(state, settings=replace(settings, reactions=event.reactions and UNSET))
        case e.RaceChanged():
            return _room(state, settings=event.settings)
        case e.StartHeld():
            return replace(state, start_held=True)
        case e.ViewShared():
            views = {**state.views, event.player: event.key}
            return _room(_own_change(state, event.player), views=views)
        case e.ViewWithdrawn():
            return _without_view(state, event.player)
        case e.HostArrived():
            return _moved_on(_room(state, host_away=False))
        case e.HostCalled():
            return _room(state, call=event)
        case e.HostChanged():
            return _host_changed(state, event)
        case e.RoundScheduled():
            return _next_round(state, Round(event.round, event.seq, event.starts_at, {}))
        case e.RoundStarted():
            return _started(state, event)
        case e.PhotoFinish():
            return _in_round(state, _round(state, event), photo_finish=event)
        case e.PlayerResigned():
            round, hunt = _hunt(state, event)
            hunt = replace(_given_up(hunt, event), resigned_seq=event.seq)
            return _in_round(state, round, hunts={**round.hunts, event.player: hunt})
        case e.ComputerGuessed():
            round = _round(state, event)
            return _in_round(state, round, questions=(*round.questions, event))
        case e.PlayerAnswered():
            round = _round(state, event)
            return _in_round(state, round, answers=(*round.answers, event))
        case e.RoundStopped():
            state = _forfeit(state, event.forfeits)
            return _in_round(state, _round(state, event), stopped_seq=event.seq)
        case e.MatchStopped():
            state = _forfeit(state, event.forfeits)
            return replace(state, stopped_seq=event.seq, moved_to=event.moved_to)
        case e.RoundEnded():
            return _moved_on(_in_round(state, _round(state, event), ended=event))
        case e.MatchEnded():
            return replace(state, ended=event, call=None)
        case e.RematchOffered():
            return replace(state, next=event.next)
        case e.TableDecided():
            return replace(
                state, verdict=event, ended=state.ended and overruled(state.ended, event)
            )
        case e.SealLifted():
            return replace(state, created=replace(state.created, sealed_until=event.at))
        case e.MatchCreated():
            raise ValueError(f"event {event.seq} creates the match a second time")
        case e.UnknownEvent():
            return state
        case _:
            assert_never(event)


def _created(event: e.MatchCreated) -> Match:
    state = Match(
        event.match, event.seq, event.at, event, event.settings, event.host, event.at, {}, {}
    )
    if event.guests:
        state = replace(state, guests=event.guests)
    if event.room is None:
        return state
    members = event.room.members
    keys = {key.player: key for key in event.hidden.views} if event.hidden else {}
    return replace(
        state,
        members={member.player: member for member in members},
        held=frozenset(member.player for member in members if member.held),
        barred=frozenset(member.player for member in members if member.removed),
        renamed=frozenset(member.player for member in members if member.renamed),
        given_names={member.player: member.name for member in members if member.named},
        locked=event.room.locked,
        host_away=event.host is not None and not state.old.no_rooms,
        views={maker: keys.get(maker) for maker in event.room.views},
    )


def _clue(state: Match, clue: e.Clue) -> Match:
    round, hunt = _hunt(state, clue)
    hunts = round.hunts.copy()
    hunts[clue.player] = Hunt(
        clue.possible or hunt.possible,
        clue.attempts_left,
        clue.status,
        (*hunt.clues, clue),
        (*hunt.values, clue.value),
        hunt.credit_ms + clue.credit_ms,
    )
    state = replace(state, seq=clue.seq, at=clue.at, round=replace(round, hunts=hunts))
    # A round with no clock waits for its host, so a guess of the host's starts that wait again.
    return _moved_on(state) if clue.player == state.host and not round.deadline else state


def _joined(state: Match, event: e.PlayerJoined) -> Match:
    seat = Player(
        event.player, event.name, event.bot, event.level, event.ghost, event.round_trip_ms
    )
    if seat.id not in state.held:
        state = _without_view(state, seat.id)
    if seat.id in state.held or seat.id in state.barred:
        state = replace(state, held=state.held - {seat.id}, barred=state.barred - {seat.id})
    if event.guest is not None:
        guests = tuple(seat.id if n == event.guest else one for n, one in enumerate(state.guests))
        state = replace(state, guests=guests, given_names={**state.given_names, seat.id: seat.name})
    departures = _without(state.departures, seat.id)
    state = _own_change(state, seat.id)
    return _room(state, seats={**state.seats, seat.id: seat}, departures=departures)


def _left(state: Match, event: e.PlayerLeft) -> Match:
    call = state.call if state.call and state.call.player != event.player else None
    state = _room(
        _without_view(state, event.player),
        departures={**state.departures, event.player: event},
        call=call,
        away=state.away - {event.player},
        held=state.held - {event.player},
        barred=state.barred | {event.player} if event.removed else state.barred,
    )
    round, seat = state.round, state.seats.get(event.player)
    if seat is None:
        return state
    if round is None:
        unseated = {**state.unseated, seat.id: seat}
        return replace(state, seats=_without(state.seats, seat.id), unseated=unseated)
    hunt = round.hunts.get(event.player)
    if round.open and hunt and hunt.status == "playing":
        resigned = _given_up(hunt, event)
        return _in_round(state, round, hunts={**round.hunts, event.player: resigned})
    return state


def _given_up(hunt: Hunt, event: e.PlayerResigned | e.PlayerLeft) -> Hunt:
    return replace(hunt, status="resigned", given_up=(event.seq, event.at))


def _without_view(state: Match, maker: str | None) -> Match:
    if maker is None or maker not in state.views:
        return state
    return replace(state, views=_without(state.views, maker))


def _host_changed(state: Match, event: e.HostChanged) -> Match:
    if event.host != state.host:
        state = _without_view(_without_view(state, state.host), event.host)
        state = replace(state, start_held=False)
    former, ousted = state.former_hosts, state.ousted - {event.host}
    if state.host:
        former = {**former, state.host: event.seq}
        if state.call and state.call.until <= event.at:
            ousted |= {state.host}
    changes = {"host": event.host, "former_hosts": former, "ousted": ousted, "host_away": False}
    return _moved_on(_room(state, **changes))


def _forfeit(state: Match, host: str | None) -> Match:
    return replace(state, forfeited={**state.forfeited, host: len(state.rounds)}) if host else state


def _started(state: Match, event: e.RoundStarted) -> Match:
    if state.round is None or state.round.number != event.round:
        state = _next_round(state, Round(event.round, event.seq, event.at, {}))
    fresh = Hunt(((state.settings.low, state.settings.high),), attempts(state.settings))
    hunts = {seat.id: fresh for seat in state.present}
    round = _round(state, event)
    return _moved_on(_in_round(state, round, started=event, starts_at=event.at, hunts=hunts))


def _next_round(state: Match, round: Round) -> Match:
    return _moved_on(replace(state, round=round, earlier_rounds=state.rounds))


def _moved_on(state: Match) -> Match:
    """The players' wait for the host starts afresh."""
    return replace(state, waiting_since=state.at, call=None)


def _own_change(state: Match, player: str) -> Match:
    changes = state.own_changes.get(player, 0) + 1
    return replace(state, own_changes={**state.own_changes, player: changes})


def _room(state: Match, **changes: Any) -> Match:
    return replace(state, room_events=state.room_events + 1, **changes)


def _in_round(state: Match, round: Round, **changes: Any) -> Match:
    return replace(state, round=replace(round, **changes))


def _without(players: dict[str, Any], player: str) -> dict[str, Any]:
    return {other: value for other, value in players.items() if other != player}


def _round(
    state: Match,
    event: e.RoundStarted
    | e.PhotoFinish
    | e.ComputerGuessed
    | e.PlayerAnswered
    | e.RoundStopped
    | e.RoundEnded,
) -> Round:
    if state.round is None or state.round.number != event.round:
        raise ValueError(f"event {event.seq} is not of the current round")
    return state.round


def _hunt(state: Match, event: e.Clue | e.PlayerResigned) -> tuple[Round, Hunt]:
    round = state.round
    if round is None or round.number != event.round or event.player not in round.hunts:
        raise ValueError(f"event {event.seq} is of a player who is not in the current round")
    return round, round.hunts[event.player]
