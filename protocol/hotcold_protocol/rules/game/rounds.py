"""How rounds and matches begin and end, whichever command or clock brought it about."""

from math import ceil

from hotcold_protocol.rules.draft import Draft
from hotcold_protocol.rules.game import ranking
from hotcold_protocol.rules.game.fairness import commitment, draw_salt, draw_secret
from hotcold_protocol.rules.game.ranges import middle
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire.vocabulary import Outcome, Ranges, Reason


def milliseconds(seconds: float) -> int:
    """Rounded up, so that no clock that was asked for comes to nothing."""
    return ceil(round(seconds * 1000, 6))


def begin_round(draft: Draft, number: int) -> None:
    """Starts the countdown, or the round itself where there is none."""
    countdown = milliseconds(draft.state.settings.countdown_seconds)
    if countdown:
        draft.add(e.RoundScheduled(*draft.stamp(), number, draft.now + countdown))
    else:
        open_round(draft, number)


def open_round(draft: Draft, number: int) -> None:
    settings, created = draft.state.settings, draft.state.created
    clock = milliseconds(settings.round_seconds)
    # A daily round must be over by the time that the others' logs give its secret away.
    deadline = draft.now + clock if clock else created.sealed_until
    if settings.rules.reverse:
        draft.add(e.RoundStarted(*draft.stamp(), number, deadline=deadline))
        ask(draft, number, 1, ((settings.low, settings.high),))
        return
    given = created.hidden.secret if created.hidden else None
    secret = draw_secret(settings, draft.draw) if given is None else given
    salt = draw_salt(draft.draw)
    draft.add(
        e.RoundStarted(*draft.stamp(), number, commitment(salt, secret), deadline, secret, salt)
    )


def ask(draft: Draft, number: int, guesses: int, possible: Ranges) -> None:
    """The computer's guess in reverse mode."""
    draft.add(e.ComputerGuessed(*draft.stamp(), number, middle(possible), guesses, possible))


def end_round_if_done(draft: Draft) -> None:
    round = draft.state.round
    if round and round.open and all(hunt.status != "playing" for hunt in round.hunts.values()):
        end_round(draft)


def end_round(draft: Draft, outcome: Outcome = "unfinished") -> None:
    """Reveals the secret, then goes on to the next round or the match's end."""
    number = _reveal(draft, outcome)
    settings = draft.state.settings
    if number == settings.rounds or _goal_reached(draft.state):
        end_match(draft, "completed")
    elif not settings.manual_start:
        begin_round(draft, number + 1)


def _goal_reached(state: Match) -> bool:
    """Whether the round that has just ended has given its winner the Rush."""
    goal = state.settings.goal
    if goal is None:
        return False
    assert state.round and state.round.ended
    # A host who has forfeited cannot win, and so cannot end the race for the others either.
    winners = set(state.round.ended.winners) - set(ranking.unranked(state))
    return any(state.rounds_won(winner) >= goal for winner in winners)


def end_match(draft: Draft, reason: Reason) -> None:
    if draft.state.round and draft.state.round.open:
        _reveal(draft, "unfinished")
    table = ranking.standings(draft.state)
    first = [row for row in table if row.rank == 1 and not row.unranked]
    winners = tuple(row.player for row in first if row.rounds_found)
    if reason == "abandoned" and draft.state.created.table:
        # Who led says nothing: the tournament may give the table to the other, or to neither.
        winners = ()
    draft.add(e.MatchEnded(*draft.stamp(), reason, winners, table))


def _reveal(draft: Draft, outcome: Outcome) -> int:
    round = draft.state.round
    assert round and round.started
    secret, salt = round.started.secret, round.started.salt
    last = ranking.unranked_in(draft.state, round)
    if secret is None:
        results = ranking.reverse_results(round, outcome)
    else:
        results = ranking.results(draft.state.settings, round, secret, last)
    winners = tuple(r.player for r in results if r.found and r.rank == 1 and r.player not in last)
    reverse_outcome = outcome if secret is None else None
    draft.add(
        e.RoundEnded(*draft.stamp(), round.number, winners, results, secret, salt, reverse_outcome)
    )
    return round.number
