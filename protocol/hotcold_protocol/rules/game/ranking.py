"""Who placed where, in a round and in a match."""

from collections.abc import Container

from hotcold_protocol.rules.game.modes import score
from hotcold_protocol.rules.game.timing import player_time
from hotcold_protocol.rules.state import Hunt, Match, Round
from hotcold_protocol.wire.events import Result, Standing
from hotcold_protocol.wire.vocabulary import Outcome, Settings, Unranked


def closest(hunt: Hunt, secret: int) -> int | None:
    """The nearest guess; the earlier one on a tie."""
    values = (value for value in hunt.values if value is not None)
    return min(values, key=lambda value: abs(value - secret), default=None)


def unranked(state: Match) -> dict[str, Unranked]:
    """The players who cannot win the match, and why."""
    if state.old.no_rooms:
        return {}
    forfeited: dict[str, Unranked] = dict.fromkeys(state.forfeited, "forfeited")
    return forfeited | dict.fromkeys(state.barred, "removed")


def leavers(state: Match) -> set[str]:
    """The players who walked out on a rival. They rank below those who stayed, and cannot win."""
    if state.old.ignores_absence or not state.departures:
        return set()
    gone = [player for player in state.seats if _left_unfinished(state, player)]
    if gone and all(player in gone or state.removed(player) for player in state.seats):
        # The last to go left nobody behind.
        gone.remove(max(gone, key=lambda player: state.departures[player].seq))
    return set(gone)


def _left_unfinished(state: Match, player: str) -> bool:
    """One who has finished the last round has nothing more to play, and may go."""
    left, round = state.departures.get(player), state.round
    if left is None or left.removed or round is None:
        return False
    hunt = round.hunts.get(player) if round.number == state.settings.rounds else None
    return hunt is None or (hunt.given_up is not None and hunt.given_up[0] == left.seq)


def contenders(state: Match) -> list[str]:
    """The players who have neither walked out nor been removed."""
    gone = leavers(state) | state.barred
    return [player for player in state.seats if player not in gone]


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
    """Finders by time, in a duel after fewest guesses; everyone else shares the next place. A
    finder who is to come `last` is placed behind them all."""

    def merit(player: str) -> tuple[int, int, int]:
        clues = round.hunts[player].clues
        guesses = len(clues) if settings.format == "duel" else 0
        return guesses, player_time(round, player), clues[-1].seq

    def found(player: str, rank: int) -> Result:
        clue = round.hunts[player].clues[-1]
        points = score(settings, clue.guesses, clue.attempts_left)
        return Result(player, True, clue.guesses, rank, points)

    all_finders = [player for player, hunt in round.hunts.items() if hunt.status == "found"]
    finders = sorted((player for player in all_finders if player not in last), key=merit)
    placed = [found(player, rank) for rank, player in enumerate(finders, start=1)]
    no_points = None if score(settings, 1) is None else 0
    missed = [
        Result(player, False, len(hunt.clues), len(finders) + 1, no_points, closest(hunt, secret))
        for player, hunt in round.hunts.items()
        if hunt.status != "found"
    ]
    behind = len(placed) + len(missed) + 1
    set_back = [found(player, behind) for player in all_finders if player in last]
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
                found[player] += 1
                won[player] += player in round.ended.winners
                guesses[player] += result.guesses
                time[player] += player_time(round, player)

    last, left = unranked(state), leavers(state)

    def merit(player: str) -> tuple[int, ...]:
        if state.settings.format == "sprint":
            return player in last, player in left, -won[player]
        return player in last, player in left, -found[player], guesses[player], time[player]

    places: dict[tuple[int, ...], int] = {}
    table = []
    for place, player in enumerate(sorted(state.seats, key=merit), start=1):
        rank = places.setdefault(merit(player), place)
        totals = found[player], won[player], guesses[player], time[player]
        table.append(Standing(player, rank, *totals, last.get(player), player in left))
    return tuple(table)
