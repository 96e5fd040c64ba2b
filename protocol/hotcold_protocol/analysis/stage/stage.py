"""The stage: a round's script, with what still fits, the verdicts, who leads, and commentary.

A beat follows from the moves up to its own, so an open round's stage only ever grows.
"""

from functools import lru_cache
from heapq import nsmallest

from msgspec.structs import replace

from hotcold_protocol.analysis.review.verdicts import judge
from hotcold_protocol.analysis.solver.best_guess import BREADTH, Advice, Solver, opened
from hotcold_protocol.analysis.solver.costs import halving_cost
from hotcold_protocol.analysis.solver.position import Position, bare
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
IDLE_MS = 15_000
"""In a duel, a player who has made no guess for this long is not said to be ahead."""


def finished_stage(state: Match, round: int) -> Stage:
    """A finished round of a log as some viewer was sent it."""
    # `view` has already left out a sealed secret, so pass a time at which nothing is sealed.
    return stage(finished_script(state, round, state.created.sealed_until or 0))


def stage(script: Script, first: int = 0) -> Stage:
    """The stage of a script, without its `first` beats."""
    settings, ending = script.settings, script.ending
    breadth = BREADTH if len(script.players) <= FEW_PLAYERS else CROWD_BREADTH
    lanes = {player: _Lane(settings, breadth) for player in script.players}
    beats, leader = [], None
    for index, move in enumerate(script.moves):
        lane = lanes[move.player]
        before, best_find = (
            lane.left,
            _best_find(lanes) if _is_sprint_find(move, settings) else None,
        )
        beat = lane.play(move, judged=index >= first)
        if index >= first - 1:
            ahead = _ahead(lanes, settings, move.ms)
            takes_lead = ahead[:1] == (move.player,) and leader not in (None, move.player)
            says: str | None
            if move.exit:
                says = commentary.on_exit(move.player, move.exit)
            elif best_find:
                says = commentary.on_late_find(beat, best_find)
            else:
                says = commentary.on_guess(beat, before, takes_lead, lane.exact)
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
        result=commentary.result(latest, ending, settings.format == "sprint"),
        outlook=ending.outlook,
        pace=pace_of(made),
    )


class _Lane:
    """One player's hunt so far. `left` is None once a guess of theirs is hidden or left out."""

    def __init__(self, settings: Settings, breadth: int) -> None:
        self.left: int | None = settings.size
        self.latest: Beat | None = None
        self.exact = True
        """Whether the latest verdict came from the exact solver."""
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
                self.exact = advice.exact
                ruled_out = None if ranges.holds(position.numbers, clue.value) else "a clue"
                review = judge(clue, position.split(clue.value), advice, ruled_out)
                beat = replace(beat, verdict=review.verdict, luck=review.luck)
            position.learn(clue)
            self._clues += (bare(clue),)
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


def _is_sprint_find(move: Move, settings: Settings) -> bool:
    return settings.format == "sprint" and move.clue is not None and move.clue.status == "found"


def _best_find(lanes: dict[str, _Lane]) -> Beat | None:
    latest = (lane.latest for lane in lanes.values() if lane.latest)
    return min((b for b in latest if b.status == "found"), key=lambda b: b.ms, default=None)


def _ahead(lanes: dict[str, _Lane], settings: Settings, now_ms: int) -> tuple[str, ...]:
    """Finders lead, in the order that the rules would rank them. Next in a sprint come those with
    the fewest numbers left, and in a duel those with the fewest guesses, made and still to make.

    Nobody leads without playing. While any player's clues are hidden, only finders are placed.
    """
    duel = settings.format == "duel"
    latest = [(lane.latest, lane.left) for lane in lanes.values() if lane.latest]
    all_known = all(left for beat, left in latest if beat.status == "playing")
    places: list[tuple[bool, float, int, str]] = []
    for beat, left in latest:
        made, idle = beat.guesses * duel, duel and now_ms - beat.ms >= IDLE_MS
        if beat.status == "found":
            places.append((False, made, beat.ms, beat.player))
        elif all_known and left and beat.status == "playing" and not idle:
            places.append((True, made + halving_cost(left, MOST_GUESSES) / left, 0, beat.player))
    best = nsmallest(3, places)
    level = len(best) > 1 and best[0][:3] == best[1][:3]
    return () if len(lanes) == 1 or level else tuple(player for *_, player in best)
