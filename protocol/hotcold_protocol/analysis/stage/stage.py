"""The stage: a round's script, with what still fits, the verdicts, who leads, and commentary.

A beat follows from the moves up to its own, so an open round's stage only ever grows.
"""

from functools import lru_cache
from heapq import nsmallest

from msgspec.structs import replace

from hotcold_protocol.analysis.review.verdicts import judge
from hotcold_protocol.analysis.solver.best_guess import BREADTH, Advice, Solver, opened
from hotcold_protocol.analysis.solver.costs import halving_cost
from hotcold_protocol.analysis.solver.position import Position
from hotcold_protocol.analysis.stage import commentary
from hotcold_protocol.analysis.stage.pacing import pace_of
from hotcold_protocol.analysis.stage.script import Move, Script, finished_script
from hotcold_protocol.rules.game import ranges
from hotcold_protocol.rules.game.modes import MOST_GUESSES
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import Clue
from hotcold_protocol.wire.stage import Beat, Stage
from hotcold_protocol.wire.vocabulary import Settings

MOST_RANGES = 6
FEW_PLAYERS, CROWD_BREADTH = 8, 8
"""With more players than that, the heuristic weighs fewer candidates for each guess."""
STEPS_PER_GUESS = 5_000
JUDGED_GUESSES = 64
"""A hunt's later guesses get no verdict."""


def finished_stage(state: Match, round: int) -> Stage:
    """A finished round of a log as some viewer was sent it."""
    # The log has been through `view` already, so the time can no longer seal anything.
    return stage(finished_script(state, round, state.created.sealed_until or 0))


def stage(script: Script, first: int = 0) -> Stage:
    """The stage of a script, without its `first` beats."""
    settings, ending = script.settings, script.ending
    breadth = BREADTH if len(script.players) <= FEW_PLAYERS else CROWD_BREADTH
    lanes = {player: _Lane(settings, breadth) for player in script.players}
    beats, leader = [], None
    for index, move in enumerate(script.moves):
        lane = lanes[move.player]
        before = lane.left
        beat = lane.play(move, judged=index >= first)
        if index >= first - 1:
            ahead = _ahead(lanes, settings)
            takes_lead = ahead[:1] == (move.player,) and leader not in (None, move.player)
            says = commentary.comment(beat, before, takes_lead)
            beats.append(replace(beat, ahead=ahead, says=says))
            leader = ahead[0] if ahead else None
    made = Stage(
        script.code,
        script.round,
        settings.low,
        settings.high,
        settings.size,
        script.players,
        tuple(beats[1:] if first else beats),
    )
    if ending is None:
        return replace(made, live=True, first=first)
    latest = {player: lane.latest for player, lane in lanes.items()}
    return replace(
        made,
        ms=ending.ms,
        secret=ending.secret,
        winners=ending.winners,
        standings=ending.standings,
        result=commentary.result(latest, ending.winners, settings.format == "sprint"),
        outlook=ending.outlook,
        pace=pace_of(made),
    )


class _Lane:
    """One player's hunt so far. `left` is None from the first guess that the script lacks."""

    def __init__(self, settings: Settings, breadth: int) -> None:
        self.left: int | None = settings.size
        self.latest: Beat | None = None
        self._position, self._breadth = Position(settings), breadth
        self._clues: tuple[Clue, ...] = ()

    def play(self, move: Move, judged: bool) -> Beat:
        clue = move.clue
        if clue is None:
            self.latest = Beat(move.ms, move.player, move.guesses, "resigned")
            return self.latest
        told = (clue.value, clue.direction, clue.temperature, clue.trend)
        beat = Beat(move.ms, move.player, move.guesses, clue.status, *told)
        position = self._position
        if clue.value is None or clue.guesses != len(self._clues) + 1:
            self.left = None
        else:
            if judged and clue.guesses <= JUDGED_GUESSES:
                advice = _advice(position.settings, self._breadth, self._clues, clue.value)
                ruled_out = None if ranges.holds(position.numbers, clue.value) else "a clue"
                review = judge(clue, position.split(clue.value), advice, ruled_out)
                beat = replace(beat, verdict=review.verdict, luck=review.luck)
            position.learn(clue)
            # Stripped of when and whose it was, the same clue in another game is the same question.
            self._clues += (Clue("", 0, 0, 0, "", 0, "playing", None, *told),)
            self.left = position.size
            beat = replace(beat, fits=ranges.at_most(position.numbers, MOST_RANGES), left=self.left)
        self.latest = beat
        return beat


@lru_cache(maxsize=8192)
def _advice(settings: Settings, breadth: int, clues: tuple[Clue, ...], value: int) -> Advice:
    """Each guess has a solver to itself, so that no verdict depends on another player's clues."""
    position = Position(settings)
    for clue in clues:
        position.learn(clue)
    solver: Solver = opened(settings, breadth, STEPS_PER_GUESS).solver
    return solver.advise(position, value, ranges.middle(position.numbers))


def _ahead(lanes: dict[str, _Lane], settings: Settings) -> tuple[str, ...]:
    """In a sprint the fewest numbers left lead. In a duel it is the fewest guesses, made and still
    to make. While any player's clues are hidden, only those who have found it can be placed."""
    playing = [
        lane for lane in lanes.values() if not lane.latest or lane.latest.status == "playing"
    ]
    all_known = all(lane.left for lane in playing)
    places: list[tuple[float, int, str]] = []
    for player, lane in lanes.items():
        beat = lane.latest
        made = beat.guesses if beat and settings.format == "duel" else 0
        if beat and beat.status == "found":
            places.append((made, beat.ms, player))
        elif all_known and lane.left and (not beat or beat.status == "playing"):
            places.append(
                (made + halving_cost(lane.left, MOST_GUESSES) / lane.left, _LATER, player)
            )
    best = nsmallest(3, places)
    if len(lanes) == 1 or (len(best) > 1 and best[0][:2] == best[1][:2]):
        return ()
    return tuple(player for *_, player in best)


_LATER = 2**53
"""Stands for the time of a find that is still to come."""
