"""What the organiser may do. Everyone sees each act, and none decides their own table."""

from typing import Literal

from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.running import advance, standings
from hotcold_protocol.rules.tournaments.running.entering import (
    check_event_budget,
    require_entrant,
    require_unended,
)
from hotcold_protocol.rules.tournaments.state import Pairing, Table, Tournament
from hotcold_protocol.rules.tournaments.systems import system_of
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments import events as e

MOST_TABLES = 10
"""For one pairing. Past this it can still be awarded."""


def start(draft: Draft) -> None:
    state, system = draft.state, system_of(draft.state)
    if state.started:
        return
    require_unended(state)
    if len(state.remaining) < system.fewest:
        raise Refusal(
            "not_allowed",
            f"It takes {system.fewest} entrants to start, and there are {len(state.remaining)}.",
        )
    advance.start(draft, by_organiser=True)


def end(draft: Draft) -> None:
    if draft.state.ended or draft.state.closed:
        return
    if draft.state.own_pace:
        draft.add(e.RaceClosed(*draft.stamp(), by_organiser=True))
    else:
        standings.end(draft, "stopped")


def see_numbers(draft: Draft) -> None:
    require_own_pace(draft.state)
    if not (draft.state.numbers_seen or draft.state.ended):
        draft.add(e.NumbersSeen(*draft.stamp()))


def require_own_pace(state: Tournament) -> None:
    if not state.own_pace:
        raise Refusal("not_allowed", "That is only for an own_pace race.")


def require_organiser(state: Tournament, player: str) -> None:
    if player != state.organiser:
        raise Refusal("not_organiser", "Only the tournament's organiser can do that.")


def remove(draft: Draft, player: str) -> None:
    state = draft.state
    if require_entrant(state, player).withdrawn == "removed":
        return
    require_unended(state)
    if player == state.organiser:
        raise Refusal("not_allowed", "An organiser cannot remove themselves: withdraw instead.")
    own = state.current_pairing(state.organiser) if state.remains(state.organiser) else None
    if own and player in own.players:
        raise Refusal("not_allowed", "You cannot remove your own opponent. Play the table first.")
    draft.add(e.PlayerWithdrew(*draft.stamp(), player, "removed"))


def award(draft: Draft, code: str, winner: str | None) -> None:
    state = draft.state
    table = _table_with(state, code)
    pairing = state.pairings.get(table.pairing)
    if table.ruling == "award" and pairing and pairing.winner == winner:
        return
    pairing = _disputed(state, table)
    if winner is None and not system_of(state).has_draws:
        raise Refusal("not_allowed", "A knockout has no draws: name the winner.")
    if winner is not None and winner not in table.players:
        raise Refusal("not_a_player", "The winner must be one of the two at that table.")
    _reopen(draft, table, "award", winner)
    advance.decide_pairing(draft, pairing, "award", winner)
    if state.ended and state.ended.champion != state.organiser == standings.champion(draft.state):
        raise Refusal("not_allowed", "That ruling would make you the champion.")


def replay(draft: Draft, code: str) -> None:
    state = draft.state
    table = _table_with(state, code)
    if table.ruling == "replay":
        return
    if len(_disputed(state, table).tables) >= MOST_TABLES:
        raise Refusal("limit_reached", f"These two have had {MOST_TABLES} tables. Award this one.")
    if not all(map(state.remains, table.players)):
        raise Refusal("not_allowed", "One of the two has withdrawn, and must return first.")
    _reopen(draft, table, "replay", None)


def why_no_ruling(state: Tournament, pairing: Pairing) -> str | None:
    """Why the organiser can neither award nor replay this pairing's last table, if so."""
    system = system_of(state)
    # The last table's result ends a tournament, so that one can only be disputed after the end.
    if state.ended and (state.revision == 1 or state.ended.reason != "completed"):
        return "This tournament is over."
    if state.organiser in pairing.players:
        return "You cannot rule on your own table."
    if reason := system.why_final(state, pairing):
        return reason
    if any(state.organiser in following.players for following in system.led_to(state, pairing)):
        return "You are paired with the winner of that table, so you cannot rule on it."
    return None


def _table_with(state: Tournament, code: str) -> Table:
    if state.own_pace:
        raise Refusal("not_allowed", "An own-pace table has no ruling and no second try.")
    for table in state.tables.values():
        if table.code == read_code(code):
            return table
    raise Refusal("not_allowed", "That is no table of this tournament, or one long past.")


def _disputed(state: Tournament, table: Table) -> Pairing:
    pairing = state.pairings.get(table.pairing)
    if pairing is None or pairing.tables[-1] != table.number or table.ruling == "replay":
        raise Refusal("not_allowed", "That table has been replaced by a later one.")
    if reason := why_no_ruling(state, pairing):
        raise Refusal("not_allowed", reason)
    check_event_budget(state)
    return pairing


def _reopen(
    draft: Draft, table: Table, ruling: Literal["award", "replay"], winner: str | None
) -> None:
    state = draft.state
    draft.add(e.TableRuled(*draft.stamp(), table.number, ruling, winner))
    for following in system_of(state).led_to(state, state.pairings[table.pairing]):
        draft.add(e.PairingCancelled(*draft.stamp(), following.number))
