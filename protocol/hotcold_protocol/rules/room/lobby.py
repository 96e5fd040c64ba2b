"""What a host decides before the start: which race it is, and when and where it begins."""

from msgspec import UNSET
from msgspec.structs import replace

from hotcold_protocol.rules.draft import Draft
from hotcold_protocol.rules.game.modes import MOST_ROUNDS, default_clocks, settings_fault
from hotcold_protocol.rules.room import seating
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments.codes import is_tournament_code, no_such_tournament
from hotcold_protocol.wire.commands import SetRace
from hotcold_protocol.wire.events import RaceChanged, StartHeld
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import Settings

RUSH_GOAL = 5
DUEL_ROUNDS = 3


def change_refusal(state: Match) -> Refusal | None:
    """Why even its host cannot change this match's race."""
    if state.round or state.ended:
        return Refusal("not_allowed", "A race can be changed only before its start.")
    if state.settings.seats == 1:
        return Refusal("not_allowed", "A match for one is no race. Open a new one.")
    if state.old.fixed_race:
        return Refusal("not_allowed", "This match is from an older hotcold. Open a new one.")
    return None


def hold_start(draft: Draft, player: str) -> None:
    state = draft.state
    if player == state.host and not (state.start_held or change_refusal(state)):
        draft.add(StartHeld(*draft.stamp()))


def set_race(draft: Draft, command: SetRace) -> None:
    state = draft.state
    if refusal := change_refusal(state):
        raise refusal
    settings = _changed(state.settings, command)
    if fault := settings_fault(settings):
        raise Refusal("bad_settings", fault)
    if settings != state.settings:
        seating.check_event_budget(state)
        draft.add(RaceChanged(*draft.stamp(), settings))


def check_move(state: Match, tournament: str) -> None:
    if state.round:
        raise Refusal("not_allowed", "A match can be moved only before its start.")
    if not is_tournament_code(tournament):
        raise no_such_tournament()


def moved_to(state: Match, player: str, invitation: str | None) -> str | None:
    """The tournament that replaced this lobby. Its code lets anybody enter, so only somebody who
    could have sat in the lobby is told."""
    still_open = replace(state, ended=None)
    refused = not state.seated(player) and seating.seat_refusal(still_open, player, invitation)
    return None if refused else state.moved_to


def _changed(settings: Settings, asked: SetRace) -> Settings:
    was_rush = settings.goal is not None
    rush = asked.format == "sprint" if asked.format else was_rush or asked.first_to is not None
    if rush != was_rush or asked.format not in (None, settings.format):
        settings = _with_format(settings, rush)
    first_to = settings.first_to if asked.first_to is None else asked.first_to
    rounds = settings.rounds if asked.rounds is None else asked.rounds
    if asked.rounds is None and asked.first_to is not None:
        rounds = MOST_ROUNDS
    spectators_see = asked.spectators_see or settings.spectators_see
    return replace(settings, first_to=first_to, rounds=rounds, spectators_see=spectators_see)


def _with_format(settings: Settings, rush: bool) -> Settings:
    """A Rush or a duel of the usual length. A clock that the host chose stays as it is."""
    clocks = settings.countdown_seconds, settings.round_seconds
    countdown, round_seconds = (
        new if now == old else now
        for now, old, new in zip(
            clocks, default_clocks(settings.goal is not None), default_clocks(rush), strict=True
        )
    )
    return replace(
        settings,
        format="sprint" if rush else "duel",
        first_to=RUSH_GOAL if rush else UNSET,
        rounds=MOST_ROUNDS if rush else DUEL_ROUNDS,
        countdown_seconds=countdown,
        round_seconds=round_seconds,
    )
