"""Whole matches of seeded random commands, sensible and not, from anybody."""

import random
from functools import cache

from hotcold_protocol.rules.decide import (
    NOBODY,
    GrantView,
    NoteAway,
    NoteBack,
    OfferRematch,
    SeatPlayer,
    Tick,
)
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.room import openings, sharing
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import CODE, START, Table, person, table

PEOPLE = ["ana", "bo", "cy", "di", "ed"]
LEVELS = ["progress", "heat", "everything"]
ROUND_TRIPS = {"ana": 20, "bo": 250, "cy": 900, "di": 400}
MATCHES = 300


class Fuzzed(Table):
    """A table that keeps what it takes to play it again: `accepted` holds (time, sender,
    command, state after) for each command that added events."""

    def __init__(self, opening, secrets):
        self.opening, self.secrets, self.accepted = opening, secrets, []
        super().__init__(opening, secrets, round_trips=ROUND_TRIPS)

    def send(self, sender, command):
        decision = super().send(sender, command)
        if isinstance(decision, list) and decision:
            self.accepted.append((self.now, sender, command, self.state))
        elif decision:
            assert 1 <= decision.seq <= len(self.events)
        return decision


@cache
def fuzzed_matches():
    return [fuzz(seed) for seed in range(MATCHES)]


def fuzz(seed):
    chance = random.Random(seed)
    opening = _opening(chance)
    low, high = opening.settings.low, opening.settings.high
    game = Fuzzed(opening, [chance.randint(low, high) for _ in range(4)])
    for _ in range(chance.randint(10, 150)):
        game.now += chance.choices([0, 40, 900, -300, 61_000, DAY_MS], [90, 200, 90, 20, 25, 1])[0]
        try:
            game.send(*_order(chance, game))
        except Refusal as refusal:
            assert refusal.message.endswith(".")
    return game


def _opening(chance):
    kinds = {"created": 15, "quick": 1, "daily": 1, "ghost": 1, "rematch": 3, "hosted sprint": 3}
    [kind] = chance.choices(list(kinds), list(kinds.values()))
    if kind == "hosted sprint":
        shown = {level: chance.choice(LEVELS) for level in ("rivals_see", "spectators_see")}
        asked = c.Create(seats=2, rounds=4, format="sprint", seat=False, **shown)
        return openings.created(person("ed"), "token", asked, "key")
    if kind == "rematch":
        last = table("ana", "bo", "cy", seats=4, rounds=2, seat=chance.random() < 0.5)
        last.do("ana", c.Remove, "cy")
        last.do("ana", c.EndMatch)
        return openings.rematch(last.state, "bo")
    if kind == "quick":
        return openings.quick("pair", chance.choice([None, "easy"]))
    if kind == "daily":
        return openings.daily(person("ana"), "token", START // DAY_MS, chance.randint(1, 100))
    if kind == "ghost":
        source = table("zed")
        for value in [*chance.sample(range(40, 100), 3), 37]:
            source.wait(chance.randint(0, 5000))
            source.guess("zed", value)
        offer = Table(openings.ghost_offer(source.state, "zed", c.OfferGhost(CODE), source.now))
        return openings.ghost_race(offer.state, person("ana"), "token")
    while True:
        try:
            return openings.created(person("ana"), "token", _create(chance), "key")
        except Refusal:
            continue


def _create(chance):
    mode = chance.choice(["casual", "classic", "expert", "hilo", "warmcold", "both", "reverse"])
    asked = {}
    if mode in ("hilo", "warmcold", "both", "reverse"):
        low = chance.choice([1, 0, -40, 10**12 - 200])
        asked = {"low": low, "high": low + chance.choice([1, 9, 60, 149])}
    if mode in ("hilo", "warmcold", "both"):
        asked["challenge"] = chance.random() < 0.3
    switches = ("assist", "invite_only", "made_up_names", "late_join", "manual_start", "hold_start")
    rounds, sprint = chance.randint(1, 4), chance.random() < 0.45
    if sprint and chance.random() < 0.5:
        asked["first_to"] = chance.randint(1, rounds)
    return c.Create(
        mode=mode,
        seats=1 if mode == "reverse" else chance.choice([1, 2, 2, 3, 4, 5]),
        rounds=rounds,
        format="sprint" if sprint else "duel",
        rivals_see=chance.choice(LEVELS),
        spectators_see=chance.choice([None, *LEVELS]),
        countdown_seconds=chance.choice([0, 0.5]),
        round_seconds=chance.choice([0, 0, 30, 120, 120, 600]),
        seat=chance.random() < 0.6,
        **{switch: chance.random() < 0.3 for switch in switches},
        **asked,
    )


def _order(chance, game):
    state = game.state
    settings, round = state.settings, state.round
    seats = list(state.seats) or PEOPLE
    number = round.number if round and chance.random() < 0.95 else chance.randint(0, 5)
    player = chance.choice(seats if chance.random() < 0.9 else PEOPLE)
    host = state.host if state.host and chance.random() < 0.8 else player
    value = chance.randint(settings.low - 2, settings.high + 2)
    if round and round.questions:
        direction = chance.choice(["too_low", "too_high"] * 4 + ["correct"])
        move = c.Answer(CODE, number, round.questions[-1].value, direction)
    else:
        secret = round.started.secret if round and round.started else value
        move = c.Guess(CODE, number, secret if chance.random() < 0.12 else value)
    sharer = chance.choice([host, player])
    weighted = [
        (60, player, move),
        (8 if round else 40, chance.choice(PEOPLE), chance.choice([c.Join(CODE), SeatPlayer()])),
        (6, host, c.Start(CODE, len(state.rounds) + chance.choice([0, 1, 1]))),
        (5, NOBODY, Tick()),
        (5, chance.choice(PEOPLE), c.TakeOver(CODE)),
        (2, player, c.Resign(CODE, number)),
        (1, chance.choice(PEOPLE), c.Leave(CODE)),
        (1, host, c.AddBot(CODE)),
        (1, host, c.Lock(CODE, chance.random() < 0.5)),
        (1.5, host, c.Remove(CODE, player)),
        (3 if state.barred else 0, host, c.Readmit(CODE, min(state.barred, default=player))),
        (0.5, host, c.FreeSeat(CODE, chance.choice([None, player]))),
        (1, host, c.SetRoom(CODE, chance.randint(1, 6), chance.random() < 0.5)),
        (0.3, host, c.SetRoom(CODE, reactions=chance.random() < 0.5)),
        (3, sharer, GrantView(sharing.new_key(sharer, sharer, f"salt {state.seq}"))),
        (0.5, host, c.WithdrawView(CODE, sharer)),
        (0.3, host, c.EndMatch(CODE)),
        (1, host, c.Rename(CODE, f"Name {chance.randrange(3)}", player)),
        (1, host, c.EndRound(CODE, number)),
        (3, NOBODY, NoteAway(player)),
        (1, NOBODY, NoteBack(player)),
        (30 if state.away else 0, player, c.ClaimWin(CODE)),
        (0.2 if round else 4, host, c.SetRace(CODE, spectators_see=chance.choice(LEVELS))),
        (0.2 if round else 2, host, c.SetRace(CODE, chance.choice(["duel", "sprint"]), None, 4)),
        (0.2 if round else 2, host, c.SetRace(CODE, None, chance.randint(1, 2), 3)),
        (1, NOBODY, OfferRematch("NEXT22")),
    ]
    _, sender, order = chance.choices(weighted, [weight for weight, *_ in weighted])[0]
    # Nobody has a ghost's token.
    return ("ana" if str(sender).startswith("ghost-") else sender), order
