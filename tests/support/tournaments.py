"""Tournaments played straight through the rules, and through a server."""

import asyncio
import random
from contextlib import AsyncExitStack

from hotcold_protocol.analysis.tournaments.verify import check_log, check_table
from hotcold_protocol.client import connect
from hotcold_protocol.rules.decide import NOBODY, CloseTable
from hotcold_protocol.rules.identity.codes import match_code
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments import decide as d
from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.running.standings import ranks
from hotcold_protocol.rules.tournaments.running.tables import (
    table_opening,
    table_result,
    verdict_to_tell,
)
from hotcold_protocol.rules.tournaments.settings import resolve_tournament
from hotcold_protocol.rules.tournaments.systems.swiss import best_pairs, field_to_pair
from hotcold_protocol.rules.tournaments.view import Overview, view
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_protocol.wire.tournaments.events import TableResult
from hotcold_protocol.wire.tournaments.vocabulary import TOURNAMENT_REVISION
from tests.support.games import START, Table, person

CODE = "TABC234"
QUICK_GAME = {"mode": "hilo", "high": 4, "countdown_seconds": 0}


class Cup:
    """A tournament, its log and its clock. It stands in for the process manager too: tables are
    opened and Swiss rounds paired as soon as they are due. Its organiser is `olga`."""

    def __init__(self, system, players=(), *, seed=None, bots=False, code=CODE, now=START, **asked):
        """With no `seed`, every lot draws 0: the seeds are in the order of entry."""
        revision = asked.pop("revision", TOURNAMENT_REVISION)
        self.code, self.now, self.state, self.events, self.matches = code, now, None, [], {}
        self.draw = (lambda _: 0) if seed is None else random.Random(seed).randrange
        if isinstance(asked.get("game"), dict):
            asked["game"] = c.TableGame(**asked["game"])
        settings = resolve_tournament(c.CreateTournament(system, **asked))
        self.send("olga", d.OpenTournament(code, f"origin of {code}", settings, revision))
        for name in players.split() if isinstance(players, str) else players:
            self.send(Player(name, name.title(), bots), c.Enter(code))

    def send(self, sender, command):
        """The events that the command itself gave. A refusal is raised."""
        events = self._decide(person(sender) if isinstance(sender, str) else sender, command)
        while field := field_to_pair(self.state):
            self.standings_when_paired = list(ranks(self.state))
            self._decide(NOBODY, d.PairRound(field, best_pairs(field)))
        for table in self.state.unfinished_tables:
            if table.code is None:
                code = match_code(table_opening(self.state, table).hidden.origin, 0)
                self._decide(NOBODY, d.ReportOpened(table, code, self.now + 60_000))
        return events

    def _decide(self, sender, command):
        decision = d.decide(self.state, sender, command, self.now, self.draw)
        if isinstance(decision, Refusal):
            raise decision
        for event in decision:
            self.state = evolve(self.state, event)
        self.events += decision
        return decision

    def do(self, player, command_type, *fields):
        return self.send(player, command_type(self.code, *fields))

    def refusal(self, player, command_type, *fields):
        """The message that a command is refused with; None if it is carried out."""
        try:
            self.do(player, command_type, *fields)
        except Refusal as refusal:
            return refusal.message
        return None

    def start(self):
        self.do("olga", c.StartTournament)
        return self

    def wait(self, milliseconds):
        self.now += milliseconds
        return self.send(NOBODY, d.Tick())

    @property
    def in_play(self):
        return [table for table in self.state.tables.values() if table.in_play]

    def table(self, player):
        (table,) = (table for table in self.in_play if player in table.players)
        return table

    def report(self, table, result):
        return self.send(NOBODY, d.ReportEnded(table, result))

    def wins(self, *winners):
        for winner in winners:
            self.report(self.table(winner), TableResult("played", winner))

    def draws(self, player):
        self.report(self.table(player), TableResult("played"))

    def misses(self, *absent):
        table = self.table(absent[0])
        winner = next((player for player in table.players if player not in absent), None)
        idle = table.players if self.state.revision > 1 else ()
        self.report(table, TableResult("forfeit", winner, absent=absent, idle=idle))

    def meet(self, winner, loser):
        """On a ladder, a challenge that is accepted and played."""
        self.do(winner, c.Challenge, loser)
        self.do(loser, c.Challenge, winner)
        self.wins(winner)

    def match(self, table):
        """The table's match, through a match's own rules. Its secret is 37."""
        if table.code not in self.matches:
            opening = table_opening(self.state, table)
            self.matches[table.code] = Table(opening, code=table.code, now=self.now)
        return self.matches[table.code]

    def settle(self, table, outages=()):
        """Closes the table's match if it is still open, reports it, and gives the result."""
        match, table = self.match(table), self.state.tables[table.number]
        match.send(NOBODY, CloseTable())
        result = table.result or table_result(table, match.state, outages)
        if verdict := verdict_to_tell(table, result, match.state):
            match.send(NOBODY, verdict)
        self.report(table, result)
        return result

    def play(self, table, **guesses):
        """Seats both at the table's match, makes these guesses in it, and gives the match."""
        match = self.match(table)
        for player in table.players:
            match.join(player)
        for player, values in guesses.items():
            for value in values:
                match.guess(player, value)
        return match

    def verify(self):
        """Checks the log, and each table against its match."""
        for claim in check_log([view(event, self.state) for event in self.events]):
            check_table(claim, self.matches[claim.code].seen_by(None))

    def catch_up(self):
        """Settles the tables that a withdrawal, a ruling or the end has left to be closed."""
        while due := [t for t in self.state.unfinished_tables if t.conceded_by or not t.in_play]:
            self.settle(due[0])

    @property
    def board(self):
        return Overview(self.state).board({}, every_table=True)

    def place(self, player):
        return Overview(self.state).place(player)

    def ranks(self):
        return {row.player: row.rank for row in self.board.standings}

    def pairs(self):
        """Who is at a table with whom."""
        return [" ".join(table.players) for table in self.in_play]

    def export(self):
        return b"".join(encode(view(event, self.state)) + b"\n" for event in self.events)


async def halve(game):
    """Plays a match to its end."""
    async for turn in game.turns():
        low, high = turn.possible[0]
        await game.guess((low + high) // 2)


async def play_tables(tournament, play=halve):
    async for game in tournament.tables():
        await play(game)


async def entrants(stack: AsyncExitStack, urls, names, code, **hello):
    """A client and a subscription for each name, on the servers in turn."""
    entered = {}
    for place, name in enumerate(names.split() if isinstance(names, str) else names):
        url = urls[place % len(urls)]
        client = await stack.enter_async_context(connect(url, name=name.title(), **hello))
        entered[name] = client, await client.enter(code)
    return entered


async def play_all(entered, play=halve):
    async with asyncio.timeout(60):
        await asyncio.gather(*(play_tables(one, play) for _, one in entered.values()))
