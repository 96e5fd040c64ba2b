"""A match's calls. A call and the note that it was missed share an id, so a player who has
dismissed the one is not shown the other."""

from functools import partial

from hotcold_protocol.rules.calls import Called
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire.calls import Call

ENDED_BY_PLAY = ("started", "host")
"""The kinds of call that a guess or a new round can end."""
PLAY = (e.Clue, e.RoundScheduled, e.RoundStarted, e.PhotoFinish, e.RoundEnded)
"""Once a match has left its lobby, these call nobody and change nobody's list of open matches."""


def match_calls(state: Match) -> Called:
    yield from _to_the_table(state)
    yield from _to_the_host(state)
    yield from _to_a_rematch(state)
    yield from _to_the_race(state)


def _call(
    state: Match,
    kind: str,
    text: str,
    *,
    until: int | None = None,
    needs_answer: bool = False,
    over: bool = False,
    seq: int = 0,
) -> Call:
    """`seq` tells apart two calls of one kind in one match."""
    id, table = f"{state.code}-{kind}-{seq}", state.created.table
    at = state.ended.at if state.ended else state.created.at
    tournament = table.tournament if table else None
    return Call(id, kind, text, at, until, state.code, tournament, None, needs_answer, over)


def _to_the_table(state: Match) -> Called:
    table, call = state.created.table, partial(_call, state, "table")
    if table is None or table.own_pace or state.round:
        return
    closes_at = state.created.at + table.wait_ms
    for player in table.players:
        if state.ever_seated(player):
            continue
        if not state.ended:
            yield player, call("Your table is ready.", until=closes_at, needs_answer=True)
        # Until the tournament's verdict, the server's own downtime may be to blame.
        elif state.ended.at >= closes_at and state.verdict and not _counts_for_nothing(state):
            yield player, call("You missed your table.", over=True)


def _counts_for_nothing(state: Match) -> bool:
    return state.verdict is not None and state.verdict.how in ("interrupted", "set_aside")


def _to_the_host(state: Match) -> Called:
    if state.host is None:
        return
    if asked := state.call:
        text = f"{state.label(asked.player)} asks to take over your room. Are you there?"
        call = _call(state, "host", text, until=asked.until, needs_answer=True, seq=asked.seq)
        yield state.host, call
    for player in state.ousted - {state.host}:
        text = "You did not answer a call, so a player has taken over your room."
        yield player, _call(state, "host", text, over=True, seq=state.former_hosts[player])
    full = len(state.seats) == state.settings.seats
    if full and state.start_held and not (state.round or state.ended or state.call):
        yield state.host, _call(state, "ready", "Everybody is here for your race.")


def _to_a_rematch(state: Match) -> Called:
    if state.created.room is None:
        return
    people = [seat.id for seat in state.present if not seat.automatic]
    host = [state.host] if state.host and state.host_away else []
    # A host who is being called to this match needs no second call to it.
    for player in {*state.held, *host} - {*state.departures, state.call and state.host}:
        if state.round and (state.ended or not state.settings.late_join):
            yield player, _call(state, "rematch", "A rematch started without you.", over=True)
        elif state.round:
            yield player, _call(state, "rematch", "A rematch has started. You can still join.")
        elif not state.ended:
            who = state.label(people[0]) if people else "The host"
            yield player, _call(state, "rematch", f"{who} wants a rematch.")


def _to_the_race(state: Match) -> Called:
    """For those who sat down and have not guessed yet, or have gone away since. Whoever began it
    alone needs no call."""
    people = [seat.id for seat in state.seats.values() if not seat.automatic]
    if state.round is None or len({*people, *filter(None, [state.host])}) < 2:
        return
    if _counts_for_nothing(state):
        return
    rounds, call = state.rounds, partial(_call, state, "started")
    for player in people:
        hunts = [round.hunts[player] for round in rounds if player in round.hunts]
        if any(hunt.clues or hunt.resigned_seq for hunt in hunts) or rounds[0].answers:
            yield from _back_to_the_race(state, player)
        elif not state.ended and state.seated(player):
            yield player, call("Your match has started.", until=state.round.deadline)
        elif hunts and (state.seated(player) or state.lost_by_claim(player)):
            yield player, call("Your match was played without you.", over=True)


def _back_to_the_race(state: Match, player: str) -> Called:
    if state.claim and state.claim.absent == player:
        text = f"{state.label(state.claim.player)} claimed the win while you were away."
        yield player, _call(state, "away", text, over=True)
    elif player in state.away and state.seated(player) and not state.ended:
        yield player, _call(state, "away", "Your race is going on without you.")
