"""From an event back to the commands that could have caused it."""

from collections.abc import Sequence
from typing import assert_never

from hotcold_protocol.rules.decide import (
    NOBODY,
    CallConnectedHost,
    CloseTable,
    DecideTable,
    GhostGuess,
    GrantView,
    HoldStart,
    LiftSeal,
    MatchCommand,
    NoteAway,
    NoteBack,
    OfferRematch,
    Open,
    SeatPlayer,
)
from hotcold_protocol.rules.room.openings import Opening
from hotcold_protocol.rules.room.seating import has_seat
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire.vocabulary import Settings

Cause = tuple[Player, MatchCommand]


def opening(created: e.MatchCreated, following: Sequence[e.AnyEvent]) -> Open:
    """What opened a match. Seats are taken one by one after it, but an offer ends as it opens."""
    seats: tuple[Player, ...] = ()
    if created.kind == "ghost_offer":
        joined = (event for event in following if isinstance(event, e.PlayerJoined))
        seats = (next(map(_player, joined), NOBODY),)
    return Open(
        created.match,
        Opening(
            created.settings,
            e.Hidden(""),
            seats,
            created.host,
            created.kind,
            created.sealed_until,
            created.revision,
            created.room,
            created.guests,
            created.table,
            practice=created.practice,
        ),
    )


def causes(state: Match, event: e.Event) -> list[Cause]:
    """The commands, other than time passing, whose first event this could be."""
    code, host = state.code, Player(state.host or "", "")
    # A host without a seat leaves no `player_left` behind: only what follows from it.
    host_leaves: list[Cause] = [] if has_seat(state, host.id) else [(host, c.Leave(code))]
    match event:
        case e.Clue():
            if event.value is None:
                return []
            sender = Player(event.player, "", round_trip_ms=event.round_trip_ms)
            seat = state.seats.get(event.player)
            if seat and seat.ghost and event.credit_ms and not state.settings.rules.reverse:
                return [(sender, GhostGuess(event.value, event.credit_ms))]
            return [(sender, c.Guess(code, event.round, event.value))]
        case e.PlayerJoined():
            return [(_player(event), SeatPlayer(event.guest))]
        case e.PlayerLeft() if event.removed:
            return [(host, c.Remove(code, event.player))]
        case e.PlayerLeft() if event.stays_host:
            return [(host, c.FreeSeat(code))]
        case e.PlayerLeft():
            # A held seat that the host frees gives the same event.
            return [(Player(event.player, ""), c.Leave(code))]
        case e.PlayerAway():
            return [(NOBODY, NoteAway(event.player))]
        case e.PlayerBack():
            return [(NOBODY, NoteBack(event.player))]
        case e.WinClaimed():
            return [(Player(event.player, ""), c.ClaimWin(code))]
        case e.RaceChanged():
            return [(host, asked) for asked in _race_changes(code, event.settings)]
        case e.StartHeld():
            return [(host, HoldStart())]
        case e.PlayerReadmitted():
            return [(host, c.Readmit(code, event.player))]
        case e.RoomChanged():
            return [(host, c.SetRoom(code, event.seats, event.late_join, event.reactions))]
        case e.ViewShared():
            return [(Player(event.player, ""), GrantView(e.ViewKey(event.player, "", "")))]
        case e.ViewWithdrawn():
            return [(Player(event.player, ""), c.WithdrawView(code))]
        case e.HostArrived():
            return [(host, c.TakeOver(code))]
        case e.MatchStopped():
            return [(host, c.EndMatch(code, event.moved_to))]
        case e.PlayerRenamed():
            sender = host if event.by_host else Player(event.player, "")
            # Names can be erased, so two in a row may be alike. This one is always a change.
            return [(sender, c.Rename(code, f"Name {event.seq}", event.player))]
        case e.RoomLocked():
            return [(host, c.Lock(code, event.locked))]
        case e.HostCalled():
            caller = Player(event.player, "")
            return [(caller, c.TakeOver(code)), (caller, CallConnectedHost())]
        case e.HostChanged():
            return [*host_leaves, (Player(event.host, ""), c.TakeOver(code))]
        case e.RoundScheduled() | e.RoundStarted():
            starters = [host] if state.host else state.present
            return [(starter, c.Start(code, event.round)) for starter in starters]
        case e.PlayerResigned():
            return [(Player(event.player, ""), c.Resign(code, event.round))]
        case e.PlayerAnswered():
            answer = c.Answer(code, event.round, event.value, event.direction)
            return [(seat, answer) for seat in state.present]
        case e.RoundStopped():
            return [(host, c.EndRound(code, event.round))]
        case e.RoundEnded() | e.MatchEnded():
            return [(NOBODY, CloseTable())] if state.created.table else host_leaves
        case e.RematchOffered():
            return [(NOBODY, OfferRematch(event.next))] if state.ended else []
        case e.TableDecided():
            return [(NOBODY, DecideTable(event.how, event.as_of, event.winner))]
        case e.SealLifted():
            return [(NOBODY, LiftSeal())]
        case e.MatchCreated() | e.ComputerGuessed() | e.PhotoFinish():
            return []
        case _:
            assert_never(event)


def _race_changes(code: str, to: Settings) -> list[c.SetRace]:
    """A sprint with no goal stays so only if the command names no format."""
    return [
        c.SetRace(code, one, to.goal, to.rounds, to.spectators_see) for one in (to.format, None)
    ]


def _player(joined: e.PlayerJoined) -> Player:
    return Player(joined.player, "", joined.bot, joined.level, joined.ghost, joined.round_trip_ms)
