"""The decider: a command, the state and the time give events, a repeat or a refusal."""

from typing import Final

from msgspec import Struct

from hotcold_protocol.rules.draft import Draft, Repeat
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game import ghosts, play, rounds
from hotcold_protocol.rules.game.clock import pass_time
from hotcold_protocol.rules.game.fairness import Draw
from hotcold_protocol.rules.room import absence, hosting, lobby, seating, sharing, succession
from hotcold_protocol.rules.room.openings import Opening
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.events import (
    Event,
    MatchCreated,
    RematchOffered,
    SealLifted,
    TableDecided,
    Tally,
    ViewKey,
)
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import LOG_VERSION, TableOutcome


class Open(Struct, frozen=True):
    """Begins the log of `code`, if it has none."""

    code: str
    opening: Opening


class SeatPlayer(Struct, frozen=True):
    """Seats a player whom the server itself has placed here, by pairing, or as this `guest`."""

    guest: int | None = None


class ComeBack(Struct, frozen=True):
    """Brings somebody who asked for a rematch to it, with a seat if they can have one."""


class HoldStart(Struct, frozen=True):
    """From the host of a lobby: full seats are not to start the race."""


class NoteAway(Struct, frozen=True):
    """No node has had a socket of this player's on the match for `AWAY_SECONDS`."""

    player: str


class NoteBack(Struct, frozen=True):
    """A player who was away has a socket on the match again."""

    player: str


class CallConnectedHost(Struct, frozen=True):
    """A `take_over` that finds the host connected. It also lengthens a call that did not."""


class GhostGuess(Struct, frozen=True):
    """Makes the sender's move as a ghost. It is for `verify`, which lacks the ghost's script."""

    value: int
    late_ms: int


class StopWaiting(Struct, frozen=True):
    """Leaves the lobby of a quick match whose other player has not come, unless it has begun."""


class CloseTable(Struct, frozen=True):
    """Ends a tournament's table that has been forfeited or set aside."""


class DecideTable(Struct, frozen=True):
    """Gives an ended table its tournament's verdict, unless it has that one or a later one."""

    how: TableOutcome
    as_of: int
    winner: str | None = None


class LiftSeal(Struct, frozen=True):
    """Opens an ended own-pace table to everybody, because its race was closed early."""


class OfferRematch(Struct, frozen=True):
    """Points an ended match to the next one."""

    next: str


class GrantView(Struct, frozen=True):
    """Gives the sender a view link with this key, unless they have one."""

    key: ViewKey


class Tick(Struct, frozen=True):
    """Time has passed."""


MatchCommand = (
    c.Move
    | c.Join
    | Open
    | SeatPlayer
    | ComeBack
    | HoldStart
    | NoteAway
    | NoteBack
    | CallConnectedHost
    | GhostGuess
    | StopWaiting
    | CloseTable
    | DecideTable
    | LiftSeal
    | OfferRematch
    | GrantView
    | Tick
)
"""What can be decided: players' commands, and those that only the server gives."""

Decision = list[Event] | Repeat | Refusal

NOBODY = Player("", "")
"""The sender of a command that no player gave."""

CODE_TAKEN: Final = "code_taken"
"""Refuses an `Open` whose code belongs to another match. The server then tries the next code."""


def no_such_match() -> Refusal:
    return Refusal("no_such_match", "No match has that code. Check it with whoever gave it to you.")


def decide(
    state: Match | None, sender: Player, command: MatchCommand, now: int, draw: Draw
) -> Decision:
    """What the log should gain from this command. `state` is None while the log is empty."""
    if type(command) is Open:
        return _open(state, command, now, draw)
    if state is None:
        return no_such_match()
    draft = Draft(state, now, draw)
    pass_time(draft)
    try:
        repeat = _carry_out(draft, sender, command)
    except Refusal as refusal:
        return refusal.with_traceback(None)
    # A repeat must name a stored event. If it names one that `pass_time` has only just drafted,
    # the answer is those events instead.
    return repeat if repeat and repeat.seq <= state.seq else draft.events


def _carry_out(draft: Draft, sender: Player, command: MatchCommand) -> Repeat | None:
    match command:
        case c.Guess():
            return play.guess(draft, sender, command)
        case c.Answer():
            return play.answer(draft, sender.id, command)
        case c.Resign():
            return play.resign(draft, sender.id, command)
        case c.Leave():
            return seating.leave(draft, sender.id)
        case c.ClaimWin():
            return absence.claim_win(draft, sender.id)
        case NoteAway():
            absence.note_away(draft, command.player)
        case NoteBack():
            absence.note_back(draft, command.player)
        case GhostGuess():
            round = play.require_hunting(draft.state, sender.id)
            ghosts.guess(draft, round, sender.id, command.value, command.late_ms)
        case HoldStart():
            lobby.hold_start(draft, sender.id)
        case c.Join():
            seating.join(draft, sender, command.invitation)
        case SeatPlayer():
            seating.join(draft, sender, None, vouched=True, guest=command.guest)
        case StopWaiting():
            return None if draft.state.round else seating.leave(draft, sender.id)
        case CloseTable():
            if draft.state.created.table and not draft.state.ended:
                rounds.end_match(draft, "abandoned")
        case DecideTable():
            _decide_table(draft, command)
        case LiftSeal():
            state = draft.state
            if state.own_pace and state.ended and draft.now < (state.created.sealed_until or 0):
                draft.add(SealLifted(*draft.stamp()))
        case ComeBack():
            seating.come_back(draft, sender)
        case c.Rename():
            hosting.rename(draft, sender.id, command)
        case c.TakeOver():
            succession.take_over(draft, sender.id)
        case CallConnectedHost():
            succession.call_connected_host(draft, sender.id)
        case GrantView():
            sharing.share(draft, sender.id, command.key)
        case c.WithdrawView():
            sharing.withdraw(draft, sender.id, command.player or sender.id)
        case OfferRematch():
            if draft.state.ended is None:
                raise Refusal("not_ended", "This match has not ended yet.")
            if draft.state.next is None:
                draft.add(RematchOffered(*draft.stamp(), command.next))
        case Tick() | Open():
            pass
        case _:
            return hosting.act(draft, sender, command)
    return None


def _decide_table(draft: Draft, command: DecideTable) -> None:
    state = draft.state
    if not (state.created.table and state.ended):
        raise Refusal("not_allowed", "Only a tournament's table that has ended takes a verdict.")
    if state.verdict is None or state.verdict.as_of < command.as_of:
        draft.add(TableDecided(*draft.stamp(), command.how, command.as_of, command.winner))


def _open(state: Match | None, command: Open, now: int, draw: Draw) -> Decision:
    opening = command.opening
    if state is not None:
        hidden = state.created.hidden
        if hidden and hidden.origin == opening.hidden.origin:
            return Repeat(1)
        return Refusal(CODE_TAKEN, "Another match has that code.")
    members = opening.room.members if opening.room else ()
    created = MatchCreated(
        command.code,
        1,
        now,
        LOG_VERSION,
        opening.settings,
        opening.host,
        opening.kind,
        opening.sealed_until,
        tuple(Tally(row.player, row.wins) for row in members if not row.removed),
        opening.hidden,
        opening.revision,
        opening.room,
        opening.guests,
        opening.table,
        opening.practice,
    )
    draft = Draft(evolve(None, created), now, draw)
    if opening.hold_start and opening.host:
        lobby.hold_start(draft, opening.host)
    for player in opening.seats:
        seating.seat(draft, player)
    if opening.kind == "ghost_offer":
        # An offer is only copied, for each race. Ended, it has no deadline and takes no players.
        rounds.end_match(draft, "completed")
    return [created, *draft.events]
