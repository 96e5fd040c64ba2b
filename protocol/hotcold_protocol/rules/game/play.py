"""What a player does in a round: guess, answer, resign."""

from hotcold_protocol.rules.draft import Draft, Repeat
from hotcold_protocol.rules.game import rounds, timing
from hotcold_protocol.rules.game.clues import fit_direction, hint, still_possible
from hotcold_protocol.rules.game.modes import MOST_GUESSES, counts, miss_cost
from hotcold_protocol.rules.game.ranges import at_most, without
from hotcold_protocol.rules.state import Hunt, Match, Player, Round
from hotcold_protocol.wire.commands import Answer, Guess, Resign
from hotcold_protocol.wire.events import Clue, PlayerAnswered, PlayerBack, PlayerResigned
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import Ranges, Status

MOST_EVENTS = 150_000
MOST_RANGES = 16
"""The most ranges in a clue's `possible`. With assist and no direction, each near miss can add
one, so without a limit a log would grow with the square of the guesses."""

_FINISHED = {
    "found": "You have already found the number in this round.",
    "out": "You have no attempts left in this round.",
    "resigned": "You have given up this round.",
}


def guess(draft: Draft, sender: Player, command: Guess) -> Repeat | None:
    state, player, value = draft.state, sender.id, command.value
    settings = state.settings
    if settings.rules.reverse:
        raise Refusal("bad_message", "In reverse the computer guesses: send an answer instead.")
    round = state.round_numbered(command.round)
    hunt = round.hunts.get(player) if round else None
    if hunt and (earlier := hunt.clue_for(value)):
        return Repeat(earlier.seq)
    round, hunt = _in_play(state, player, command.round, round, hunt)
    if not counts(settings, value):
        span = f"{settings.low:,} to {settings.high:,}"
        raise Refusal("out_of_range", f"{value:,} is outside the range {span}. It cost nothing.")
    if state.seq >= MOST_EVENTS:
        raise Refusal("limit_reached", f"This match has reached {MOST_EVENTS:,} events.")
    if player in state.away:
        draft.add(PlayerBack(*draft.stamp(), player))
    round_trip = credit = 0
    if sender.round_trip_ms:
        round_trip = timing.counted_round_trip(state, state.seats[player], sender.round_trip_ms)
        credit = timing.credit(round, hunt, round_trip, draft.now)
    count_guess(draft, round, player, value, round_trip, credit)
    return None


def count_guess(
    draft: Draft, round: Round, player: str, value: int, round_trip_ms: int, credit_ms: int
) -> None:
    """Judges a guess that is allowed."""
    settings, hunt = draft.state.settings, round.hunts[player]
    assert round.started and round.started.secret is not None
    previous = hunt.values[-1] if hunt.values else None
    told = hint(settings, round.started.secret, value, previous)
    guesses, attempts_left = len(hunt.clues) + 1, hunt.attempts_left
    status: Status = "found"
    if told.direction != "correct":
        if attempts_left is not None:
            attempts_left = max(attempts_left - miss_cost(settings, told.temperature), 0)
        status = "out" if attempts_left == 0 or guesses == MOST_GUESSES else "playing"
    possible = still_possible(settings, hunt.possible, value, previous, told)
    if settings.assist and not told.direction and not draft.state.old.unbounded_ranges:
        possible = _bounded(possible, hunt)
    draft.add(
        Clue(
            *draft.stamp(),
            round.number,
            player,
            guesses,
            status,
            attempts_left,
            value,
            told.direction,
            told.temperature,
            told.trend,
            possible,
            round_trip_ms,
            credit_ms,
        )
    )
    if status != "playing" or round.photo_finish:
        rounds.end_round_if_done(draft)


def _bounded(possible: Ranges, hunt: Hunt) -> Ranges:
    if len(hunt.possible) == MOST_RANGES:
        # At the limit, the last range also spans numbers that were tried. Take those out again,
        # since this clue may have left room to list the rest exactly.
        possible = without(possible, (value for value in hunt.values if value is not None))
    return at_most(possible, MOST_RANGES)


def answer(draft: Draft, player: str, command: Answer) -> Repeat | None:
    state = draft.state
    if not state.settings.rules.reverse:
        raise Refusal("bad_message", "Only reverse mode takes answers: send a guess instead.")
    round = state.round_numbered(command.round)
    hunt = round.hunts.get(player) if round else None
    for earlier in round.answers if round and hunt else ():
        if (earlier.value, earlier.direction) == (command.value, command.direction):
            return Repeat(earlier.seq)
    round, _ = _in_play(state, player, command.round, round, hunt)
    question = round.questions[-1]
    if command.value != question.value:
        raise Refusal(
            "out_of_range", f"The computer's guess is {question.value:,}, not {command.value:,}."
        )
    draft.add(PlayerAnswered(*draft.stamp(), round.number, command.value, command.direction))
    possible = fit_direction(question.possible, command.value, command.direction)
    if command.direction == "correct":
        rounds.end_round(draft, "found")
    elif not possible:
        rounds.end_round(draft, "no_number_fits")
    else:
        rounds.ask(draft, round.number, question.guesses + 1, possible)
    return None


def resign(draft: Draft, player: str, command: Resign) -> Repeat | None:
    round = draft.state.round_numbered(command.round)
    hunt = round.hunts.get(player) if round else None
    if hunt and hunt.resigned_seq:
        return Repeat(hunt.resigned_seq)
    _in_play(draft.state, player, command.round, round, hunt)
    give_up(draft, command.round, player)
    return None


def give_up(draft: Draft, number: int, player: str) -> None:
    draft.add(PlayerResigned(*draft.stamp(), number, player))
    rounds.end_round_if_done(draft)


def require_seat(state: Match, player: str) -> None:
    if not state.seated(player):
        raise Refusal("not_a_player", "You have no seat in this match.")


def require_unended(state: Match) -> None:
    if state.ended:
        raise Refusal("round_not_open", "This match is over.")


def require_open(number: int, round: Round | None) -> Round:
    if round is None or not round.open:
        when = "is over" if round and round.ended else "has not started"
        raise Refusal("round_not_open", f"Round {number} {when}.")
    return round


def require_hunting(state: Match, player: str) -> Round:
    """The open round, if this player can still guess in it."""
    round = state.round
    hunt = round.hunts.get(player) if round else None
    return _in_play(state, player, len(state.rounds), round, hunt)[0]


def _in_play(
    state: Match, player: str, number: int, round: Round | None, hunt: Hunt | None
) -> tuple[Round, Hunt]:
    require_seat(state, player)
    round = require_open(number, round)
    if hunt is None:
        raise Refusal("round_not_open", "You joined during this round, and play from the next.")
    if hunt.status != "playing":
        raise Refusal("already_finished", _FINISHED[hunt.status])
    return round, hunt
