"""An own-pace race as each viewer may see it. Its numbers are sealed until it has ended.

It ends only after each of its tables has, and only a time that can be trusted closes it. So nothing
here needs a clock.
"""

from typing import Literal

from msgspec.structs import replace

from hotcold_protocol.rules.identity.names import shown_title
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments.running.entering import is_removed, why_no_entry
from hotcold_protocol.rules.tournaments.running.standings import ranks
from hotcold_protocol.rules.tournaments.showing import wording
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.systems import system_of
from hotcold_protocol.rules.tournaments.systems.own_pace import entered, has_finished, score_of
from hotcold_protocol.rules.view import has_finished_number
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments import reports as r

Sight = Literal["anyone", "finisher", "organiser"]
"""All viewers with one sight get the same board."""


def sight_of(state: Tournament, viewer: str | None) -> Sight:
    if viewer is None or state.ended or not state.own_pace:
        return "anyone"
    if viewer == state.organiser:
        return "organiser"
    return "finisher" if has_finished(state, viewer) else "anyone"


def organiser_sees_numbers(state: Tournament) -> bool:
    """Not until the organiser's own table has closed, or they could still guess there."""
    table = state.own_table(state.organiser)
    return state.numbers_seen and not (table and table.in_play)


def revealed_number(state: Tournament, number: int, viewer: str, own: Match | None) -> int:
    """The secret of this number, or a refusal. `own` is the match at the viewer's table."""
    numbers = state.created.numbers
    if not 1 <= number <= len(numbers):
        raise Refusal("round_not_open", f"This race has no number {number}.")
    as_organiser = viewer == state.organiser and organiser_sees_numbers(state)
    if not (state.ended or as_organiser or (own and has_finished_number(own, number))):
        raise Refusal("sealed", f"Number {number} is sealed until you finish it, or the close.")
    secret = numbers[number - 1].secret
    assert secret is not None
    return secret


class OwnPaceOverview:
    """What is worked out once for a state, and then serves every viewer."""

    def __init__(self, state: Tournament) -> None:
        self.state, self._names, self._ranks = state, state.labels(), ranks(state)
        self._no_entry, self._entered = why_no_entry(state), len(entered(state))
        self._headline = self._word_headline()
        self._places: dict[str, r.TournamentPlace] = {}

    def board(self, sight: Sight = "anyone") -> r.TournamentBoard:
        state, ended, run = self.state, self.state.ended, self.state.created.run
        numbers = state.created.numbers
        revealed = ended or (sight == "organiser" and organiser_sees_numbers(state))
        race = r.OwnPaceRow(
            min(state.closed.at, state.closes_at) if state.closed else state.closes_at,
            tuple(number.commitment for number in numbers),
            self._entered,
            run.number if run else 1,
            closed=state.closed is not None,
            seen=state.numbers_seen,
            secrets=tuple(one.secret for one in numbers if revealed and one.secret is not None),
            previous=run.previous if run else None,
            next=state.next,
        )
        tables = state.tables.values() if ended else ()
        return r.TournamentBoard(
            state.code,
            state.seq,
            state.settings,
            state.organiser,
            self._headline,
            started=True,
            ended=ended is not None,
            takes_entries=self._no_entry is None,
            standings=self.standings(sight),
            rounds=(),
            pairings=(),
            tables=tuple(r.TableRow(one.code, one.players, 0, True) for one in tables if one.code),
            acts=tuple(r.OrganiserAct(a.seq, wording.act(a, self._names)) for a in state.acts),
            reason=ended.reason if ended else None,
            champion=ended.champion if ended else None,
            name=shown_title(state.created.name),
            own_pace=race,
        )

    def standings(self, sight: Sight = "anyone") -> tuple[r.EntrantRow, ...]:
        state, rows = self.state, []
        started = state.entrants if sight == "organiser" else ()
        for player in dict.fromkeys((*self._ranks, *started)):
            score = score_of(state, player)
            if score and sight == "anyone" and not state.ended:
                score = replace(score, accuracy=None)
            heading = player, self._names[player], self._ranks.get(player, 0), self._status(player)
            bot, finished = state.entrants[player].bot, has_finished(state, player)
            rows.append(r.EntrantRow(*heading, 0, 0, 0, bot, own=score, finished=finished))
        return tuple(rows)

    def progress(self) -> r.ProgressRace:
        created = self.state.created
        number = created.run.number if created.run else 1
        return r.ProgressRace(self.state.code, number, created.at, self.standings("organiser"))

    def place(self, player: str) -> r.TournamentPlace:
        if player not in self.state.entrants:
            return self._place(player)
        if player not in self._places:
            self._places[player] = self._place(player)
        return self._places[player]

    def _place(self, player: str) -> r.TournamentPlace:
        state, ended, table = self.state, self.state.ended, self.state.own_table(player)
        status = self._status(player) if player in state.entrants else None
        yours = None
        if table and table.code and state.rests(table) and status == "playing":
            system = system_of(state)
            stake = system.stake(state, state.pairings[table.pairing], player)
            yours = r.YourTable(table.code, "", "", system.title, stake, state.closes_at)
        return r.TournamentPlace(
            state.code,
            "own_pace",
            ended is not None,
            self._note(player, status),
            status,
            yours,
            rank=self._ranks.get(player),
            champion=ended.champion if ended else None,
            played=table.code if table and table.result else None,
        )

    def _status(self, player: str) -> r.EntrantStatus:
        table = self.state.own_table(player)
        return self.state.entrants[player].withdrawn or (
            "out" if table and table.result else "playing"
        )

    def _word_headline(self) -> str:
        state = self.state
        if state.ended is None:
            finished = sum(state.entrants[one].withdrawn != "removed" for one in self._ranks)
            if state.closed:
                return "Closed: counting the results"
            return f"{finished} finished" if finished else "Nobody has finished yet"
        if state.ended.champion:
            return f"{self._names[state.ended.champion]} wins"
        system = system_of(state)
        first = [one for one, rank in self._ranks.items() if rank == 1 and state.remains(one)]
        if not any(system.has_played(state, player) for player in first):
            return "It closed with no winner"
        if len(first) == 2:
            return f"{self._names[first[0]]} and {self._names[first[1]]} share first place"
        return f"{len(first)} share first place" if first[1:] else "The organiser closed it early"

    def _note(self, player: str, status: r.EntrantStatus | None) -> str:
        state, score = self.state, score_of(self.state, player)
        if is_removed(state, player):
            return "The organiser has removed you."
        if status is None:
            seen = state.numbers_seen and player == state.organiser
            return self._no_entry or ("You are not playing." if seen else "You have not started.")
        if status == "left":
            return "You have withdrawn."
        if status == "playing":
            return "It has closed." if state.closed else "Stop when you like, and go on later."
        if score is None:
            return "The server no longer has your table, so it has no score."
        found = f"You found {score.found} of {len(state.created.numbers)}"
        found += (
            f" in {score.guesses:,} guess{'es' * (score.guesses != 1)}." if score.found else "."
        )
        if (rank := self._ranks.get(player)) is None:
            return found
        place = "joint " * (list(self._ranks.values()).count(rank) > 1) + wording.ordinal(rank)
        among = f"{place} of {len(self._ranks)}"
        return f"{found} You came {among}." if state.ended else f"{found} You are {among} so far."
