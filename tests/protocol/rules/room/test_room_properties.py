"""A room under any sequence of commands, beside a model that reads only the events."""

import copy
import random
from collections import Counter

import pytest

from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.decide import NOBODY, ComeBack, SeatPlayer, Tick, decide
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.room import openings, rooms
from hotcold_protocol.rules.room.succession import PATIENCE_MS
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import Table, person, table

PEOPLE = ["ana", "bo", "cy", "di", "ed", "flo"]
ROOMS, STEPS = 160, 160


class Model:
    """Who the room owes what. A seat is owed from joining until leaving or removal."""

    def __init__(self):
        self.wins, self.owed, self.played, self.removed = Counter(), set(), set(), set()
        self.seated, self.leaders, self.readmitted = set(), set(), set()
        self.locked = False
        self.seen = Counter()

    def take(self, event, game):
        self.seen[type(event)] += 1
        match event:
            case e.MatchCreated():
                self.seated, self.cut_short, self.hunting, self.host = (
                    set(),
                    None,
                    set(),
                    event.host,
                )
                self.leaders.add(event.host)
            case e.HostChanged():
                self.host = event.host
                self.leaders.add(event.host)
            case e.PlayerJoined():
                known = self.played | self.owed | self.leaders | self.removed
                assert not self.locked or event.level or event.player in known | self.readmitted
                assert event.player not in self.removed - self.leaders
                self.removed.discard(event.player)
                self.owed.add(event.player)
                self.seated.add(event.player)
            case e.PlayerLeft():
                self.owed.discard(event.player)
                self.removed |= {event.player} if event.removed else set()
                if event.removed and event.player in self.hunting:
                    self.cut_short = self.host if self.host in self.seated else self.cut_short
                if event.player not in game.state.seats:
                    self.seated.discard(event.player)
            case e.PlayerReadmitted():
                self.removed.remove(event.player)
                self.readmitted |= {event.player}
                self.owed |= {event.player} if event.held else set()
            case e.RoomLocked():
                self.locked = event.locked
            case e.RoundStarted():
                self.hunting |= self.owed & self.seated
            case e.MatchStopped() if self.host in self.seated:
                if self.owed & self.seated - {self.host}:
                    self.cut_short = self.host
            case e.MatchEnded():
                assert not set(event.winners) & {*self.removed, self.cut_short}
                self.wins.update(event.winners if len(event.standings) > 1 else ())
                self.played |= self.seated


class Room:
    def __init__(self, chance):
        self.chance, self.model, self.told, self.matches = chance, Model(), 0, 1
        if chance.random() < 0.15:
            self.game = Table(openings.quick("pair", None))
            for player in ("ana", "bo"):
                self.game.send(player, SeatPlayer())
        else:
            flags = ("invite_only", "late_join", "manual_start")
            self.game = table(
                "ana",
                seats=chance.randint(2, 4),
                rounds=chance.randint(1, 2),
                format=chance.choice(["duel", "sprint"]),
                seat=chance.random() < 0.6,
                **{flag: chance.random() < 0.3 for flag in flags},
            )
        self.invitation = openings.invitation_for(self.game.state, "token of ana")

    def step(self):
        chance, game = self.chance, self.game
        game.now += chance.choices([50, 4_000, PATIENCE_MS, DAY_MS], [150, 30, 20, 1])[0]
        try:
            if game.state.ended:
                self.rematch(chance.choice(PEOPLE))
            else:
                game.send(*self.order())
        except Refusal:
            game.wait(0)
        self.observe()

    def rematch(self, asker):
        self.observe()
        following = self.game.rematch(asker)
        assert asker in self.model.played | self.model.leaders | self.model.readmitted
        verification = verify(self.game.seen_by(None), whole=True)
        assert verification.ok, verification.message
        self.game, self.told, self.matches = following, 0, self.matches + 1

    def order(self):
        chance, state = self.chance, self.game.state
        code, anybody, other = state.code, chance.choice(PEOPLE), chance.choice(PEOPLE)
        host = state.host if state.host and chance.random() < 0.85 else anybody
        number = len(state.rounds)
        orders = [
            (20, anybody, c.Guess(code, number, chance.choice([37, 37, 50]))),
            (10, anybody, c.Join(code, invitation=chance.choice([None, self.invitation]))),
            (10 * (anybody in rooms.members(state) or anybody == state.host), anybody, ComeBack()),
            (5, host, c.Start(code, number + 1)),
            (3, anybody, c.TakeOver(code)),
            (2, anybody, c.Leave(code)),
            (2, NOBODY, Tick()),
            (2, host, c.Lock(code, chance.random() < 0.7)),
            (2, host, c.Remove(code, other)),
            (3, host, c.Readmit(code, min(state.barred, default=other))),
            (1, host, c.FreeSeat(code, chance.choice([None, other]))),
            (1, host, c.SetRoom(code, chance.randint(2, 6), chance.random() < 0.5)),
            (1, host, c.Rename(code, "Pupil", other)),
            (0.3, host, c.AddBot(code)),
            (1, host, c.EndRound(code, number)),
            (1, host, c.EndMatch(code)),
        ]
        return chance.choices(orders, [weight for weight, *_ in orders])[0][1:]

    def observe(self):
        for event in self.game.events[self.told :]:
            self.model.take(event, self.game)
        self.told = len(self.game.events)

    def check(self):
        state, model = self.game.state, self.model
        roster = rooms.members(state)
        people = set(PEOPLE)
        assert {p: roster[p].wins for p in model.played & people} == {
            p: model.wins[p] for p in model.played & people
        }
        assert all(roster[player].held for player in model.owed)
        assert sum(member.held for member in roster.values()) <= state.settings.seats
        assert state.locked == model.locked
        for player in PEOPLE:
            place = rooms.own_place(state, player, self.invitation, roster)
            join = c.Join(state.code, invitation=self.invitation)
            decision = decide(state, person(player), join, state.at, self.game.draw)
            assert place.can_sit == (isinstance(decision, list) and bool(decision))
            assert place.why_not == (decision.message if isinstance(decision, Refusal) else None)
            if player in model.owed and not (state.round or state.ended):
                assert place.can_sit or place.seat == "taken"


def plays_again(game, player):
    """With nobody else left, and no more than patience, this member gets into an open round."""
    game.wait(DAY_MS)
    game = game.rematch(player)
    for _ in range(4):
        game.wait(PATIENCE_MS)
        game.refusal(player, c.TakeOver)
        game.refusal(player, c.Start)
        if game.state.round and player in game.state.round.hunts:
            return True
    return False


@pytest.mark.parametrize("batch", range(4))
def test_no_member_loses_a_seat_or_a_win_and_no_outsider_passes_the_lock(batch):
    seen, matches, tried = Counter(), 0, 0
    for seed in range(batch, ROOMS, 4):
        room = Room(random.Random(seed))
        for step in range(STEPS):
            room.step()
            room.check()
            if step % 40 == 39:
                for player in sorted(room.model.owed & set(PEOPLE)):
                    assert plays_again(copy.deepcopy(room.game), player), (seed, step, player)
                    tried += 1
        seen += room.model.seen
        matches += room.matches
    assert matches > 100 and tried > 50
    assert min(seen[kind] for kind in (e.PlayerReadmitted, e.MatchStopped, e.HostArrived)) > 5
