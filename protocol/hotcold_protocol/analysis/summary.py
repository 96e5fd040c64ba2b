"""Why a match went as it did, from its rounds' reviews.

In each round a player needed some guesses: those they made, and those that best play would still
have taken if they did not find the number. That is best play's average, plus what their choices
lost, which is skill, plus the rest, which is luck.
"""

from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

from hotcold_protocol.analysis.position import Position
from hotcold_protocol.analysis.review import review_of, still_needed
from hotcold_protocol.analysis.solver import opened
from hotcold_protocol.analysis.wording import counted, mention, seconds
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import AnyEvent, Standing
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.stage import PlayerSummary, Summary


class _Effort(NamedTuple):
    """A player's round."""

    needed: float
    lost: float
    accuracies: tuple[int, ...] = ()
    ms: int = 0


_Efforts = dict[int, _Effort]


def summary(events: Sequence[AnyEvent]) -> Summary:
    """Sums up a log as some viewer was sent it. Refuses one that has not ended, or is sealed."""
    state = fold(events)
    if state.settings.rules.reverse:
        raise Refusal("not_allowed", "A reverse match has no player's guesses to sum up.")
    if state.ended is None:
        raise Refusal("not_ended", "This match has not ended yet.")
    played = [round for round in state.rounds if round.ended]
    efforts: dict[str, _Efforts] = {row.player: {} for row in state.ended.standings}
    exact = True
    for round in played:
        judged = review_of(state, round.number, share=len(played))
        exact &= judged.exact
        for player in judged.players:
            clues = round.hunts[player.player].clues
            efforts[player.player][round.number] = _Effort(
                len(clues) + player.short,
                sum(guess.lost for guess in player.guesses),
                tuple(guess.accuracy for guess in player.guesses),
                clues[-1].at - round.starts_at if clues else 0,
            )
    table = [row for row in state.ended.standings if efforts[row.player]]
    rows = tuple(_rows(state, table, efforts))
    return Summary(_why(state, table, rows, efforts), exact, rows)


def _rows(
    state: Match, table: list[Standing], efforts: dict[str, _Efforts]
) -> Iterable[PlayerSummary]:
    for place, row in enumerate(table):
        own = efforts[row.player]
        against = table[0 if place else 1].player if len(table) > 1 else None
        if against and own.keys() & efforts[against].keys():
            theirs = efforts[against]
        else:
            par = still_needed(opened(state.settings).solver, Position(state.settings))
            against, theirs = None, dict.fromkeys(own, _Effort(par, 0))
        shared = own.keys() & theirs.keys()
        gap = _tenths(sum(own[n].needed - theirs[n].needed for n in shared))
        skill = _tenths(sum(own[n].lost - theirs[n].lost for n in shared))
        luck = _tenths(gap - skill)
        accuracies = [accuracy for effort in own.values() for accuracy in effort.accuracies]
        guesses = len(accuracies)
        finished = all(e.needed == len(e.accuracies) for e in own.values()) and (
            against is None or all(e.needed == len(e.accuracies) for e in theirs.values())
        )
        yield PlayerSummary(
            row.player,
            guesses,
            gap,
            skill,
            luck,
            _note(row.player, against, gap, skill, luck, finished),
            against,
            sum(accuracies) // guesses if guesses else None,
            sum(effort.ms for effort in own.values()) // guesses if guesses else None,
        )


def _tenths(guesses: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(guesses, 1) + 0.0


def _note(
    player: str, against: str | None, gap: float, skill: float, luck: float, finished: bool
) -> str:
    who, other = mention(player), mention(against) if against else "best play does on average"
    needed = f"{who} needed" if finished else f"Had each round run on, {who} would have needed"
    amount = f"{abs(gap):g} {'more' if gap > 0 else 'fewer'} guess{'es' * (abs(gap) != 1)} than"
    parts = f"{_part('skill', skill)}, and {_part('luck', luck)}"
    return f"{needed} {amount if gap else 'as many guesses as'} {other}: {parts}."


def _part(cause: str, guesses: float) -> str:
    if not guesses:
        return f"{cause} made no difference"
    if cause == "skill":
        return f"{'weaker' if guesses > 0 else 'better'} choices {_effect(guesses)}"
    return f"{'bad' if guesses > 0 else 'good'} luck {_effect(guesses)}"


def _effect(guesses: float) -> str:
    return f"{'cost' if guesses > 0 else 'saved'} {abs(guesses):g}"


def _why(
    state: Match,
    table: list[Standing],
    rows: tuple[PlayerSummary, ...],
    efforts: dict[str, _Efforts],
) -> str:
    assert state.ended
    if not table:
        return "No round was played."
    first, winners = table[0], state.ended.winners
    who = mention(first.player)
    if not winners:
        anybody = any(row.rounds_found for row in table)
        return "Nobody who could win found a number." if anybody else "Nobody found a number."
    found, guesses = counted(first.rounds_found, "number"), counted(first.guesses, "guess")
    if len(table) == 1:
        found = "it" if len(efforts[first.player]) == 1 else found
        return f"{who} found {found} in {guesses}, with {rows[0].accuracy}% accuracy."
    second = table[1]
    rival = mention(second.player)
    if len(winners) > 1:
        shared = f"{who} and {rival}" if len(winners) == 2 else f"{len(winners)} players"
        level = "rounds won" if state.settings.format == "sprint" else "finds, guesses and time"
        return f"{shared} share the match, level on {level}."
    if second.unranked == "forfeited":
        return f"{who} won, since {rival} forfeited by cutting the match short as its host."
    if second.unranked == "removed":
        return f"{who} won, since the host removed {rival}."
    if state.walked_out(second.player):
        return f"{who} won after {rival} left."
    if state.settings.format == "sprint":
        needed = sum(effort.needed for effort in efforts[first.player].values())
        return f"{who} won {first.rounds_won}–{second.rounds_won}{_edge(rows[0], rows[1], needed)}."
    if first.rounds_found > second.rounds_found:
        return f"{who} won by finding {found} to {second.rounds_found} for {rival}."
    if first.guesses == second.guesses:
        sooner = seconds(second.time_ms - first.time_ms)
        return f"{who} and {rival} took {guesses} each, and {who} won by being {sooner} quicker."
    skill, luck = -rows[0].skill, -rows[0].luck
    cause = "mostly by better choices" if skill >= luck else "mostly by luck"
    if skill < 0:
        cause = f"by luck: {rival} made the better choices"
    return f"{who} won by {counted(second.guesses - first.guesses, 'guess')}, {cause}."


def _edge(winner: PlayerSummary, rival: PlayerSummary, needed: float) -> str:
    """A number takes its guesses times their pace. This names what saved the most of that time."""
    if not (winner.pace_ms and rival.pace_ms):
        return ""
    pace = f"{seconds(winner.pace_ms)} a guess against {seconds(rival.pace_ms)}"
    accuracy = f"{winner.accuracy}% accuracy against {rival.accuracy}%"
    saved, words = max(
        (log(rival.pace_ms / winner.pace_ms), f", mostly by being quicker: {pace}"),
        (-winner.skill / needed, f", mostly by better choices: {accuracy}"),
        (-winner.luck / needed, ", mostly by luckier clues"),
    )
    return words if saved > 0 else ", by taking the close rounds"
