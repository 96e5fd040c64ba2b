"""Many finished games, for the records and for moving a store."""

import random

from msgspec.structs import replace

from hotcold_protocol.rules.identity.codes import match_code
from hotcold_protocol.rules.room import openings
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.vocabulary import REVISION
from tests.support.games import START, Table, person


def played(number, guesses, now=None, revision=REVISION, **settings):
    """Game `number`, a minute after the one before. `guesses` has for each player how many
    guesses each round took them, with 0 for giving up after one. The secret is 37."""
    players = [person(one) if isinstance(one, str) else one for one in guesses]
    rounds = list(zip(*guesses.values(), strict=True))
    command = c.Create(seats=len(players), rounds=len(rounds), countdown_seconds=0, **settings)
    opening = openings.created(players[0], "token", command, str(number))
    code = match_code(opening.hidden.origin, 0)
    game = Table(replace(opening, revision=revision), code=code, now=now or START + number * 60_000)
    for guest in players[1:]:
        game.join(guest)
    for round, counts in enumerate(rounds, start=1):
        for player, count in zip(players, counts, strict=True):
            if game.state.round_numbered(round).ended:
                break
            for value in [*range(1, count), 37] if count else [1]:
                game.send(player, c.Guess(code, round, value))
            if not count:
                game.send(player, c.Resign(code, round))
    return game


def season(size, seed=1):
    chance = random.Random(seed)
    games = []
    for number in range(size):
        players = chance.sample(["ana", "bob", "cat", "dan"], chance.randint(1, 3))
        rounds = chance.randint(1, 4)
        guesses = {one: [chance.randint(0, 7) for _ in range(rounds)] for one in players}
        mode, public = chance.choice(["classic", "hilo"]), chance.random() < 0.5
        games.append(played(number, guesses, mode=mode, public=public))
    return games


async def all_records(records):
    """Everything that the records answer about a season."""
    answers = []
    for player in ("ana", "bob", "cat", "dan"):
        answers.append(page := await records.profile(player, None, own=True))
        while page.more:
            answers.append(page := await records.profile(player, page.more, own=True))
    for mode in ("classic", "hilo"):
        answers += [await records.leaderboard(mode, period, False) for period in ("all", "today")]
    return answers
