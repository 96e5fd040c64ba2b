"""One socket's commands: each is decoded, kept in order within its match, and answered once."""

import asyncio
import secrets
from collections import deque
from collections.abc import Coroutine
from typing import Any, cast, get_args

from msgspec.structs import replace

from hotcold_protocol.rules.decide import Decision
from hotcold_protocol.rules.draft import Repeat
from hotcold_protocol.rules.identity.codes import player_id, read_code
from hotcold_protocol.rules.identity.names import typed_name
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import command_id, decode_command, encode
from hotcold_protocol.wire.replies import Close, Error, Ok, Refusal, Reply, Welcome
from hotcold_protocol.wire.tournaments.commands import GetHunts, GetProgress
from hotcold_protocol.wire.vocabulary import PROTOCOL
from hotcold_server import limits
from hotcold_server.clock import Clock
from hotcold_server.errors import Newer
from hotcold_server.frames import text_frame
from hotcold_server.limits import Allowance
from hotcold_server.logs import log
from hotcold_server.matches.registry import Matches
from hotcold_server.matchmaking.code_guard import UNKNOWN, CodeGuard
from hotcold_server.metrics import Metrics
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.sockets.caller import Caller
from hotcold_server.sockets.connection import Connection
from hotcold_server.sockets.handlers import Handlers
from hotcold_server.sockets.naming import BEFORE_A_SEAT_SECONDS, TAKES_A_SEAT, Naming

_MOVES = frozenset(get_args(c.Move)) - {c.TakeOver}
"""These need no handler, and go straight to their match's aggregate. A guess is one."""
_SLOW = frozenset(
    (
        c.GetReview,
        c.TryAgain,
        c.GetAccuracy,
        c.GetStage,
        c.GetSummary,
        c.GetQr,
        c.GetOpen,
        c.GetStats,
        GetHunts,
        GetProgress,
    )
)
"""These change nothing and can take seconds. They have a queue of their own, so no guess waits for
them. It runs one at a time, so no socket can fill the workers."""
_ABOUT_THE_NAME = TAKES_A_SEAT | {c.SetName}
_SLOW_QUEUE = "slow"
LARGE_REPLY_BYTES = 2**16


class Session:
    __slots__ = (
        "_caller",
        "_clock",
        "_connection",
        "_guard",
        "_handlers",
        "_held",
        "_in_flight",
        "_matches",
        "_metrics",
        "_naming",
        "_paused",
        "_rate",
        "_slow_task",
        "_tasks",
        "_unknown_codes",
        "_waiting",
    )

    def __init__(
        self,
        matches: Matches,
        handlers: Handlers,
        commands_per_second: float,
        naming: Naming,
        guard: CodeGuard,
        clock: Clock,
        tasks: Tasks,
        metrics: Metrics,
        connection: Connection,
    ) -> None:
        self._connection, self._matches, self._handlers = connection, matches, handlers
        self._clock, self._tasks, self._metrics = clock, tasks, metrics
        self._naming, self._guard = naming, guard
        rate = commands_per_second
        self._rate = Allowance(rate, max(rate, 1)) if rate else None
        self._unknown_codes: Allowance | None = None
        self._caller: Caller | None = None
        self._waiting: dict[str, deque[c.Command]] = {}
        """The command that is being handled and those behind it: for each match by its code, and
        for the slow commands. A code is in capitals, so it is never `_SLOW_QUEUE`."""
        self._held: deque[tuple[bytes, bool]] | None = None
        """The messages that have come while the player's name is being read or stored."""
        self._slow_task: asyncio.Task[None] | None = None
        self._in_flight = 0
        self._paused = False

    @property
    def greeted(self) -> bool:
        return self._caller is not None

    def receive(self, message: bytes, text: bool) -> None:
        self._in_flight += 1
        if self._in_flight > limits.COMMANDS_IN_FLIGHT and not self._paused:
            self._paused = True
            self._connection.pause_reading()
        if self._held is None:
            self._take(message, text)
        else:
            self._held.append((message, text))

    def _take(self, message: bytes, text: bool, name_is_fresh: bool = False) -> None:
        try:
            if self._rate:
                self._spend(self._rate)
            if not text:
                raise Refusal("bad_message", "A command is a text frame, and that was binary.")
            command = decode_command(message)
            if (caller := self._caller) is None:
                self._greet(command)
            elif type(command) not in _ABOUT_THE_NAME:
                self._dispatch(command, caller)
            elif type(command) is c.SetName:
                self._hold_the_rest(self._handle(command, caller))
            elif name_is_fresh or caller.named_in_hello:
                self._dispatch(command, caller)
            else:
                self._hold_the_rest(self._dispatch_under_new_name(command, caller))
        except Refusal as refusal:
            self._refuse(command_id(message), refusal)

    def _hold_the_rest(self, work: Coroutine[Any, Any, object]) -> None:
        """Later messages wait for this work, so that they keep their order and get the name."""
        held = self._held = deque[tuple[bytes, bool]]()

        def release(task: asyncio.Task[Any]) -> None:
            self._held = None
            while held and self._held is None and not task.cancelled():
                self._take(*held.popleft(), name_is_fresh=True)
            if self._held is not None:
                self._held.extend(held)

        self._tasks.start(work).add_done_callback(release)

    async def _dispatch_under_new_name(self, command: c.Command, caller: Caller) -> None:
        await self._naming.follow(caller, BEFORE_A_SEAT_SECONDS)
        try:
            self._dispatch(command, caller)
        except Refusal as refusal:
            self._refuse(command.id, refusal)

    def on_round_trip(self, milliseconds: int) -> None:
        """It travels with the sender of each command, so a guess has nothing more to do."""
        if self._caller and self._caller.player.round_trip_ms != milliseconds:
            self._caller.player = replace(self._caller.player, round_trip_ms=milliseconds)

    def end(self) -> None:
        if self._caller:
            self._caller.end()
        if self._slow_task:
            self._slow_task.cancel()
            self._slow_task = None

    def _dispatch(self, command: c.Command, caller: Caller) -> None:
        given: str | None = getattr(command, "match", None)
        if given is None:
            if tournament := getattr(command, "tournament", None):
                self._read_code(tournament, caller)
            if type(command) in _SLOW:
                self._queue_slow(command, caller)
            else:
                self._tasks.start(self._handle(command, caller))
            return
        code = given if given in caller.subscriptions else self._read_code(given, caller)
        if code != given:
            command = replace(command, match=code)
        if code in self._waiting:
            self._waiting[code].append(command)
        elif type(command) in _MOVES:
            match = self._matches.get(code)
            match.aggregate.submit(caller.player, cast(c.Move, command), self._on_decided)
        elif type(command) in _SLOW:
            self._queue_slow(command, caller)
        else:
            self._waiting[code] = deque([command])
            self._tasks.start(self._handle_in_order(code, caller))

    def _queue_slow(self, command: c.Command, caller: Caller) -> None:
        if waiting := self._waiting.get(_SLOW_QUEUE):
            if len(waiting) >= limits.SLOW_COMMANDS:
                why = f"This socket has {limits.SLOW_COMMANDS} slow commands waiting."
                raise Refusal("rate_limited", why)
            waiting.append(command)
        elif not caller.gone:
            self._waiting[_SLOW_QUEUE] = deque([command])
            self._slow_task = self._tasks.start(self._handle_in_order(_SLOW_QUEUE, caller))

    def _on_decided(self, move: c.Move, decision: Decision) -> None:
        if isinstance(decision, Refusal):
            self._refuse(move.id, decision)
            return
        assert self._caller
        if followed := self._caller.subscriptions.get(move.match):
            match, subscription = followed
            if not subscription.live:
                # The log was rolled back and is being sent again. An `ok` must follow its events.
                match.subscribers.send_backlog(subscription)
        if move.id is None:
            self._answer("repeat" if type(decision) is Repeat else "ok", None)
        elif type(decision) is Repeat:
            self._answer("repeat", Ok(move.id, seq=decision.seq, repeat=True))
        elif type(move) is c.Rename:
            refused = self._naming.words.blocks(typed_name(move.name))
            self._answer("ok", Ok(move.id, name_refused=refused))
        else:
            self._answer("ok", Ok(move.id))

    async def _handle_in_order(self, queue: str, caller: Caller) -> None:
        waiting = self._waiting[queue]
        while waiting:
            command, refusal = waiting[0], None
            try:
                if type(command) in _MOVES:
                    match = self._matches.get(queue)
                    match.aggregate.submit(caller.player, cast(c.Move, command), self._on_decided)
                elif type(command) in _SLOW and queue != _SLOW_QUEUE:
                    self._queue_slow(command, caller)
                else:
                    refusal = await self._handle(command, caller)
            except Refusal as not_taken:
                self._refuse(command.id, not_taken)
            waiting.popleft()
            # The store is away. Refuse the rest now, or each would wait out a timeout of its own.
            while waiting and refusal and refusal.code == "unavailable":
                self._refuse(waiting.popleft().id, refusal)
        del self._waiting[queue]

    async def _handle(self, command: c.Command, caller: Caller) -> Refusal | None:
        try:
            ok = await self._handlers.handle(caller, command)
        except Exception as error:
            if not isinstance(error, Refusal):
                log.exception("command_failed", command=type(command).__name__)
                error = Refusal("unavailable", "The server failed at that. Send it again.")
            self._refuse(command.id, error)
            return error
        if command.id is not None:
            frame = text_frame(encode(replace(ok, re=command.id)))
            if len(frame) > LARGE_REPLY_BYTES:
                await self._connection.send_large(frame)
            else:
                self._connection.send(frame)
        self._answer("ok", None)
        return None

    def _greet(self, command: c.Command) -> None:
        if not isinstance(command, c.Hello):
            raise Refusal("hello_first", "Say hello before any other command.")
        token = command.token or secrets.token_urlsafe(24)
        id = player_id(token)
        typed, words = typed_name(command.name or ""), self._naming.words
        refused = words.blocks(typed)
        name = typed if typed and not refused else words.made_up_name(id)
        player = Player(id, name, command.bot)
        caller = self._caller = Caller(self._connection, player, token, named_in_hello=bool(typed))
        if typed or not command.token:
            self._welcome(command, caller, refused)
        else:
            self._hold_the_rest(self._welcome_back(command, caller))

    async def _welcome_back(self, hello: c.Hello, caller: Caller) -> None:
        """A store that is away keeps nobody out: the name follows when it is back."""
        if not await self._naming.read(caller):
            self._tasks.start(self._naming.catch_up(caller))
        self._welcome(hello, caller, refused=False)

    def _welcome(self, hello: c.Hello, caller: Caller, refused: bool) -> None:
        id, name, now = caller.player.id, caller.player.name, self._clock()
        self._answer("ok", Welcome(id, caller.token, name, PROTOCOL, now, hello.id, refused))
        if not hello.bot:
            self._connection.measure_round_trip()

    def _spend(self, rate: Allowance) -> None:
        if not rate.available():
            raise Refusal("rate_limited", f"That is more than {rate.rate:g} commands a second.")
        rate.spend()

    def _read_code(self, typed: str, caller: Caller) -> str:
        """Refuses a socket that has tried too many codes of matches that do not exist."""
        code = read_code(typed)
        if code not in caller.subscriptions and code not in caller.tournaments:
            self._guard.check(self._unknown_codes)
        return code

    def _refuse(self, id: int | None, refusal: Refusal) -> None:
        if refusal.code in UNKNOWN:
            self._unknown_codes = self._guard.missed(self._unknown_codes)
        self._answer(refusal.code, Error(refusal.code, refusal.message, id))
        if isinstance(refusal, Newer):
            # The client reconnects, and may then reach a node that has been upgraded.
            self._connection.close(Close.RESTARTING)

    def _answer(self, outcome: str, reply: Reply | None) -> None:
        self._metrics.commands[outcome] += 1
        if reply is not None:
            self._connection.send(text_frame(encode(reply)))
        self._in_flight -= 1
        if self._paused and self._in_flight < limits.COMMANDS_IN_FLIGHT // 2:
            self._paused = False
            self._connection.resume_reading()
