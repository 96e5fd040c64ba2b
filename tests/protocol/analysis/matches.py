"""One played match of every kind that the rules can make."""

import random
from contextlib import suppress

from hotcold_protocol.rules.decide import (
    NOBODY,
    GrantView,
    NoteAway,
    NoteBack,
    OfferRematch,
    SeatPlayer,
)
from hotcold_protocol.rules.game.clock import DAY_MS, quick_lobby_ms
from hotcold_protocol.rules.room import openings, sharing
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.modes import MODES, guessing_modes
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import CODE, START, Table, person, table


def race(mode, **settings):
    game = table("ana", "bo", "cy", mode=mode, rounds=2, secrets=[37, 12], **settings)
    for secret in (37, 12):
        game.wait(3000)
        game.guess("bo", 50, 20)
        game.wait(700)
        game.guess("cy", 1)
        game.send("cy", c.Resign(CODE, game.state.round.number))
        game.guess("ana", 30, secret)
        if settings.get("format") != "sprint":
            game.wait(900)
            game.guess("bo", secret)
    return game


def reverse(*answers):
    game = table("ana", mode="reverse", high=10)
    for direction in answers:
        game.wait(400)
        game.send("ana", c.Answer(CODE, 1, game.state.round.questions[-1].value, direction))
    return game


def out_of_attempts():
    game = table("ana", mode="hilo", low=-5, high=4, challenge=True, secret=-2)
    game.guess("ana", 0, -100, 3, -5)
    return game


def deadline():
    game = table("ana", "bo", countdown_seconds=1.5, round_seconds=10)
    game.wait(1500)
    game.guess("ana", 50)
    game.wait(10_040)
    return game


def abandoned():
    game = table("ana", "bo", round_seconds=0, rounds=3)
    game.guess("bo", 50)
    game.wait(DAY_MS)
    return game


def classroom():
    game = table(
        "host", "ana", "bo", "cy", seat=False, seats=6, rounds=2, round_seconds=0,
        late_join=True, manual_start=True, made_up_names=True,
    )  # fmt: skip
    game.send("host", c.Lock(CODE))
    game.send("host", c.AddBot(CODE, "easy", "key"))
    game.send("host", c.Lock(CODE, False))
    game.send("host", c.Rename(CODE, "Anna", "ana"))
    game.send("host", c.Start(CODE, 1))
    game.guess("ana", 50, 37)
    game.join("di")
    game.send("host", c.Remove(CODE, "cy"))
    game.send("host", c.EndRound(CODE, 1))
    game.wait(60_000)
    game.send("bo", c.TakeOver(CODE))
    game.wait(60_000)
    game.send("bo", c.Start(CODE, 2))
    game.send("host", c.TakeOver(CODE))
    game.guess("di", 37)
    game.send("host", c.Leave(CODE))
    for player in ("ana", "bo", "di"):
        game.send(player, c.Leave(CODE))
    return game


def cut_short():
    game = table("ana", "bo", "cy", rounds=3)
    game.do("ana", c.SetRoom, 5, True)
    game.guess("bo", 37)
    game.do("ana", c.Remove, "bo")
    game.do("ana", c.Readmit, "bo")
    game.guess("ana", 50, 37)
    game.do("ana", c.FreeSeat)
    game.do("ana", c.EndMatch)
    return game


def moved():
    game = table("ana", seats=2)
    game.do("ana", c.EndMatch, "TABC234")
    return game


def rush():
    game = table(
        "ana", "bo", format="sprint", first_to=2, countdown_seconds=2, secrets=[37, 12, 80]
    )
    game.send("bo", GrantView(sharing.new_key("bo", "token", "salt")))
    game.do("ana", c.SetRoom, reactions=False)
    for winner, loser, secret in (("ana", "bo", 37), ("bo", "ana", 12), ("ana", "bo", 80)):
        game.wait(2000)
        game.do("ana", c.WithdrawView, "bo")
        game.wait(1500)
        game.guess(loser, 50)
        game.wait(1500)
        game.guess(winner, 60, secret)
    return game


def rematched():
    game = race("classic")
    game.send(NOBODY, OfferRematch("DEF567"))
    return game


def rematch():
    game = Table(openings.rematch(race("casual").state, "bo"), [5])
    for player in ("bo", "ana", "cy"):
        game.send(player, SeatPlayer())
    game.guess("ana", 5)
    game.wait(120_000)
    game.wait(120_000)
    return game


def quick():
    game = Table(openings.quick("pair", "steady"))
    game.send("ana", SeatPlayer())
    for _ in range(3):
        game.wait(3000)
        game.guess("ana", 40, 37)
        game.wait(60_000)
    return game


def unpaired():
    game = Table(openings.quick("pair", None))
    game.send("ana", SeatPlayer())
    game.wait(quick_lobby_ms(game.state))
    return game


def sealed_daily():
    game = Table(openings.daily(person("ana"), "token", START // DAY_MS, 64))
    game.guess("ana", 50, 70, 64)
    return game


def daily():
    game = sealed_daily()
    game.wait(DAY_MS)
    return game


def ghost_offer():
    source = race("classic")
    return Table(openings.ghost_offer(source.state, "bo", c.OfferGhost(CODE), source.now))


def ghost_race():
    game = Table(openings.ghost_race(ghost_offer().state, person("di"), "token"))
    game.wait(3000)
    game.now += 3000
    game.guess("di", 60, 37)
    while not game.state.ended:
        game.wait(300)
    return game


def claimed():
    """A race that its lobby set, with a photo finish, won against a rival who went away."""
    game = table("ana", "bo", hold_start=True, round_trips={"ana": 20, "bo": 250})
    game.do("ana", c.SetRace, "sprint", 2)
    game.do("ana", c.Start)
    game.now += 1000
    game.guess("bo", 50)
    game.now += 1000
    game.guess("ana", 37)
    game.now += 300
    game.guess("bo", 37)
    for noted in (NoteAway, NoteBack, NoteAway):
        game.send(NOBODY, noted("bo"))
    game.do("ana", c.ClaimWin)
    return game


FINISHED = {
    **{mode: lambda mode=mode: race(mode) for mode in guessing_modes()},
    "sprint": lambda: race("both", format="sprint", assist=True, countdown_seconds=3),
    "reverse": lambda: reverse("too_low", "too_high", "correct"),
    "reverse with no answer": lambda: reverse("too_high", "too_high", "too_high"),
    **{
        play.__name__: play
        for play in (
            out_of_attempts, deadline, abandoned, classroom, rematched, rematch, quick, unpaired,
            sealed_daily, daily, ghost_offer, ghost_race, cut_short, moved, rush, claimed,
        )
    },
}  # fmt: skip


def random_match(seed):
    """Random settings and random commands. Yields the game after each one that changed it."""
    chance = random.Random(seed)
    people = ["ana", "bo", "cy", "di"]
    mode = chance.choice(list(MODES))
    free = not MODES[mode].rules.fixed_range
    game = table(
        "ana",
        secrets=[chance.randint(1, 6) for _ in range(3)],
        mode=mode,
        high=6 if free else None,
        challenge=free and mode != "reverse" and chance.random() < 0.5,
        seats=1 if mode == "reverse" else chance.randint(1, 4),
        rounds=chance.randint(1, 3),
        format=chance.choice(["duel", "sprint"]),
        spectators_see=chance.choice(["progress", "heat", "everything"]),
        countdown_seconds=chance.choice([0, 1]),
        round_seconds=chance.choice([0, 90]),
        **{flag: chance.random() < 0.5 for flag in ("seat", "late_join", "manual_start")},
    )
    for _ in range(150):
        round = game.state.round
        number, other = round.number if round else 0, chance.choice(people)
        asked = round.questions[-1].value if round and round.questions else 0
        weighted = [
            (c.Guess(CODE, number, chance.randint(0, 8)), 30),
            (c.Answer(CODE, number, asked, chance.choice(["too_low", "too_high", "correct"])), 8),
            (c.Join(CODE), 10),
            (c.Start(CODE, number + 1), 5),
            (c.TakeOver(CODE), 5),
            (c.Rename(CODE, chance.choice("XY"), other), 3),
            (c.Lock(CODE, chance.random() < 0.5), 2),
            (c.Leave(CODE), 2),
            (c.Resign(CODE, number), 1),
            (c.AddBot(CODE), 1),
            (c.Remove(CODE, other), 1),
            (c.EndRound(CODE, number), 1),
            (c.Readmit(CODE, other), 2),
            (c.SetRoom(CODE, chance.randint(2, 4), chance.random() < 0.5), 1),
            (c.FreeSeat(CODE), 0.5),
            (c.EndMatch(CODE), 0.5),
        ]
        [command] = chance.choices(*zip(*weighted, strict=True))
        game.now += chance.choices([0, 700, 61_000, DAY_MS], [150, 120, 20, 1])[0]
        with suppress(Refusal):
            if isinstance(events := game.send(chance.choice(people), command), list) and events:
                yield game
