"""What follows by itself: the start, pairings, byes, walkovers, tables, and the end.

No command does any of this. It runs before and after each, so a tournament needs no organiser,
and a withdrawal or a ruling at any point is carried on from in the same way as a result.
"""

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.running import standings
from hotcold_protocol.rules.tournaments.state import Pairing, Tournament
from hotcold_protocol.rules.tournaments.systems import system_of
from hotcold_protocol.rules.tournaments.systems.ladder import CHALLENGE_MS
from hotcold_protocol.wire.tournaments.events import (
    PairingDecided,
    RaceClosed,
    TableCalled,
    TournamentStarted,
)
from hotcold_protocol.wire.tournaments.vocabulary import How

IDLE_DAYS = 30
LADDER_IDLE_DAYS = 365


def advance(draft: Draft) -> None:
    if not (draft.state.ended or draft.state.closed) and draft.now >= idle_at(draft.state):
        if draft.state.own_pace:
            draft.add(RaceClosed(*draft.stamp()))
        else:
            standings.end(draft, "abandoned")
    if draft.state.ended:
        return
    if _ready_to_start(draft.state):
        start(draft, by_organiser=False)
    if not draft.state.started:
        return
    system, seq = system_of(draft.state), None
    # A bye or a walkover decides a pairing, which may let the next one be made.
    while seq != draft.state.seq:
        seq = draft.state.seq
        system.pair(draft)
        if not draft.state.own_pace:
            _call_tables(draft)
    if system.is_complete(draft.state):
        closed = draft.state.closed
        standings.end(draft, "stopped" if closed and closed.by_organiser else "completed")


def next_deadline(state: Tournament) -> int | None:
    """When time alone next ends a challenge, or the tournament."""
    if state.ended or state.closed:
        return None
    return min([idle_at(state), *(made.at + CHALLENGE_MS for made in state.challenges.values())])


def start(draft: Draft, by_organiser: bool) -> None:
    hat = draft.state.remaining
    seeds = tuple(hat.pop(draft.draw(len(hat))) for _ in range(len(hat)))
    draft.add(TournamentStarted(*draft.stamp(), seeds, by_organiser))


def decide_pairing(draft: Draft, pairing: Pairing, how: How, winner: str | None) -> None:
    state = draft.state
    ratings = system_of(state).ratings(state, pairing, how, winner)
    unrated = state.revision > 1 and state.settings.system == "ladder" and not ratings
    draft.add(PairingDecided(*draft.stamp(), pairing.number, how, winner, ratings, unrated))


def _call_tables(draft: Draft) -> None:
    """Takes the pairings in order, so that each player's are played one at a time, and in turn."""
    state = draft.state
    undecided = state.undecided
    busy = {player for one in undecided if state.at_table(one) for player in one.players}
    for pairing in undecided:
        here = [player for player in pairing.players if state.remains(player)]
        playing, free = state.at_table(pairing), busy.isdisjoint(here)
        if len(pairing.players) < 2:
            decide_pairing(draft, pairing, "bye", next(iter(pairing.players), None))
        elif playing and state.revision > 1:
            # Even after a withdrawal the table's end decides it, since that says who had guessed.
            pass
        elif len(here) < 2 and (playing or free):
            # A walkover waits until the rival is free to play: whoever withdrew may return by then.
            decide_pairing(draft, pairing, "walkover", next(iter(here), None))
        elif free:
            draft.add(TableCalled(*draft.stamp(), draft.state.tables_called + 1, pairing.number))
        busy.update(here)


def _ready_to_start(state: Tournament) -> bool:
    wanted = state.settings.entrants
    if state.started or wanted is None:
        return not state.started and state.settings.system in ("ladder", "own_pace")
    return len(state.remaining) >= wanted


def idle_at(state: Tournament) -> int:
    """When it closes if nothing more happens. A jump of the server's clock never gets this far."""
    if state.own_pace:
        return state.closes_at
    days = LADDER_IDLE_DAYS if state.settings.system == "ladder" else IDLE_DAYS
    return state.at + days * DAY_MS
