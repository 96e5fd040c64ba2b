"""Strategies against the same secrets, through the real rules and with no server."""

import operator
import random
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct

from hotcold_clients.bots.process import Died, StrategyProcess, Unloadable
from hotcold_clients.bots.strategy import Forfeit, OutOfTime, Strategy, ask
from hotcold_protocol.client.game import turn_of
from hotcold_protocol.rules.decide import MatchCommand, Open, decide
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game.modes import MOST_GUESSES, attempts
from hotcold_protocol.rules.room.openings import Opening
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.commands import Guess
from hotcold_protocol.wire.events import Hidden
from hotcold_protocol.wire.vocabulary import Settings

MOST_TIMEOUTS = 3
"""A strategy that has run out of time or died this often forfeits its other games unplayed."""

_PLAYER = Player("strategy", "Strategy", bot=True)

Entrant = Strategy | StrategyProcess
Outcome = int | Forfeit | None
"""The guesses that found the secret, a forfeit, or None for running out of attempts."""


class Row(Struct, frozen=True):
    """One strategy's results. A win is a secret that it found in fewer guesses than any other.
    `beats` counts, for each strategy in turn, the secrets on which this one did better."""

    mean: float
    worst: int
    wins: int
    ties: int
    missed: int
    forfeits: int
    first_forfeit: str | None
    beats: tuple[int, ...] = ()
    loaded: bool = True


def choose_secrets(settings: Settings, most: int, seed: int) -> list[int]:
    """Every secret, or a sample where there are too many; shuffled, so none gives away the next."""
    numbers = range(settings.low, settings.high + 1)
    return random.Random(seed).sample(numbers, min(most, settings.size))


def penalty(settings: Settings) -> int:
    """What a miss or a forfeit counts as: more than any find, so that giving up never pays."""
    return (attempts(settings) or MOST_GUESSES) + 1


def play_alone(strategy: Entrant, settings: Settings, secret: int) -> Outcome:
    state = _after(None, Open("ARENA2", Opening(settings, Hidden("arena", secret), (_PLAYER,))))
    guess = strategy.ask if isinstance(strategy, StrategyProcess) else partial(ask, strategy)
    while turn := turn_of(state, _PLAYER.id):
        try:
            state = _after(state, Guess(state.code, turn.round, guess(turn)))
        except Forfeit as forfeit:
            return forfeit
    assert state.round and state.round.ended
    (result,) = state.round.ended.results
    return result.guesses if result.found else None


def _after(state: Match | None, command: MatchCommand) -> Match:
    events = decide(state, _PLAYER, command, 0, random.randrange)
    assert isinstance(events, list), events
    for event in events:
        state = evolve(state, event)
    assert state
    return state


def compete(
    strategies: Sequence[Entrant],
    settings: Settings,
    secrets: Sequence[int],
    on_game: Callable[[], object] = lambda: None,
) -> list[Row]:
    """A row for each strategy, in the order given."""
    played = [_series(strategy, settings, secrets, on_game) for strategy in strategies]
    lost = penalty(settings)
    costs = [[game if isinstance(game, int) else lost for game in games] for games in played]
    rows = []
    for games, own in zip(played, costs, strict=True):
        shared_by = [
            everyone.count(cost)
            for cost, everyone in zip(own, zip(*costs, strict=True), strict=True)
            if cost == min(everyone) < lost
        ]
        forfeits = [
            f"it {game}" if isinstance(game, Unloadable) else f"on secret {secret} it {game}"
            for secret, game in zip(secrets, games, strict=True)
            if isinstance(game, Forfeit)
        ]
        rows.append(
            Row(
                mean=sum(own) / len(own),
                worst=max(own),
                wins=shared_by.count(1),
                ties=len(shared_by) - shared_by.count(1),
                missed=games.count(None),
                forfeits=len(forfeits),
                first_forfeit=forfeits[0] if forfeits else None,
                beats=tuple(sum(map(operator.lt, own, other)) for other in costs),
                loaded=not isinstance(games[0], Unloadable),
            )
        )
    return rows


def _series(
    strategy: Entrant, settings: Settings, secrets: Sequence[int], on_game: Callable[[], object]
) -> list[Outcome]:
    games: list[Outcome] = []
    timeouts, given_up = 0, False
    try:
        for secret in secrets:
            game = games[-1] if given_up else play_alone(strategy, settings, secret)
            timeouts += isinstance(game, OutOfTime | Died)
            given_up = timeouts >= MOST_TIMEOUTS or isinstance(game, Unloadable)
            games.append(game)
            on_game()
    finally:
        if isinstance(strategy, StrategyProcess):
            strategy.close()
    return games
