"""Why a match went as it did, from its rounds' reviews.

In each round a player needed some guesses: those they made, and those that best play would still
have taken if they did not find the number. That is best play's average, plus what their choices
lost, which is skill, plus the rest, which is luck. Two players are compared only as far as both
played.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from math import log
from typing import NamedTuple

from hotcold_protocol.analysis.review.review import NARROWEST, review_of, still_needed
from hotcold_protocol.analysis.solver.best_guess import opened
from hotcold_protocol.analysis.solver.position import Position
from hotcold_protocol.analysis.wording import counted, mention, seconds
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.game.modes import attempts
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments import verdicts
from hotcold_protocol.wire.events import AnyEvent, Clue, Standing
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.stage import PlayerSummary, Summary


class _Effort(NamedTuple):
    """A player's round."""

    needed: float
    losses: tuple[float, ...] = ()
    finished: bool = True
    """Whether they played it out: to the number, or to their last attempt."""
    clues: Sequence[Clue] = ()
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
                tuple(guess.lost for guess in player.guesses),
                player.found or len(clues) == attempts(state.settings),
                clues,
                tuple(guess.accuracy for guess in player.guesses),
                clues[-1].at - round.starts_at if clues else 0,
            )
    table = [row for row in state.ended.standings if efforts[row.player]]
    rows = tuple(_rows(state, table, efforts))
    return Summary(_why(state, table, rows, efforts), exact, rows)


def _rows(
    state: Match, table: list[Standing], efforts: dict[str, _Efforts]
) -> Iterable[PlayerSummary]:
    solver = opened(state.settings, NARROWEST).solver

    @cache
    def after(player: str, round: int, guesses: int) -> _Effort:
        """A player's round as it stood after so many guesses."""
        whole = efforts[player][round]
        if guesses == len(whole.clues):
            return whole
        position = Position(state.settings)
        for clue in whole.clues[:guesses]:
            position.learn(clue)
        needed = guesses + still_needed(solver, position)
        return _Effort(needed, whole.losses[:guesses], False, whole.clues[:guesses])

    def alike(player: str, rival: str) -> Iterable[tuple[_Effort, _Effort]]:
        """Their rounds, as far as both played them. A guess that is not made loses nothing, so
        counting the rest would make the idler of the two the more skilful."""
        for round, own in efforts[player].items():
            theirs = efforts[rival].get(round)
            if theirs and own.finished and theirs.finished:
                yield own, theirs
            elif theirs and (guesses := min(len(own.clues), len(theirs.clues))):
                yield after(player, round, guesses), after(rival, round, guesses)

    for place, row in enumerate(table):
        own = efforts[row.player].values()
        against = table[0 if place else 1].player if len(table) > 1 else None
        pairs = list(alike(row.player, against)) if against else []
        if not pairs:
            par = _Effort(still_needed(opened(state.settings).solver, Position(state.settings)))
            against, pairs = None, [(effort, par) for effort in own if effort.clues]
        gap = _tenths(sum(one.needed - other.needed for one, other in pairs))
        skill = _tenths(sum(sum(one.losses) - sum(other.losses) for one, other in pairs))
        luck = _tenths(gap - skill)
        accuracies = [accuracy for effort in own for accuracy in effort.accuracies]
        guesses = len(accuracies)
        note = f"{mention(row.player)} made no guess, so there is nothing to compare."
        if pairs:
            sides = [one for pair in pairs for one in pair if one.clues]
            whole = len(pairs) == len(own) and all(one.needed == len(one.clues) for one in sides)
            compared = None if whole else sum(len(one.clues) for one, _ in pairs)
            lead = _lead(row.player, against, gap, compared)
            note = f"{lead}: {_part('skill', skill)}, and {_part('luck', luck)}."
        yield PlayerSummary(
            row.player,
            guesses,
            gap,
            skill,
            luck,
            note,
            against,
            sum(accuracies) // guesses if guesses else None,
            sum(effort.ms for effort in own) // guesses if guesses else None,
        )


def _tenths(guesses: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(guesses, 1) + 0.0


def _lead(player: str, against: str | None, gap: float, compared: int | None) -> str:
    """`compared` is how many of the player's guesses count, unless every round ran to a find."""
    who, size, unit = mention(player), f"{abs(gap):g}", f"guess{'es' * (abs(gap) != 1)}"
    if compared is None:
        other = mention(against) if against else "best play does on average"
        amount = f"{size} {'more' if gap > 0 else 'fewer'} {unit} than"
        return f"{who} needed {amount if gap else 'as many guesses as'} {other}"
    other = mention(against) if against else "best play"
    place = f"{size} {unit} {'behind' if gap > 0 else 'ahead of'}" if gap else "level with"
    # A client may put "you" for the name, so the verb cannot be "was".
    stood = f"{who} stood {place} {other}"
    return f"Over the {counted(compared, 'guess')} that can be compared, {stood}"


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
    if state.verdict:
        return verdicts.sentence(state.verdict, mention)
    if not table:
        return "No round was played."
    first, winners = table[0], state.ended.winners
    who = mention(first.player)
    if state.closed_early:
        return "This table closed early, and names no winner."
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
    own, other = seconds(winner.pace_ms), seconds(rival.pace_ms)
    pace = "a shade quicker" if own == other else f"quicker: {own} a guess against {other}"
    accuracy = f"{winner.accuracy}% accuracy against {rival.accuracy}%"
    saved, words = max(
        (log(rival.pace_ms / winner.pace_ms), f", mostly by being {pace}"),
        (-winner.skill / needed, f", mostly by better choices: {accuracy}"),
        (-winner.luck / needed, ", mostly by luckier clues"),
    )
    return words if saved > 0 else ", by taking the close rounds"
