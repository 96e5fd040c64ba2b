"""Whoever asks and however, no number of an own-pace race gets out before its time.

The range is so wide that a secret, a salt or a guess cannot turn up by chance. So every byte that a
viewer is sent is searched for each of them, whatever message or route it came in.
"""

import json
import re
from random import Random
from urllib.parse import urlencode

import pytest

from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.terminal.text import outcomes
from hotcold_server.admin.tail import Tail
from hotcold_server.store.journal import match_journal
from tests.server.archive.site import Site
from tests.support.nodes import eventually
from tests.support.own_pace import counted, latest, open_race, sit, verified

ROUNDS, LOW = 3, 10**11
GAME = {"mode": "both", "low": LOW, "high": 10**12 - 1, "rounds": ROUNDS}
CLUE_FIELDS = {"value", "direction", "temperature", "trend", "possible", "closest", "fits"}


class Race:
    """A race, and what each viewer has earned of it."""

    def __init__(self, site, seed):
        self.site, self.random = site, Random(seed)
        self.tables, self.finished, self.saw = {}, {}, False

    async def begin(self):
        names = ("Olga", "Ana", "Bo", "Cy", "Stranger")
        self.olga, *self.players, self.stranger = [await self.site.player(name) for name in names]
        self.everyone = [self.olga, *self.players, self.stranger]
        self.code = await open_race(self.olga, game=GAME, closes_in_seconds=30 * 86_400)
        self.numbers = (await self.site.node.tournaments.get(self.code).current()).created.numbers
        self.marks = [{str(number.secret), number.salt} for number in self.numbers]
        for player in (self.olga, *self.players):
            self.tables[player], self.finished[player] = await sit(player, self.code), 0
        await self.stranger.do("watch_tournament", tournament=self.code)
        for viewer in self.everyone:
            for table in self.tables.values():
                await viewer.do("watch", match=table)
                await viewer.do("follow_room", match=table)
                await viewer.do("follow_stage", match=table)

    async def play(self, player, finish=True):
        """A near miss, and then perhaps the number's end, by a find or by giving up."""
        table, round = self.tables[player], self.finished[player] + 1
        secret = self.numbers[round - 1].secret
        miss = secret + self.random.choice([-1, 1]) * self.random.randrange(1, 10**6)
        await player.guess(table, miss, round=round)
        if not finish:
            # Until they have finished it, only its maker may know of this guess.
            self.private = player, str(miss)
            return
        self.marks[round - 1].add(str(miss))
        self.finished[player] = round
        if self.random.random() < 0.7:
            await player.guess(table, secret, round=round)
        else:
            await player.do("resign", match=table, round=round)
        if round == ROUNDS:
            await counted(player, self.code)

    async def pry(self, viewer):
        """Asks for all that the socket has to give, and gives all that it has ever been sent."""
        for round in range(1, ROUNDS + 1):
            reply = await viewer.ask("get_hunts", tournament=self.code, round=round)
            assert ("stage" in reply) == (round <= self.earned(viewer)), reply
            for table in self.tables.values():
                await viewer.ask("get_review", match=table, round=round)
                for command in ("get_stage", "offer_ghost"):
                    assert (await viewer.ask(command, match=table, round=round))["type"] == "error"
        for owner, table in self.tables.items():
            await viewer.ask("get_summary", match=table)
            await viewer.ask("watch", match=table)
            for command in (
                "share_view",
                "rematch",
                "race_ghost",
                *["join"] * (owner is not viewer),
            ):
                assert (await viewer.ask(command, match=table))["type"] == "error"
        await viewer.ask("get_progress", tournament=self.code)
        for command in ("get_stats", "get_open"):
            await viewer.do(command)
        assert (await viewer.ask("get_tv")).get("match") not in self.tables.values()
        return json.dumps(viewer.heard)

    def earned(self, viewer):
        return ROUNDS if self.saw and viewer is self.olga else self.finished.get(viewer, 0)

    async def public(self):
        """What every GET route gives, `admin tail`, and the archive's plain tables."""
        site, texts = self.site, []
        values = {"code": [self.code, *self.tables.values()], "player": [p.id for p in self.tables]}
        pages = ("/m/{code}", "/t/{code}", "/embed/{code}")
        paths = [*(await site.json("/api/openapi.json"))["paths"], *pages]
        for path in paths:
            path = "/api" + path if not path.startswith(("/api", *pages)) else path
            filled = [path]
            for name, options in values.items():
                filled = {one.replace(f"{{{name}}}", value) for one in filled for value in options}
            rounds = range(1, ROUNDS + 1) if path.endswith("review") else [1]
            for one in filled:
                if one.startswith("/api/tournaments/") != (self.code in one) and "/api" in one:
                    continue
                for round in rounds:
                    status, _, content = await site.get(f"{one}?{urlencode({'round': round})}")
                    assert status < 500, (one, content)
                    texts.append(content.decode(errors="replace"))
        await site.store.project()
        journal = match_journal(site.node.store.shards)
        tail = Tail((0, 0), pytest.fail).lines(journal, site.node.events, site.clock())
        texts += [line.decode() async for line in tail]
        for (name,) in site.sql("SELECT name FROM sqlite_master WHERE type = 'table'"):
            texts += [str(site.sql(f"SELECT * FROM {name}"))] * (name != "logs")
        return "\n".join(texts)

    async def check(self):
        for viewer in self.everyone:
            heard = await self.pry(viewer)
            assert not self.leaked(heard, self.earned(viewer)), viewer.heard
            assert viewer is self.private[0] or self.private[1] not in heard
            for event in viewer.events():
                own = event["match"] == self.tables.get(viewer)
                fields = {*event, *(key for row in event.get("results", ()) for key in row)}
                assert own or not fields & CLUE_FIELDS, event
            board = json.dumps([m for m in viewer.heard if m["type"] == "tournament_board"])
            if viewer is not self.olga and self.finished.get(viewer) != ROUNDS:
                assert "accuracy" not in board
            assert viewer is self.olga or '"playing"' not in board
        public = await self.public()
        assert not self.leaked(public, 0) and self.private[1] not in public
        assert not re.search(r'"(accuracy|direction|value)":\s*["\d]', public)

    def leaked(self, text, earned):
        plain = text.replace(",", "")
        return [mark for marks in self.marks[earned:] for mark in marks if mark in text + plain]


@pytest.mark.parametrize(("seed", "early"), [(1, False), (2, True)])
async def test_no_audience_learns_a_number_before_its_time(redis_server, tmp_path, seed, early):
    async with Site(redis_server, f"sqlite:///{tmp_path}/archive.sqlite") as site:
        site.draw = Random(seed).randrange
        await site.start()
        race = Race(site, seed)
        await race.begin()
        olga, (ana, bo, cy), code = race.olga, race.players, race.code
        moves = [ana] * ROUNDS + [bo] * race.random.randint(1, ROUNDS - 1) + [olga]
        for player in race.random.sample(moves, len(moves)):
            await race.play(player)
        await race.play(cy, finish=False)
        await race.check()

        assert (await ana.ask("see_numbers", tournament=code))["code"] == "not_organiser"
        await olga.do("see_numbers", tournament=code)
        await latest(olga, "tournament_board", code, lambda board: "secrets" in board["own_pace"])
        refusal = await olga.ask("guess", match=race.tables[olga], round=2, value=LOW)
        assert refusal["type"] == "error"
        race.saw = True
        for viewer in race.everyone:
            await viewer.do("unwatch", match=race.tables[ana])
        await site.store.project()
        await site.an_hour_later()
        assert race.tables[ana] not in site.in_redis()
        await race.check()

        if early:
            await olga.do("end_tournament", tournament=code)
        else:
            site.ahead_ms += 30 * 86_400_000
        await latest(race.stranger, "tournament_board", code, lambda board: board["ended"])
        await eventually(lambda: not site.node.tournaments.get(code).state.unfinished_tables)
        everything = [mark for marks in race.marks for mark in marks]
        assert race.leaked(await race.public(), 0) == everything
        tables = await verified(site, code)
        assert all("value" in one for table in tables for one in table if one["type"] == "clue")
        assert "stage" in await race.stranger.do("get_hunts", tournament=code, round=ROUNDS)
        await race.stranger.do("offer_ghost", match=race.tables[ana], round=1)


async def test_a_spectator_is_told_that_the_race_seals_a_table_and_not_the_day(rig):
    ana = await rig.player()
    table = await sit(ana, await open_race(ana, game=GAME))
    await ana.guess(table, LOW)
    await ana.do("resign", match=table, round=1)
    state = fold(read_log((await rig.get(f"/api/matches/{table}/events"))[2].decode()).events)
    said = outcomes.reveal(state, outcomes.last_ended(state))
    assert "race" in said and "day" not in said
