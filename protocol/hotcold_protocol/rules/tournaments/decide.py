"""A tournament's decider: a command, the state and the time give events or a refusal.

A command that has already had its effect gives no events. That is what lets the process manager
report a table as often as it must, and have it counted once.
"""

from typing import assert_never

from msgspec import Struct
from msgspec.structs import astuple, replace

from hotcold_protocol.rules.decide import CODE_TAKEN
from hotcold_protocol.rules.game.fairness import Draw
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments.codes import no_such_tournament
from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.running import entering, organising, standings
from hotcold_protocol.rules.tournaments.running.advance import advance, decide_pairing
from hotcold_protocol.rules.tournaments.running.tables import verdict_on
from hotcold_protocol.rules.tournaments.state import Table, Tournament
from hotcold_protocol.rules.tournaments.systems import system_of
from hotcold_protocol.rules.tournaments.systems.knockout import PLAY_OFFS
from hotcold_protocol.rules.tournaments.systems.own_pace import draw_numbers
from hotcold_protocol.rules.tournaments.systems.swiss import Field, Pairs, field_to_pair, total_cost
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_protocol.wire.tournaments import events as e
from hotcold_protocol.wire.tournaments.vocabulary import TOURNAMENT_REVISION, TournamentSettings

MISSES_TO_WITHDRAW = 2


class OpenTournament(Struct, frozen=True):
    """Begins the log of `code`, if it has none. The same `origin` means the same tournament."""

    code: str
    origin: str
    settings: TournamentSettings
    revision: int = TOURNAMENT_REVISION
    name: str | None = None
    run: e.Run | None = None


class PointToNext(Struct, frozen=True):
    """The race that follows an own-pace race in its run exists."""

    next: str


class ReportOpened(Struct, frozen=True):
    """A table's match exists."""

    table: Table
    code: str
    closes_at: int


class ReportEnded(Struct, frozen=True):
    """A table's match has ended, and has been told its verdict if it needs one."""

    table: Table
    result: e.TableResult


class PairRound(Struct, frozen=True):
    """The pairs for a Swiss `field`, or none if no pairing of it is legal."""

    field: Field
    pairs: Pairs


class Tick(Struct, frozen=True):
    """Time has passed."""


Decidable = (
    c.TournamentMove | OpenTournament | ReportOpened | ReportEnded | PairRound | PointToNext | Tick
)
"""Players' commands, and those that only the server gives."""

Decision = list[e.TournamentEvent] | Refusal


def decide(
    state: Tournament | None, sender: Player, command: Decidable, now: int, draw: Draw
) -> Decision:
    """What the log should gain from this command. `state` is None while the log is empty."""
    if isinstance(command, OpenTournament):
        return _open(state, sender, command, now, draw)
    if state is None:
        return no_such_tournament()
    draft = Draft(state, now, draw)
    advance(draft)
    caught_up = draft.state
    try:
        _carry_out(draft, sender, command)
    except Refusal as refusal:
        return refusal.with_traceback(None)
    if draft.state is not caught_up:
        advance(draft)
    return draft.events


def _carry_out(draft: Draft, sender: Player, command: Decidable) -> None:
    match command:
        case c.Enter():
            entering.enter(draft, sender)
        case c.Withdraw():
            entering.withdraw(draft, sender.id)
        case c.Challenge():
            entering.challenge(draft, sender.id, command.player)
        case c.CancelChallenge():
            entering.cancel_challenge(draft, sender.id, command.player)
        case ReportOpened():
            _report_opened(draft, command)
        case ReportEnded():
            _report_ended(draft, command)
        case PairRound():
            _pair_round(draft, command)
        case Tick() | OpenTournament():
            pass
        case PointToNext():
            if draft.state.own_pace and draft.state.next != command.next:
                draft.add(e.NextOpened(*draft.stamp(), command.next))
        case _ if sender.id != draft.state.organiser:
            organising.require_organiser(draft.state, sender.id)
        case c.SeeNumbers():
            organising.see_numbers(draft)
        case c.StartTournament():
            organising.start(draft)
        case c.RemoveEntrant():
            organising.remove(draft, command.player)
        case c.AwardTable():
            organising.award(draft, command.table, command.winner)
        case c.ReplayTable():
            organising.replay(draft, command.table)
        case c.EndTournament():
            organising.end(draft)
        case _:
            assert_never(command)


def _open(
    state: Tournament | None, organiser: Player, command: OpenTournament, now: int, draw: Draw
) -> Decision:
    if state is not None:
        same = state.created.origin == command.origin
        return [] if same else Refusal(CODE_TAKEN, "Another tournament has that code.")
    # The revision is stored as the version too, so that a node which lacks these rules leaves
    # the log alone. `view` gives the version of the format.
    code, origin, settings, revision, name, run = astuple(command)
    numbers = draw_numbers(settings.game, draw) if settings.system == "own_pace" else ()
    created = e.TournamentCreated(
        code, 1, now, revision, settings, organiser.id, origin, revision, name, numbers, run
    )
    draft = Draft(evolve(None, created), now, draw)
    advance(draft)
    return [created, *draft.events]


def _unfinished(state: Tournament, reported: Table) -> Table | None:
    """The table that a report is about, unless it needs none any more. The players are compared
    because a store that has lost events may have given the table's number to another pair."""
    table = state.tables.get(reported.number)
    return table if table and table.players == reported.players and table.unfinished else None


def _report_opened(draft: Draft, report: ReportOpened) -> None:
    table = _unfinished(draft.state, report.table)
    if table and (table.code, table.closes_at) != (report.code, report.closes_at):
        draft.add(e.TableOpened(*draft.stamp(), table.number, report.code, report.closes_at))


def _report_ended(draft: Draft, report: ReportEnded) -> None:
    table, result = _unfinished(draft.state, report.table), report.result
    # A report made before the latest ruling or withdrawal is dropped, and will be made again.
    if table is None or table.code is None or table.changed_seq != report.table.changed_seq:
        return
    if table.result:
        draft.add(e.TableEnded(*draft.stamp(), table.number, table.result))
        return
    if draft.state.own_pace:
        draft.add(e.TableEnded(*draft.stamp(), table.number, result))
        return
    interrupted = result.interrupted and table.revision > 1
    if (result.how == "stopped") != (table.set_aside or interrupted):
        return
    draft.add(e.TableEnded(*draft.stamp(), table.number, result))
    if result.how == "stopped":
        return
    state = draft.state
    pairing = state.pairings[table.pairing]
    if restored := state.restored_by(table, result):
        number, was = restored
        draft.add(replace(was, seq=state.seq + 1, at=draft.now, restores=number))
        return
    if verdict_on(table, result).how == "walkover":
        decide_pairing(draft, pairing, "walkover", result.winner)
    elif system_of(state).has_draws or not state.tables[table.number].drawn:
        decide_pairing(draft, pairing, result.how, result.winner)
    elif state.ties(pairing) > PLAY_OFFS:
        decide_pairing(draft, pairing, "lot", pairing.players[draft.draw(2)])
    for player in result.absent:
        if state.remains(player) and state.entrants[player].misses >= MISSES_TO_WITHDRAW:
            draft.add(e.PlayerWithdrew(*draft.stamp(), player, "away"))


def _pair_round(draft: Draft, command: PairRound) -> None:
    # If the field has changed since these pairs were worked out, the server works them out again.
    if command.field != field_to_pair(draft.state):
        return
    if not command.pairs:
        standings.end(draft, "completed")
    elif total_cost(command.field, command.pairs) is None:
        raise Refusal("not_allowed", "Everyone is paired once, no two twice, with one bye each.")
    for slot, players in enumerate(command.pairs):
        draft.pair(players, command.field.round, slot)
