"""Seeded matches in which one known thing favours Ana, and what the explanation makes of them.

`python -m tests.protocol.analysis.review.simulated` prints the table in docs/review.md.
"""

import random
import re
from contextlib import suppress
from statistics import fmean
from typing import NamedTuple

from hotcold_clients.bots.levels import next_guess
from hotcold_protocol.analysis.review.review import review_of
from hotcold_protocol.analysis.review.summary import summary
from hotcold_protocol.client.game import turn_of
from hotcold_protocol.rules.decide import NOBODY, NoteAway
from hotcold_protocol.rules.game.clock import next_deadline
from hotcold_protocol.rules.game.timing import player_time
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import table


class Habits(NamedTuple):
    think_ms: int = 2_000
    level: str = "perfect"
    round_trip_ms: int = 20
    jitter: float = 0.25
    gone_from_round: int = 99
    copies: str | None = None
    """The player whose choices this one makes too."""


FORMATS = {
    "Rush": {"format": "sprint", "first_to": 5},
    "duel": {"rounds": 3, "round_seconds": 60},
}
OTHERS = {
    "pace": Habits(think_ms=2_700),
    "accuracy": Habits(level="steady"),
    "luck": Habits(),
    "absence": Habits(gone_from_round=2),
}
WORDS = {
    "pace": "quicker|on time",
    "accuracy": "better choices",
    "luck": "luckier",
    "absence": "no guess|no connection",
}


def play(seed, habits, secrets=None, **settings):
    chance = random.Random(seed)
    secrets = secrets or [chance.randint(1, 100) for _ in range(25)]
    trips = {player: one.round_trip_ms for player, one in habits.items()}
    game = table(*habits, secrets=secrets, round_trips=trips, countdown_seconds=2, **settings)
    arrivals = {}
    while not game.state.ended:
        turns = {}
        for player, one in habits.items():
            turn = turn_of(game.state, player)
            if turn and turn.round < one.gone_from_round:
                turns[player, turn.round, len(turn.clues)] = turn
        for move in turns.keys() - arrivals.keys():
            one, dice = habits[move[0]], random.Random(f"{seed} {move}")
            think = one.think_ms * dice.lognormvariate(0, one.jitter)
            arrivals[move] = game.now + round(think) + one.round_trip_ms
        move, due = min(turns, key=arrivals.get, default=None), next_deadline(game.state)
        if move is None or due <= arrivals[move]:
            game.wait(due - game.now)
            _note_absences(game, habits, seed)
        else:
            game.now = arrivals[move]
            with suppress(Refusal):
                game.guess(move[0], _choice(habits[move[0]], turns[move], seed, move[0]))
    return game


def _choice(habits, turn, seed, player):
    return next_guess(habits.level, turn, f"{seed} {habits.copies or player}")


def _note_absences(game, habits, seed):
    """In every other match the absent player's socket is closed. In the rest they just sit."""
    for player, one in habits.items():
        gone = game.state.round_numbered(one.gone_from_round)
        if seed % 2 and gone and game.now >= gone.starts_at + 15_000 and not game.state.ended:
            game.send(NOBODY, NoteAway(player))


def _lucky_secrets(seed, players):
    """For each round, a secret that Ana's choices happen to reach sooner than anybody's."""
    chance = random.Random(seed)

    def needs(player, round, secret):
        game = table(player, secret=secret)
        while turn := turn_of(game.state, player):
            turn = type(turn)(turn.settings, round, turn.clues, turn.possible, turn.attempts_left)
            game.guess(player, _choice(Habits(), turn, seed, player))
        return len(game.state.round.hunts[player].clues)

    def lucky(round):
        for secret in chance.sample(range(1, 101), 100):
            own = needs("ana", round, secret)
            if all(own < needs(other, round, secret) for other in players[1:]):
                break
        return secret

    return [lucky(round) for round in range(1, 8)]


def match_with(cause, format, seed, players=("ana", "bo")):
    # Pace counts in a duel only between equal counts of guesses.
    other = OTHERS[cause]._replace(copies="ana" if (cause, format) == ("pace", "duel") else None)
    habits = dict.fromkeys(players, other) | {"ana": Habits()}
    secrets = _lucky_secrets(seed, players) if cause == "luck" else None
    return play(seed, habits, secrets, **FORMATS[format])


def claims(game):
    """Each thing that the explanation names, with whom it favours and against whom."""
    made = summary(game.seen_by())
    winner, second, *_ = (row.player for row in made.players)
    named = re.findall(r"\{(\w+)\}", made.sentence)
    rival = next(player for player in [*named, second] if player != winner)
    main, _, despite = made.sentence.partition(", though")
    despite, _, after = despite.partition(". {")
    return [
        (cause, *pair)
        for text, pair in ((main + after, (winner, rival)), (despite, (rival, winner)))
        for cause, words in WORDS.items()
        if re.search(words, text)
    ]


def holds(game, cause, better, worse):
    """Whether the log bears a claim out, by measures plainer than the explanation's own."""
    rounds = game.state.rounds
    if cause == "absence":
        return any(not round.hunts[worse].clues or worse in game.state.away for round in rounds)
    if cause == "pace" and game.state.settings.format == "duel":
        times = {row.player: row.time_ms for row in game.state.ended.standings}
        return times[better] <= times[worse]
    reviews = [review_of(game.state, round.number, len(rounds)) for round in rounds]

    def merit(player):
        rows = [(row, r) for r in reviews for row in r.players if row.player == player]
        guesses = [guess for row, _ in rows for guess in row.guesses]
        if cause == "accuracy":
            return fmean(guess.accuracy for guess in guesses)
        if cause == "pace":
            return len(guesses) / sum(player_time(round, player) for round in rounds)
        saved = sum(r.par - len(row.guesses) - row.short for row, r in rows if row.guesses)
        return (saved + sum(guess.lost for guess in guesses)) / len(guesses)

    return merit(better) > merit(worse)


def tally(cause, format, seeds, players=("ana", "bo")):
    """How many explanations name Ana's edge, and the claims that a log contradicts."""
    named, false = 0, []
    for seed in seeds:
        game = match_with(cause, format, seed, players)
        made = claims(game)
        named += any(claim[:2] == (cause, "ana") for claim in made)
        false += [(seed, claim) for claim in made if not holds(game, *claim)]
    return named, false


if __name__ == "__main__":
    for format in FORMATS:
        for cause in OTHERS:
            named, false = tally(cause, format, range(100))
            print(f"{format}, {cause}: named in {named} of 100; contradicted: {false}")
