"""Who placed where, in a round and in a match."""

from hotcold_protocol.rules.modes import score
from hotcold_protocol.rules.state import Hunt, Match, Round
from hotcold_protocol.wire.events import Result, Standing
from hotcold_protocol.wire.vocabulary import Outcome, Settings


def closest(hunt: Hunt, secret: int) -> int | None:
    """The nearest guess; the earlier one on a tie."""
    values = (value for value in hunt.values if value is not None)
    return min(values, key=lambda value: abs(value - secret), default=None)


def results(settings: Settings, round: Round, secret: int) -> tuple[Result, ...]:
    """Finders by fewest guesses, then by who was first; everyone else shares the next place."""
    finders = sorted(
        (len(hunt.clues), hunt.clues[-1].seq, player)
        for player, hunt in round.hunts.items()
        if hunt.status == "found"
    )
    placed = [
        Result(player, True, guesses, rank, score(settings, guesses))
        for rank, (guesses, _, player) in enumerate(finders, start=1)
    ]
    no_points = None if score(settings, 1) is None else 0
    missed = [
        Result(player, False, len(hunt.clues), len(finders) + 1, no_points, closest(hunt, secret))
        for player, hunt in round.hunts.items()
        if hunt.status != "found"
    ]
    return (*placed, *missed)


def reverse_results(round: Round, outcome: Outcome) -> tuple[Result, ...]:
    found = outcome == "found"
    return tuple(Result(player, found, len(round.questions), 1) for player in round.hunts)


def standings(state: Match) -> tuple[Standing, ...]:
    """The table after the rounds that have ended."""
    found, won, guesses, time = (dict.fromkeys(state.seats, 0) for _ in range(4))
    for round in state.rounds:
        if round.ended is None:
            continue
        for result in round.ended.results:
            if result.found and result.player in round.hunts:
                player = result.player
                clues = round.hunts[player].clues
                found[player] += 1
                won[player] += player in round.ended.winners
                guesses[player] += result.guesses
                time[player] += (clues[-1] if clues else round.ended).at - round.starts_at

    def merit(player: str) -> tuple[int, ...]:
        if state.settings.format == "sprint":
            return (-won[player],)
        return -found[player], guesses[player], time[player]

    places: dict[tuple[int, ...], int] = {}
    table = []
    for place, player in enumerate(sorted(state.seats, key=merit), start=1):
        rank = places.setdefault(merit(player), place)
        table.append(
            Standing(player, rank, found[player], won[player], guesses[player], time[player])
        )
    return tuple(table)
