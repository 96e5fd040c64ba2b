"""The one way out of a tournament: its events for an export, and its board for everyone.

As with a match, what goes out is built from the fields that are allowed. Every tournament hides its
origin, from which the codes of future tables could be worked out. An own-pace race hides more, and
has its board in `own_pace_view.py`.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from hotcold_protocol.rules.identity.names import shown_title
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments.running.absence import not_seated
from hotcold_protocol.rules.tournaments.running.entering import why_no_entry
from hotcold_protocol.rules.tournaments.running.organising import why_no_ruling
from hotcold_protocol.rules.tournaments.running.standings import ranks
from hotcold_protocol.rules.tournaments.running.tables import table_score
from hotcold_protocol.rules.tournaments.showing import wording
from hotcold_protocol.rules.tournaments.showing.own_pace import OwnPaceOverview
from hotcold_protocol.rules.tournaments.state import Pairing, Table, Tournament
from hotcold_protocol.rules.tournaments.systems import ladder, system_of
from hotcold_protocol.wire.event_parts import Number
from hotcold_protocol.wire.tournaments import reports as r
from hotcold_protocol.wire.tournaments.events import (
    OwnScore,
    TableEnded,
    TableOpened,
    TournamentCreated,
    TournamentEvent,
)
from hotcold_protocol.wire.tournaments.vocabulary import TOURNAMENT_LOG_VERSION


def view(event: TournamentEvent, state: Tournament) -> TournamentEvent:
    """The event as anyone may see it, as of `state`."""
    sealed = state.own_pace and not state.ended
    if isinstance(event, TournamentCreated):
        heading = event.tournament, event.seq, event.at, TOURNAMENT_LOG_VERSION
        numbers = tuple(Number(one.commitment) if sealed else one for one in event.numbers)
        settings, organiser, name = event.settings, event.organiser, event.name
        return TournamentCreated(
            *heading, settings, organiser, None, event.revision, name, numbers, event.run
        )
    if sealed and isinstance(event, TableOpened):
        # With its code anybody could count each number's guesses, and of a player whose method is
        # known, that count narrows the number.
        return replace(event, code="")
    if sealed and isinstance(event, TableEnded) and (own := event.result.own):
        return replace(event, result=replace(event.result, own=OwnScore(own.found, own.guesses)))
    return event


def overview_of(state: Tournament) -> "Overview | OwnPaceOverview":
    return OwnPaceOverview(state) if state.own_pace else Overview(state)


class Overview:
    """What is worked out once for a state, and then serves every viewer."""

    def __init__(self, state: Tournament) -> None:
        self.state, self._system = state, system_of(state)
        self._names, self._ranks = state.labels(), ranks(state)
        self._rounds = tuple(self._system.rounds(state)) if state.started else ()
        self._out = self._system.knocked_out(state)
        in_play = (table for table in state.tables.values() if table.in_play)
        self._table_of = {player: table for table in in_play for player in table.players}
        decided = [pairing for pairing in state.pairings.values() if pairing.decided]
        decided.sort(key=lambda pairing: pairing.decided.seq if pairing.decided else 0)
        self._places: dict[str | None, r.TournamentPlace] = {}
        self._last_result = {player: one for one in decided for player in one.players}

    def board(self, matches: Mapping[str, Match], every_table: bool) -> r.TournamentBoard:
        """`matches` are those of the tables in play, as far as they are known, by code."""
        state, ended = self.state, self.state.ended
        opened = [table for table in state.tables.values() if table.code]
        tables = [
            _table_row(table, matches.get(table.code or ""))
            for table in opened
            if every_table or table.in_play
        ]
        return r.TournamentBoard(
            state.code,
            state.seq,
            state.settings,
            state.organiser,
            wording.headline(state, self._names, self._rounds),
            started=state.started,
            ended=ended is not None,
            takes_entries=why_no_entry(state) is None,
            standings=self.standings(),
            rounds=self._rounds,
            pairings=tuple(map(self._pairing_row, state.pairings.values())),
            tables=tuple(tables),
            challenges=tuple(r.ChallengeRow(c.player, c.rival) for c in state.challenges.values()),
            acts=tuple(r.OrganiserAct(a.seq, wording.act(a, self._names)) for a in state.acts),
            closest=_closest(tables),
            reason=ended.reason if ended else None,
            champion=ended.champion if ended else None,
            name=shown_title(state.created.name),
        )

    def standings(self) -> tuple[r.EntrantRow, ...]:
        state, rows = self.state, []
        merits = self._system.merits(state) if state.started and self._system.has_points else {}
        rated = state.settings.system == "ladder"
        for player, rank in self._ranks.items():
            entrant = state.entrants[player]
            points, tiebreak = merits[player][:2] if merits else (None, None)
            rows.append(
                r.EntrantRow(
                    player,
                    self._names[player],
                    rank,
                    self._status(player),
                    entrant.record.wins,
                    entrant.record.draws,
                    entrant.record.losses,
                    entrant.bot,
                    points,
                    tiebreak,
                    rating=ladder.rating(entrant) if rated else None,
                    provisional=rated and ladder.is_provisional(entrant),
                    byes=entrant.byes,
                )
            )
        return tuple(rows)

    def rivals(self, player: str) -> r.Rivals:
        met = sorted(self.state.entrants[player].rivals.items(), key=lambda row: -row[1].played)
        rows = (
            r.RivalRow(rival, self._names[rival], record.wins, record.draws, record.losses)
            for rival, record in met
            if record.played
        )
        return r.Rivals(player, tuple(rows))

    def place(self, player: str) -> r.TournamentPlace:
        # All who have not entered have the same one.
        key = player if player in self.state.entrants else None
        if key not in self._places:
            self._places[key] = self._place(player)
        return self._places[key]

    def _place(self, player: str) -> r.TournamentPlace:
        state, ended = self.state, self.state.ended
        status = self._status(player) if player in state.entrants else None
        table = self._your_table(player)
        challengers = tuple(c.player for c in state.challenges.values() if c.rival == player)
        open_ladder = state.settings.system == "ladder" and state.started and not ended
        rank = self._ranks.get(player) if ended else None
        if ended:
            note = wording.farewell(state, self._names, player, rank)
        elif table:
            note = f"{table.title}: you face {table.rival_name}. {table.stake}"
        else:
            last = self._last_result.get(player)
            conceded = player in self._table_of and self._table_of[player].conceded_by
            note = wording.waiting(state, self._names, player, status, last)
            if conceded and status == "playing":
                note = "Your table is closing, after a withdrawal."
        return r.TournamentPlace(
            state.code,
            state.settings.system,
            ended is not None,
            note,
            status,
            table,
            challengers,
            can_challenge=open_ladder and status == "waiting",
            challenging=player in state.challenges,
            rank=rank,
            champion=ended.champion if ended else None,
        )

    def _status(self, player: str) -> r.EntrantStatus:
        if withdrawn := self.state.entrants[player].withdrawn:
            return withdrawn
        return (
            "playing" if player in self._table_of else "out" if player in self._out else "waiting"
        )

    def _your_table(self, player: str) -> r.YourTable | None:
        state, table = self.state, self._table_of.get(player)
        if table is None or table.code is None or table.conceded_by:
            return None
        pairing = state.pairings[table.pairing]
        rival = pairing.rival_of(player)
        title = self._rounds[pairing.round - 1] if self._rounds else self._system.title
        title += ", play-off" * bool(state.ties(pairing))
        stake = self._system.stake(state, pairing, player)
        earlier = state.tables[pairing.tables[-2]].result if pairing.tables[1:] else None
        if earlier and earlier.interrupted:
            stake = f"The server could not finish your last table, so it is played again. {stake}"
        return r.YourTable(table.code, rival, self._names[rival], title, stake, table.closes_at)

    def _pairing_row(self, pairing: Pairing) -> r.PairingRow:
        state, decided, last = self.state, pairing.decided, self.state.last_table(pairing)
        current = last is not None and last.code is not None and last.ruling != "replay"
        tables = [state.tables[number] for number in pairing.tables]
        return r.PairingRow(
            pairing.round,
            pairing.slot,
            pairing.players,
            tuple(table.code for table in tables if table.code),
            last.result.score if last and last.result and not last.set_aside else None,
            decided.how if decided else None,
            pairing.winner,
            tuple(map(ladder.points_moved, decided.ratings)) if decided else (),
            disputable=current and why_no_ruling(state, pairing) is None,
            replayed=tuple(one.code for one in tables if one.code and _is_replayed(one)),
            unrated=bool(decided and decided.unrated),
        )


def _is_replayed(table: Table) -> bool:
    interrupted = table.result is not None and table.result.interrupted
    return table.ruling == "replay" or (interrupted and table.ruling is None)


def _table_row(table: Table, match: Match | None) -> r.TableRow:
    assert table.code
    if not table.in_play:
        score = table.result.score if table.result else None
        return r.TableRow(table.code, table.players, table.round, True, score)
    if match and match.round:
        return r.TableRow(table.code, table.players, table.round, False, table_score(match))
    missing = not_seated(match) if match else ()
    return r.TableRow(table.code, table.players, table.round, False, None, table.closes_at, missing)


def _closest(tables: list[r.TableRow]) -> str | None:
    """The table in play with the least between its players, and of those the furthest along."""

    def distance(table: r.TableRow) -> tuple[int, ...]:
        assert table.score
        rounds, guesses = table.score.rounds, table.score.guesses or (0, 0)
        return abs(rounds[0] - rounds[1]), abs(guesses[0] - guesses[1]), -sum(rounds)

    begun = [table for table in tables if table.score and not table.ended]
    return min(begun, key=distance).match if begun else None
