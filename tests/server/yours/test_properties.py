"""Whatever waits for a player in the streams is in their list, and nothing else is.

Four players do things at random on two nodes. A node may die after an append, at any point of the
directory's write. The truth is folded from every stream in the store, with no use of the directory.
"""

import asyncio
import random
from contextlib import suppress

from hotcold_protocol.rules.calls import is_shown, most_urgent
from hotcold_protocol.rules.room.calls import match_calls
from hotcold_protocol.rules.room.rooms import open_match
from hotcold_protocol.rules.tournaments.calls import open_tournament, tournament_calls
from hotcold_server.eventsourcing.store import read_logs
from hotcold_server.players.news import News
from hotcold_server.store.tournament_logs import TOURNAMENTS
from hotcold_server.yours import calls
from hotcold_server.yours.mending import GRACE_MS
from tests.server.yours.devices import device_of, ladder_of, shown
from tests.support.nodes import eventually


class Evening:
    def __init__(self, rig, chance, players):
        self.rig, self.chance, self.players = rig, chance, players
        self.matches, self.tournaments, self.kinds = [], [], set()
        self.dismissed = {player.id: set() for player in players}
        self.crashes = 0

    def crash_at_times(self, newsdesk):
        add = newsdesk.add

        def perhaps_add(news):
            if self.chance.random() < 0.5:
                self.crashes += bool(news.mark)
                news = News(news.entries[: self.chance.randrange(len(news.entries) + 1)])
            add(news)

        newsdesk.add = perhaps_add

    async def step(self):
        chance = self.chance
        player, rival = chance.sample(self.players, 2)
        match, cup = (
            {"match": chance.choice(self.matches[-3:])},
            {"tournament": chance.choice(self.tournaments)},
        )
        race = {"seats": chance.choice((2, 2, 3)), "hold_start": chance.random() < 0.5}
        commands = [
            (2, "create", {**race, "countdown_seconds": 0}),
            (8, "join", match),
            (3, "start", match),
            (6, "guess", {**match, "round": 1, "value": 37}),
            (2, "end_match", match),
            (6, "rematch", match),
            (5, "take_over", match),
            (1, "leave", match),
            (1, "remove", {**match, "player": rival.id}),
            (4, "enter", cup),
            (6, "challenge", {**cup, "player": rival.id}),
            (3, "cancel_challenge", {**cup, "player": rival.id}),
            (0.5, "withdraw", cup),
        ]
        ((_, type, fields),) = chance.choices(commands, [weight for weight, *_ in commands])
        if code := (await player.ask(type, **fields)).get("match"):
            await player.do("unwatch", match=code)
            self.matches += [code] * (code not in self.matches)

    async def truth(self):
        events = self.rig.store.events
        matches = [log.state for log in await self.rig.store.read_all()]
        logs = read_logs(events, TOURNAMENTS, self.tournaments)
        cups = [(await TOURNAMENTS.fold_log(raw)).state async for raw in logs]
        called = [one for state in matches for one in match_calls(state)]
        called += [one for state in cups for one in tournament_calls(state)]
        found = {}
        for id, dismissed in self.dismissed.items():
            own = (c for one, c in called if one == id and is_shown(c, dismissed, self.rig.clock()))
            found[id] = (
                [(call.id, call.over) for call in most_urgent(own)],
                {state.code for state in matches if open_match(state, id)},
                {state.code for state in cups if open_tournament(state, id)},
            )
        self.kinds |= {(call.kind, call.over) for _, call in called}
        return found

    async def lists(self, devices):
        found = {}
        for device in devices:
            # Its `ok` also comes after any calls that were on their way.
            lists = await device.do("get_open")
            found[device.id] = (
                [(call["id"], call.get("over", False)) for call in shown(device) or ()],
                {row["match"] for row in lists["open"]},
                {row["tournament"] for row in lists["tournaments"]},
            )
        return found

    async def check(self, devices):
        both = []

        async def agree():
            # Tables open and close by themselves, so the truth is read again at each try.
            self.rig.ahead_ms += GRACE_MS
            await self.chance.choice(self.rig.nodes).mender.sweep()
            await asyncio.sleep(0.01)
            both[:] = await self.lists(devices), await self.truth()
            return both[0] == both[1]

        with suppress(TimeoutError):
            await eventually(agree)
        assert both[0] == both[1]


async def test_lists_are_true_also_after_a_crash_between_the_writes(two_nodes, monkeypatch):
    for name, quick in (("LOOK_AGAIN_MS", 50), ("GATHER_SECONDS", 0.002)):
        monkeypatch.setattr(calls, name, quick)
    rig, chance = two_nodes, random.Random(1)
    players = [await rig.player(node=rig.nodes[number % 2]) for number in range(4)]
    devices = [await device_of(rig, player) for player in players]
    evening = Evening(rig, chance, players)
    for node in rig.nodes:
        await node.mender.converted()
        evening.crash_at_times(node.newsdesk)
    evening.matches.append(await players[0].create(seats=2))
    evening.tournaments.append(await ladder_of(players[0], *players[1:]))
    evening.tournaments.append(await ladder_of(players[1], system="knockout", entrants=3))
    for _ in range(25):
        for _ in range(12):
            await evening.step()
        await evening.check(devices)
        device = chance.choice(devices)
        for call in shown(device)[-2:]:
            await device.do("dismiss_call", call=call["id"])
            evening.dismissed[device.id].add(call["id"])
        rig.ahead_ms += chance.choice((0, 61_000, 61_000, 601_000))
    await evening.check([await device_of(rig, player) for player in players])
    assert evening.crashes > 20 and len(evening.kinds) >= 8
