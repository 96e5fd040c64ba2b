"""Whole tournaments of every size, with withdrawals, returns, misses and rulings at any point."""

import random
from collections import Counter
from contextlib import suppress
from itertools import combinations
from math import ceil, log2

import msgspec
import pytest

from hotcold_protocol.analysis.tournaments.verify import check_log
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.systems import SYSTEMS
from hotcold_protocol.rules.tournaments.view import Overview, view
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_protocol.wire.tournaments import events as e
from tests.support.tournaments import Cup

SIZES = [
    (name, size)
    for name, system in SYSTEMS.items()
    for size in (*range(2, 10), 13, 16, 17, 33)
    if system.fewest <= size <= system.most and name != "own_pace"
]
LADDER_STEPS = 60


def played(system, size, seed, trouble, revision=2):
    """`trouble` is the chance, at each step, of something other than a table's ordinary end."""
    chance = random.Random(f"{system} {size} {seed}")
    players = [f"p{number}" for number in range(size - 1)] + ["olga"]
    cup = Cup(system, players, entrants=size, seed=seed, revision=revision)
    for _ in range(LADDER_STEPS if system == "ladder" else 2000):
        if cup.state.ended and chance.random() >= trouble:
            break
        if cup.state.ended or chance.random() < trouble:
            make_trouble(cup, chance, players)
            for table in cup.in_play:
                if table.conceded_by:
                    (rival,) = {*table.players} - {table.conceded_by}
                    idle = tuple(one for one in table.players if chance.random() < 0.5)
                    cup.report(table, e.TableResult("forfeit", rival, idle=idle))
        elif system == "ladder" and (not cup.in_play or chance.random() < 0.6):
            send_twice(
                cup, chance.choice(players), c.Challenge, chance.choice([None, None, *players[:2]])
            )
        else:
            table = chance.choice(cup.in_play)
            result = e.TableResult("played", chance.choice([*table.players, *table.players, None]))
            cup.report(table, result)
            assert cup.report(table, result) == []
        at_tables = Counter(player for table in cup.in_play for player in table.players)
        assert all(count == 1 and cup.state.remains(one) for one, count in at_tables.items())
    return cup


def send_twice(cup, sender, command, *fields):
    with suppress(Refusal):
        cup.do(sender, command, *fields)
        assert cup.do(sender, command, *fields) == []


def make_trouble(cup, chance, players):
    player, act = chance.choice(players), chance.randrange(12)
    tables = list(cup.state.tables.values())
    if act < 3:
        send_twice(cup, player, c.Withdraw)
    elif act < 5:
        send_twice(cup, chance.choice([player, player, f"late{cup.state.seq}"]), c.Enter)
    elif act < 6:
        send_twice(cup, "olga", c.RemoveEntrant, player)
    elif act < 9 and cup.in_play:
        cup.misses(*chance.choice(cup.in_play).players[: chance.choice([1, 1, 2])])
    elif act < 10 and tables:
        send_twice(cup, "olga", c.ReplayTable, chance.choice(tables[-6:]).code)
    elif act < 11 and tables:
        table = chance.choice(tables[-6:])
        send_twice(cup, "olga", c.AwardTable, table.code, chance.choice([*table.players, None]))
    else:
        for table in cup.state.unfinished_tables:
            cup.report(table, e.TableResult("stopped"))


def check_pairings(cup, untroubled):
    state, system = cup.state, cup.state.settings.system
    pairings, size = state.pairings.values(), len(state.seeds)
    meetings = Counter(frozenset(one.players) for one in pairings if len(one.players) == 2)
    byes = Counter(one.players for one in pairings if len(one.players) == 1)
    rounds = max((one.round for one in pairings), default=0)
    if system != "ladder":
        assert set(meetings.values()) <= {1}
        assert set(Counter((one.round, p) for one in pairings for p in one.players).values()) == {1}
    if system == "round_robin":
        assert set(meetings) == set(map(frozenset, combinations(state.seeds, 2)))
    if system == "swiss":
        assert set(byes.values()) <= {1}
        assert rounds == ceil(log2(size)) if untroubled else rounds <= ceil(log2(size))
    if system == "knockout":
        assert rounds == ceil(log2(size))
        assert sorted(p for one in pairings if one.round == 1 for p in one.players) == sorted(
            state.seeds
        )
        slots = {(one.round, one.slot): one for one in pairings}
        for (round, slot), one in slots.items():
            feeders = [slots[round - 1, 2 * slot + side] for side in (0, 1) if round > 1]
            assert round == 1 or one.players == tuple(f.winner for f in feeders if f.winner)
        if untroubled:
            assert (len(meetings), byes.total()) == (size - 1, 2**rounds - size)


def check_counts(cup):
    """Each record is the sum of the pairings as they finally stand."""
    for player, entrant in cup.state.entrants.items():
        own = [p for p in cup.state.pairings.values() if p.decided and player in p.players]
        own = [pairing for pairing in own if not pairing.decided.unrated]
        assert entrant.record.played + entrant.byes == len(own)
        assert entrant.record.wins + entrant.byes == sum(p.winner == player for p in own)


def check_champion(cup, untroubled):
    state, champion = cup.state, cup.state.ended.champion
    assert champion or not (untroubled or (state.revision == 1 and state.remaining))
    assert not champion or (state.remains(champion) and cup.ranks()[champion] == 1)
    if champion and state.revision > 1:
        own = [table for table in state.tables.values() if champion in table.players]
        assert any(
            table.ruling == "award" or not (table.set_aside or champion in table.result.idle)
            for table in own
        )


@pytest.mark.parametrize(("system", "size"), SIZES)
def test_the_pairing_rules_hold_and_a_champion_has_played(system, size):
    for seed, trouble in enumerate((0, 0.25, 0.8)):
        revision = 1 if (size + seed) % 5 == 0 else 2
        cup = played(system, size, seed, trouble, revision)
        state = cup.state
        check_pairings(cup, untroubled=not trouble)
        check_counts(cup)
        overview = Overview(state)
        assert all(overview.place(player).note for player in (*state.entrants, "a stranger"))
        if system != "ladder":
            assert state.ended.reason == "completed"
            check_champion(cup, untroubled=not trouble)
        if size % 2:
            check_log([view(event, cup.state) for event in cup.events])
            assert msgspec.json.decode(msgspec.json.encode(state), type=Tournament) == state
