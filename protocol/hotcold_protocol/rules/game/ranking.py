"""Who placed where, in a round and in a match."""

from collections.abc import Container

from hotcold_protocol.rules.game.modes import score
from hotcold_protocol.rules.state import Hunt, Match, Round
from hotcold_protocol.wire.events import Result, Standing
from hotcold_protocol.wire.vocabulary import Outcome, Settings, Unranked


def closest(hunt: Hunt, secret: int) -> int | None:
    """The nearest guess; the earlier one on a tie."""
    values = (value for value in hunt.values if value is not None)
    return min(values, key=lambda value: abs(value - secret), default=None)


def unranked(state: Match) -> dict[str, Unranked]:
    """The players who cannot win the match, and why."""
    if state.created.revision == 1:
        return {}
    forfeited: dict[str, Unranked] = dict.fromkeys(state.forfeited, "forfeited")
    return forfeited | dict.fromkeys(state.barred, "removed")


def unranked_in(state: Match, round: Round) -> set[str]:
    """The players who cannot win this round. A host's forfeit leaves later rounds open to them."""
    return {
        player
        for player, why in unranked(state).items()
        if why == "removed" or state.forfeited[player] == round.number
    }


def results(
    settings: Settings, round: Round, secret: int, last: Container[str] = ()
) -> tuple[Result, ...]:
    """Finders by fewest guesses, then by who was first; everyone else shares the next place. A
    finder who is to come `last` is placed behind them all."""
    finders = sorted(
        (len(hunt.clues), hunt.clues[-1].seq, player)
        for player, hunt in round.hunts.items()
        if hunt.status == "found" and player not in last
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
    behind = len(placed) + len(missed) + 1
    set_back = [
        Result(player, True, len(hunt.clues), behind, score(settings, len(hunt.clues)))
        for player, hunt in round.hunts.items()
        if hunt.status == "found" and player in last
    ]
    return (*placed, *missed, *set_back)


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

    last = unranked(state)

    def merit(player: str) -> tuple[int, ...]:
        if state.settings.format == "sprint":
            return player in last, -won[player]
        return player in last, -found[player], guesses[player], time[player]

    places: dict[tuple[int, ...], int] = {}
    table = []
    for place, player in enumerate(sorted(state.seats, key=merit), start=1):
        rank = places.setdefault(merit(player), place)
        totals = found[player], won[player], guesses[player], time[player]
        table.append(Standing(player, rank, *totals, last.get(player)))
    return tuple(table)
