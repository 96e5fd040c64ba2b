"""How rounds and matches begin and end, whichever command or clock brought it about."""

from math import ceil

from msgspec.structs import astuple

from hotcold_protocol.rules.draft import Draft
from hotcold_protocol.rules.game import photo_finish, ranking
from hotcold_protocol.rules.game.fairness import commitment, draw_salt, draw_secret
from hotcold_protocol.rules.game.ranges import middle
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire.vocabulary import Outcome, Ranges, Reason

LEAST_COUNTDOWN_MS = 500
"""A photo finish leaves this much of the next countdown, so that no round opens unannounced."""


def milliseconds(seconds: float) -> int:
    """Rounded up, so that a very short clock does not become 0, which means no clock."""
    return ceil(round(seconds * 1000, 6))


def start_if_full(draft: Draft) -> None:
    state, settings = draft.state, draft.state.settings
    waits_for_host = settings.manual_start or state.start_held
    in_lobby = state.round is None and not state.ended
    if in_lobby and len(state.seats) == settings.seats and not waits_for_host:
        begin_round(draft, 1)


def begin_round(draft: Draft, number: int, waited_ms: int = 0) -> None:
    """Starts the countdown, less what the players have already waited, or the round itself."""
    whole = milliseconds(draft.state.settings.countdown_seconds)
    if countdown := max(whole - waited_ms, min(whole, LEAST_COUNTDOWN_MS)):
        draft.add(e.RoundScheduled(*draft.stamp(), number, draft.now + countdown))
    else:
        open_round(draft, number)


def open_round(draft: Draft, number: int) -> None:
    settings, created = draft.state.settings, draft.state.created
    clock = milliseconds(settings.round_seconds)
    # A daily round ends with its day, because other players' logs then reveal the number.
    day_ends = created.sealed_until if created.kind == "daily" else None
    deadline = draft.now + clock if clock else day_ends
    if settings.rules.reverse:
        draft.add(e.RoundStarted(*draft.stamp(), number, deadline=deadline))
        ask(draft, number, 1, ((settings.low, settings.high),))
        return
    given, salt = created.hidden.secret if created.hidden else None, None
    if created.hidden and created.hidden.numbers:
        # With its race's salt too, an own-pace round repeats the commitment that the race made.
        _, given, salt = astuple(created.hidden.numbers[number - 1])
    secret = draw_secret(settings, draft.draw) if given is None else given
    salt = salt or draw_salt(draft.draw)
    draft.add(
        e.RoundStarted(*draft.stamp(), number, commitment(salt, secret), deadline, secret, salt)
    )


def ask(draft: Draft, number: int, guesses: int, possible: Ranges) -> None:
    """The computer's guess in reverse mode."""
    draft.add(e.ComputerGuessed(*draft.stamp(), number, middle(possible), guesses, possible))


def end_round_if_done(draft: Draft) -> None:
    """Ends the open round if nobody can change its result any more."""
    state, round = draft.state, draft.state.round
    if not (round and round.open):
        return
    if state.settings.format == "sprint" and photo_finish.finders(round):
        until = photo_finish.stands_at(state, round)
        if until <= draft.now:
            end_round(draft)
        elif round.photo_finish is None or round.photo_finish.until != until:
            draft.add(e.PhotoFinish(*draft.stamp(), round.number, until))
    elif all(hunt.status != "playing" for hunt in round.hunts.values()):
        end_round(draft)


def end_round(draft: Draft, outcome: Outcome = "unfinished") -> None:
    """Reveals the secret, then goes on to the next round or the match's end."""
    _reveal(draft, outcome)
    settings, round = draft.state.settings, draft.state.round
    assert round
    if round.number == settings.rounds or _goal_reached(draft.state):
        end_match(draft, "completed")
    elif not settings.manual_start:
        begin_round(draft, round.number + 1, photo_finish.waited_ms(round))


def _goal_reached(state: Match) -> bool:
    """Whether the round that has just ended has given its winner the Rush."""
    goal = state.settings.goal
    if goal is None:
        return False
    assert state.round and state.round.ended
    # One who has forfeited or left cannot win, and so cannot end the race for the others either.
    winners = set(state.round.ended.winners) - set(ranking.unranked(state)) - ranking.leavers(state)
    return any(state.rounds_won(winner) >= goal for winner in winners)


def end_match(draft: Draft, reason: Reason, walkover: bool = False) -> None:
    """To win takes a round found, except in a `walkover`, where one player is left."""
    if draft.state.round and draft.state.round.open:
        _reveal(draft, "unfinished")
    table = ranking.standings(draft.state)
    first = [row for row in table if row.rank == 1 and not (row.unranked or row.left)]
    winners = tuple(row.player for row in first if row.rounds_found or walkover)
    if reason == "abandoned" and draft.state.created.table:
        # The tournament decides a table that closed early, whoever was leading it.
        winners = ()
    draft.add(e.MatchEnded(*draft.stamp(), reason, winners, table, walkover and bool(winners)))


def _reveal(draft: Draft, outcome: Outcome) -> None:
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
