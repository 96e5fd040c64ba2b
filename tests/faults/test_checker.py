"""Each of the checker's checks can fail: a real match's evidence is spoiled in one way each."""

import asyncio
from copy import deepcopy

import pytest

from tests.faults.checker import check, exchanges
from tests.faults.players import bot_at
from tests.faults.rig import nodes_on
from tests.faults.run import settled_evidence
from tests.faults.tap import Crossing


class Case:
    """The evidence of one solo match, in which 0 and 101 were tried before giving up."""

    def __init__(self, evidence):
        self.evidence = evidence
        ((self.player, self.history),) = evidence.histories.items()
        ((self.code, self.log),) = evidence.logs.items()
        self.profile = evidence.profiles[self.player]
        self.stored = next(event for event in self.log if event["type"] == "clue")
        self.seen = next(one for one in self.history if one.message["type"] == "clue")
        self.guess, _ = next(x for x in exchanges(self.history) if x[0]["type"] == "guess")

    def exchange(self, command, reply, id=99):
        self.history.append(Crossing(1, True, {**command, "id": id}))
        self.history.append(Crossing(1, False, {**reply, "re": id}))


@pytest.fixture(scope="module")
def sound_evidence(running_single, tmp_path_factory):
    async def play(nodes):
        async with bot_at(nodes) as bot:
            game = await bot.follow(bot.client.create(mode="hilo", public=True))
            await game.guess(0)
            await game.guess(101)
            await game.resign()
            return await settled_evidence(running_single, nodes, [bot])

    with nodes_on(running_single.emptied(), tmp_path_factory.mktemp("node"), 1) as nodes:
        return asyncio.run(play(nodes))


SPOILED = {
    "missing: an ok for a guess that is not stored": lambda c: c.exchange(
        {**c.guess, "value": 7}, {"type": "ok"}
    ),
    "missing: a repeat of another event": lambda c: c.exchange(
        c.guess, {"type": "ok", "repeat": True, "seq": 1}
    ),
    "missing: a whole match": lambda c: c.evidence.logs.clear(),
    "missing: a seat in a quick match": lambda c: c.exchange(
        {"type": "quick"}, {"type": "ok", "match": "ZZZZZZ"}
    ),
    "doubled: two rematches": lambda c: [
        c.exchange({"type": "rematch", "match": c.code}, {"type": "ok", "match": code}, id)
        for id, code in enumerate((c.code, "ZZZZZZ"), start=98)
    ],
    "doubled: in the log": lambda c: c.log.append({**c.stored, "seq": len(c.log) + 1}),
    "doubled: new both times": lambda c: c.exchange(c.guess, {"type": "ok"}),
    "invented: a stored guess that was never sent": lambda c: c.stored.update(value=-1),
    "forked: two events with one number": lambda c: c.stored.update(seq=c.stored["seq"] + 1),
    "unverified: a false clue": lambda c: c.stored.update(direction="too_high"),
    "unfinished: no end": lambda c: c.log.pop(),
    "listed: ended but live": lambda c: c.evidence.listed.append(c.code),
    "gap: an event skipped": lambda c: c.history.remove(c.seen),
    "gap: an event twice": lambda c: c.history.insert(c.history.index(c.seen), c.seen),
    "different: on the wire": lambda c: c.seen.message.update(at=1),
    "different: in the library": lambda c: c.evidence.held[c.player][c.code][0].update(at=1),
    "different: a reset with no cause": lambda c: c.history.insert(
        0, Crossing(1, False, {"type": "reset", "match": c.code})
    ),
    "changed: after a viewer saw its end": lambda c: c.log[-1].update(at=c.log[-1]["at"] + 1),
    "changed: after the store had its end": lambda c: c.evidence.finished.update(
        {c.code: [*c.log, {**c.stored, "seq": len(c.log) + 1}]}
    ),
    "mistimed: by a clock that is ahead": lambda c: setattr(c.evidence, "between", (0, 1)),
    "behind: the end never came": lambda c: c.evidence.held[c.player][c.code].pop(),
    "miscounted: not at all": lambda c: c.profile["history"].clear(),
    "miscounted: twice": lambda c: c.profile["history"].append(c.profile["history"][0]),
    "miscounted: in the totals": lambda c: c.profile["bests"][0].update(rounds=2),
    "mishap: an error in a node": lambda c: c.evidence.mishaps.append("unexpected_error"),
}


def test_sound_evidence_passes(sound_evidence):
    assert check(sound_evidence) == []


@pytest.mark.parametrize("how", SPOILED)
def test_spoiled_evidence_fails(sound_evidence, how):
    case = Case(deepcopy(sound_evidence))
    SPOILED[how](case)
    assert how.partition(":")[0] in {problem.kind for problem in check(case.evidence)}
