"""What an own-pace race is asked that spans several streams: its tables' hunts, and its run."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial

from hotcold_protocol.analysis.stage.script import Script
from hotcold_protocol.analysis.tournaments.hunts import MOST_LANES, hunts_script
from hotcold_protocol.rules.identity.codes import digest
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.rules.tournaments.decide import PointToNext
from hotcold_protocol.rules.tournaments.running.organising import (
    require_organiser,
    require_own_pace,
)
from hotcold_protocol.rules.tournaments.running.standings import ranks
from hotcold_protocol.rules.tournaments.showing.own_pace import (
    OwnPaceOverview,
    revealed_number,
)
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.systems.own_pace import entered, next_run
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments.commands import GetHunts
from hotcold_protocol.wire.tournaments.events import Run
from hotcold_protocol.wire.tournaments.reports import Progress, ProgressRace
from hotcold_protocol.wire.tournaments.vocabulary import TournamentSettings
from hotcold_server.matches.feeds.stage import KEPT_BYTES, make_stage
from hotcold_server.matches.registry import Matches
from hotcold_server.runtime.made_once import MadeOnce
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.workers import Workers
from hotcold_server.tournaments.tournament import LiveTournament

MOST_TABLES_READ = 64
"""In the search for lanes. Those who have finished come first, so few are read in vain."""
MOST_RACES = 100


class Races:
    def __init__(
        self,
        get: Callable[[str], LiveTournament],
        open: Callable[[Player, str, TournamentSettings, str | None, Run], Awaitable[str]],
        matches: Matches,
        workers: Workers,
        tasks: Tasks,
    ) -> None:
        self._get, self._open, self._matches, self._workers = get, open, matches, workers
        self._stages = MadeOnce[Script, bytes](tasks, KEPT_BYTES, len)

    async def hunts(self, viewer: str, asked: GetHunts) -> tuple[bytes, dict[str, str]]:
        """A stage as JSON, and the names of its lanes."""
        live = self._get(asked.tournament)
        require_own_pace(state := await live.current())
        await live.followers.names.refresh(state)
        state, number = live.followers.screened(), asked.round
        own = await self._tables(state, [viewer])
        secret = revealed_number(state, number, viewer, next(iter(own), None))
        lanes = [table for table in own if _has_lane(table, number)]
        allowed = set(entered(state)) - {viewer}
        wanted = dict.fromkeys(asked.players or (*ranks(state), *state.entrants))
        others = [player for player in wanted if player in allowed][:MOST_TABLES_READ]
        while others and (room := MOST_LANES - len(lanes)):
            tables, others = await self._tables(state, others[:room]), others[room:]
            lanes += [table for table in tables if _has_lane(table, number)]
        script, names = hunts_script(state, number, secret, lanes), state.labels()
        made = await self._stages.get(script, partial(self._workers.run, make_stage, script, 0))
        return made, {player: names[player] for player in script.players}

    async def again(self, organiser: Player, code: str) -> str:
        """Opens the race after this one, and gives its code. It is safe to ask twice."""
        state = await self._organised(organiser.id, code)
        if state.next and await self._find(state.next):
            return state.next
        races = [race async for race in self._back_from(state)]
        name, run = state.created.name, next_run(races[::-1])
        origin = digest("again", state.created.origin, state.created.at)[:32]
        # The next race exists before anyone is pointed to it.
        following = await self._open(organiser, origin, state.settings, name, run)
        await self._get(code).execute(organiser, PointToNext(following))
        return following

    async def open_one(self, state: Tournament) -> str:
        """The first race of the run that is still open, from this one on, or else its last."""
        for _ in range(MOST_RACES):
            if not (state.closed and (later := await self._find(state.next))):
                break
            state = later
        return state.code

    async def progress(self, viewer: str, code: str) -> Progress:
        state = await self._organised(viewer, code)
        while (later := await self._find(state.next)) and later.organiser == viewer:
            state = later
        races: list[ProgressRace] = []
        async for race in self._back_from(state):
            followers = self._get(race.code).followers
            await followers.names.refresh(race)
            overview = followers.overview()
            assert isinstance(overview, OwnPaceOverview)
            races.append(overview.progress())
        return Progress(tuple(reversed(races)))

    async def _back_from(self, last: Tournament) -> AsyncIterator[Tournament]:
        """This race and those before it, as far as the retention has left the run whole."""
        race: Tournament | None = last
        for _ in range(MOST_RACES):
            # A code can be used again once its race has expired, so the organiser is checked.
            if race is None or race.organiser != last.organiser:
                return
            yield race
            race = await self._find(race.created.run.previous if race.created.run else None)

    async def _organised(self, player: str, code: str) -> Tournament:
        state = await self._get(code).current()
        require_own_pace(state)
        require_organiser(state, player)
        return state

    async def _find(self, code: str | None) -> Tournament | None:
        try:
            state = await self._get(code).current() if code else None
        except Refusal as refusal:
            if refusal.code != "no_such_tournament":
                raise
            return None
        return state if state and state.own_pace else None

    async def _tables(self, state: Tournament, players: Sequence[str]) -> list[Match]:
        """These players' matches, without those that are gone."""
        tables = filter(None, map(state.own_table, players))
        return await self._matches.states(table.code for table in tables if table.code)


def _has_lane(table: Match, number: int) -> bool:
    round = table.round_numbered(number)
    return round is not None and round.ended is not None
