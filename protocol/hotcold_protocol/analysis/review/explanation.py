"""One sentence on why a match went as it did.

A client may put "you" for a name, so every verb here must suit both: "won" does, "was" does not.
"""

from collections import Counter

from hotcold_protocol.analysis.review import causes
from hotcold_protocol.analysis.review.causes import Absence, Cause, Side
from hotcold_protocol.analysis.wording import (
    counted,
    has_true_times,
    listed,
    mention,
    mentions,
    seconds,
)
from hotcold_protocol.rules.game.timing import MOST_CREDIT_MS
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments import verdicts
from hotcold_protocol.wire.events import Standing


def explanation(state: Match, table: list[Standing], sides: dict[str, Side]) -> str:
    """`table` has those who played a round: the winner first, and then their nearest rival."""
    assert state.ended
    winners = state.ended.winners
    if state.verdict:
        return verdicts.sentence(state.verdict, mention)
    if not table:
        return "No round was played."
    if state.closed_early:
        return "This table closed early, and names no winner."
    if state.claim:
        claimed = f"{mention(state.claim.player)} claimed the win"
        return f"{claimed} while {mention(state.claim.absent)} was away."
    if len(table) == 1 and not state.ended.walkover:
        return _alone(table[0], sides[table[0].player])
    if not winners:
        anybody = any(row.rounds_found for row in table)
        return "Nobody who could win found a number." if anybody else "Nobody found a number."
    if len(winners) > 1:
        level = "rounds won" if state.settings.format == "sprint" else "finds, guesses and time"
        return f"{mentions(winners)} share the match, level on {level}."
    rivals = [row for row in state.ended.standings if row.player != winners[0]]
    if state.ended.walkover or table[1].unranked or table[1].left:
        return _unopposed(winners[0], [row for row in rivals if row in table] or rivals)
    first, second = table[:2]
    winner, rival = sides[first.player], sides[second.player]
    weighed = causes.weights(state, winner, rival)
    if state.settings.format == "sprint":
        return _sprint(state, table, winner, rival, weighed)
    if first.rounds_found > second.rounds_found:
        return _more_finds(state, first, second, winner, rival, weighed)
    if first.guesses == second.guesses:
        return _on_time(state, first, second, winner, rival)
    margin = counted(second.guesses - first.guesses, "guess")
    lead = f"{mention(first.player)} won by {margin}"
    lead += f" from {mention(second.player)}" * (len(table) > 2)
    return f"{lead}{_reasons(state, winner, rival, _only(weighed, 'choices', 'luck'))}."


def _alone(row: Standing, side: Side) -> str:
    who, rounds = mention(row.player), len(side.efforts)
    if not side.row.guesses:
        return f"{who} made no guess."
    accuracy = f"with {side.row.accuracy}% accuracy"
    if not row.rounds_found:
        missed = "the number" if rounds == 1 else f"any of {rounds} numbers"
        return f"{who} did not find {missed} in {counted(side.row.guesses, 'guess')}, {accuracy}."
    found = "it" if rounds == 1 else counted(row.rounds_found, "number")
    found += f" of {rounds}" * (row.rounds_found < rounds)
    return f"{who} found {found} in {counted(row.guesses, 'guess')}, {accuracy}."


def _unopposed(winner: str, rivals: list[Standing]) -> str:
    who = mention(winner)
    if len(rivals) != 1:
        return f"{who} won as the only player left in the race."
    rival = mention(rivals[0].player)
    if rivals[0].unranked == "forfeited":
        return f"{who} won, since {rival} forfeited by cutting the match short as its host."
    if rivals[0].unranked == "removed":
        return f"{who} won, since the host removed {rival}."
    return f"{who} won after {rival} left."


def _sprint(
    state: Match, table: list[Standing], winner: Side, rival: Side, weighed: dict[Cause, float]
) -> str:
    first, second = table[:2]
    who, other = mention(first.player), mention(second.player)
    lead = f"{who} won {first.rounds_won}–{second.rounds_won}"
    if len(table) > 2:
        lead = f"{who} won with {counted(first.rounds_won, 'round')} to {second.rounds_won}"
        lead += f" for {other}"
    margin, absence = first.rounds_won - second.rounds_won, causes.absence(winner, rival)
    comparable = causes.comparable(winner, rival)
    mostly_absent = absence is not None and 2 * absence.rounds > len(winner.efforts)
    if absence and mostly_absent and (absence.rounds >= margin or not comparable):
        return f"{lead}, while {other} {_missed(absence, winner)}."
    reasons = _reasons(state, winner, rival, weighed)
    if absence:
        return f"{lead}{reasons}. {other} {_missed(absence, winner)}."
    if not reasons and weighed and comparable and margin == 1:
        return f"{lead}, with little between them in pace, choices or luck."
    return f"{lead}{reasons}."


def _more_finds(
    state: Match,
    first: Standing,
    second: Standing,
    winner: Side,
    rival: Side,
    weighed: dict[Cause, float],
) -> str:
    """A duel that was decided by the rounds in which the rival did not find the number."""
    found, other = counted(first.rounds_found, "number"), mention(second.player)
    lead = f"{mention(first.player)} won by finding {found} to {second.rounds_found} for {other}"
    if absence := causes.absence(winner, rival):
        return f"{lead}, who {_missed(absence, winner)}."
    endings = Counter(_ending(state, number, second.player) for number in rival.efforts)
    del endings["found"]
    if not endings:
        return f"{lead}."
    ((how, rounds),) = endings.most_common(1)
    lead += f", who {how}" + f" in {counted(rounds, 'round')}" * (len(rival.efforts) > 1)
    counts: dict[str, tuple[Cause, ...]] = {
        "ran out of attempts": ("choices", "luck"),
        "ran out of time": ("pace", "choices"),
    }
    named = causes.named_causes(_only(weighed, *counts.get(how, ())))
    edge = listed([_edge(state, cause, winner, rival) for cause in named])
    return f"{lead}." + f" {mention(first.player)} had {edge}." * bool(named)


def _ending(state: Match, number: int, player: str) -> str:
    round = state.round_numbered(number)
    assert round and round.ended
    hunt = round.hunts[player]
    if hunt.status == "playing":
        timed_out = round.deadline is not None and round.deadline <= round.ended.at
        return "ran out of time" if timed_out else "had not finished"
    if hunt.status == "resigned" and state.seats[player].ghost:
        return "had no more guesses recorded"
    if hunt.status == "resigned":
        return "gave up" if hunt.resigned_seq else "left"
    return "ran out of attempts" if hunt.status == "out" else "found"


def _on_time(state: Match, first: Standing, second: Standing, winner: Side, rival: Side) -> str:
    who, other = mention(first.player), mention(second.player)
    lead = f"{who} and {other} took {counted(first.guesses, 'guess')} each, and {who} won on time"
    if not has_true_times(state, second.player):
        return f"{lead}."
    margin = second.time_ms - first.time_ms
    own_lag, its_lag = (
        sum(effort.lag for effort in side.efforts.values() if effort.hunt.status == "found")
        for side in (winner, rival)
    )
    if its_lag - own_lag >= margin:
        return f"{lead}, by {seconds(margin)}: a slow connection cost {other} that much."
    return f"{lead}, by {seconds(margin)}."


def _only(weighed: dict[Cause, float], *kept: Cause) -> dict[Cause, float]:
    return {cause: weighed[cause] for cause in kept if cause in weighed}


def _reasons(state: Match, winner: Side, rival: Side, weighed: dict[Cause, float]) -> str:
    """The winner's edges, largest first, and then any in which the rival was clearly better."""
    edges = [_edge(state, cause, winner, rival) for cause in causes.named_causes(weighed)]
    against = [
        _edge(state, cause, rival, winner)
        for cause, weight in _only(weighed, "pace", "choices").items()
        if -weight >= causes.CLEAR[cause]
    ]
    said = f", thanks to {listed(edges)}" * bool(edges)
    return said + f", though {mention(rival.row.player)} had {listed(against)}" * bool(against)


def _edge(state: Match, cause: Cause, better: Side, worse: Side) -> str:
    own, other = better.row, worse.row
    if cause == "choices":
        return f"better choices ({own.accuracy}% accuracy against {other.accuracy}%)"
    if cause == "luck":
        return "luckier clues"
    if cause == "connection":
        return "a better connection"
    assert own.pace_ms is not None and other.pace_ms is not None
    paces = f"{own.pace_ms / 1000:,.1f} s each against {other.pace_ms / 1000:,.1f} s"
    # An older log has no round trips, so a small difference may be all network.
    if state.old.network_counts and other.pace_ms - own.pace_ms <= MOST_CREDIT_MS:
        return f"guesses that arrived sooner ({paces}, connection included)"
    return f"quicker guesses ({paces})"


def _missed(absence: Absence, winner: Side) -> str:
    did = {"away": "had no connection", "no seat": "had no seat", "no guess": "made no guess"}
    rounds = len(winner.efforts)
    if absence.rounds == rounds and absence.how == "no guess":
        return did[absence.how]
    return f"{did[absence.how]} in {absence.rounds} of {counted(rounds, 'round')}"
