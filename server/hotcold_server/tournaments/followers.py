"""A tournament's followers on this node. Each is sent the board and their place as they change.

A message replaces the one before it, so changes that come close together are sent as one, and a
follower who reconnects needs no backlog. The board is made and encoded once for all of them.
"""

import time
from collections.abc import Mapping

from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments.showing.own_pace import OwnPaceOverview, Sight, sight_of
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.view import Overview, overview_of
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Close
from hotcold_protocol.wire.tournaments.reports import TournamentPlace
from hotcold_server.eventsourcing.subscriptions import Subscriptions
from hotcold_server.frames import text_frame
from hotcold_server.matches.registry import Matches
from hotcold_server.matches.subscribers import Reader
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.players.names import Names
from hotcold_server.runtime.soon import Soon
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.tournaments.names import EntrantNames, renamed_state
from hotcold_server.tournaments.process_manager import TournamentAggregate
from hotcold_server.tournaments.screening import screened_state

GATHER_SECONDS = 0.05
SCORES_SECONDS = 0.5
"""How long a board is used before its live scores are looked at again."""
BOARD_BYTES_PER_SECOND = 50_000
"""A large board is sent less often, so that a phone can keep up with it."""


class Follower:
    __slots__ = ("board", "place", "player", "reader", "wants_board")

    def __init__(self, reader: Reader, player: str, wants_board: bool) -> None:
        self.reader, self.player, self.wants_board = reader, player, wants_board
        self.board = b""
        self.place: TournamentPlace | None = None
        """With `board`, what the reader was last sent."""


class Followers:
    def __init__(
        self,
        tournament: TournamentAggregate,
        matches: Matches,
        subscriptions: Subscriptions,
        tasks: Tasks,
        blocked: BlockedWords,
        names: Names,
    ) -> None:
        self.names = EntrantNames(names)
        self._tournament, self._matches, self._blocked = tournament, matches, blocked
        self._subscriptions, self._tasks = subscriptions, tasks
        self._all: dict[Reader, Follower] = {}
        self._soon: Soon | None = None
        self._board_due = 0.0
        self._overview: Overview | OwnPaceOverview | None = None
        self._overview_of: Tournament | None = None
        self._overview_names: Mapping[str, str] = {}
        self._boards: dict[tuple[bool, Sight], tuple[float, bytes]] = {}

    def __len__(self) -> int:
        return len(self._all)

    def add(self, follower: Follower) -> None:
        """It replaces an earlier follower on the same socket."""
        if not self._all:
            self._subscriptions.add(self._tournament)
            self._soon = Soon(self._send_to_all, self._tasks)
            self._soon.within(SCORES_SECONDS)
        self._all[follower.reader] = follower

    def remove(self, reader: Reader) -> None:
        if self._all.pop(reader, None) and not self._all and self._soon:
            self._subscriptions.remove(self._tournament.stream)
            self._soon.close()

    def on_change(self) -> None:
        if self._soon:
            self._soon.within(GATHER_SECONDS)

    def bring_up_to_date(self, reader: Reader) -> None:
        """Sends one follower what it lacks at once, so that an `ok` follows what it caused."""
        if follower := self._all.get(reader):
            self._send(follower, with_board=True)

    def disconnect(self, code: Close) -> None:
        for reader in list(self._all):
            reader.close(code)

    def overview(self) -> Overview | OwnPaceOverview:
        state = self._tournament.history.state
        assert state
        names = self.names.stored
        same = self._overview_of is state and self._overview_names is names
        if self._overview is None or not same:
            self._overview = overview_of(screened_state(renamed_state(state, names), self._blocked))
            self._overview_of, self._overview_names, self._boards = state, names, {}
        return self._overview

    def screened(self) -> Tournament:
        """The state, with its names as they may be shown."""
        return self.overview().state

    def board(self, every_table: bool = False, viewer: str | None = None) -> bytes:
        """The board as JSON."""
        overview, now = self.overview(), time.monotonic()
        sight = sight_of(overview.state, viewer)
        made_at, board = self._boards.get((every_table, sight), (0, b""))
        if isinstance(overview, OwnPaceOverview):
            board = board or encode(overview.board(sight))
        elif not board or now - made_at >= SCORES_SECONDS:
            in_play = self._matches_in_play(overview)
            made_at, board = now, encode(overview.board(in_play, every_table))
        self._boards[every_table, sight] = made_at, board
        return board

    def _matches_in_play(self, overview: Overview) -> dict[str, Match]:
        """The process manager keeps these current, by reading each to see if it has ended."""
        tables = overview.state.unfinished_tables
        held = (self._matches.held.get(table.code or "") for table in tables)
        return {one.code: one.history.state for one in held if one and one.history.state}

    def _send_to_all(self) -> None:
        assert self._soon
        # Scores change in the tables' matches, with no event in the tournament.
        self._soon.within(SCORES_SECONDS)
        if state := self._tournament.history.state:
            with_board = time.monotonic() >= self._board_due or state.ended is not None
            sent = [self._send(follower, with_board) for follower in list(self._all.values())]
            if any(sent):
                self._board_due = time.monotonic() + max(sent) / BOARD_BYTES_PER_SECOND

    def _send(self, follower: Follower, with_board: bool) -> int:
        """Gives the size of the board, if it sent one."""
        size = 0
        wanted = with_board and follower.wants_board
        if wanted and (board := self.board(viewer=follower.player)) != follower.board:
            follower.board, size = board, len(board)
            follower.reader.send(text_frame(board))
        if (place := self.overview().place(follower.player)) != follower.place:
            follower.place = place
            follower.reader.send(text_frame(encode(place)))
        return size
