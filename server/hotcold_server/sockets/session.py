"""One player on one socket: each command is read, put in order, and answered exactly once."""

import secrets
from collections import deque
from typing import TYPE_CHECKING, cast, get_args

from msgspec.structs import replace

from hotcold_protocol.rules.codes import player_id, read_code
from hotcold_protocol.rules.decide import Decision
from hotcold_protocol.rules.draft import Repeat
from hotcold_protocol.rules.names import read_name
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import command_id, decode_command, encode
from hotcold_protocol.wire.replies import Error, Ok, Refusal, Reply, Welcome
from hotcold_protocol.wire.vocabulary import PROTOCOL
from hotcold_server import limits
from hotcold_server.limits import Allowance
from hotcold_server.logs import log
from hotcold_server.sockets.errands import Errands
from hotcold_server.sockets.frames import text_frame
from hotcold_server.sockets.link import Link

if TYPE_CHECKING:
    from hotcold_server.node import Node

_MOVES = frozenset(get_args(c.Move))


class Session:
    __slots__ = (
        "_errands",
        "_in_flight",
        "_lanes",
        "_link",
        "_metrics",
        "_node",
        "_paused",
        "_rate",
        "_unknown_codes",
    )

    def __init__(self, link: Link, node: "Node") -> None:
        self._link, self._node, self._metrics = link, node, node.matches.metrics
        rate = node.config.commands_per_second
        self._rate = Allowance(rate, max(rate, 1)) if rate else None
        self._unknown_codes: Allowance | None = None
        self._errands: Errands | None = None
        # For each match with a command of several steps under way, the commands behind it.
        self._lanes: dict[str, deque[c.Command]] = {}
        self._in_flight = 0
        self._paused = False

    @property
    def greeted(self) -> bool:
        return self._errands is not None

    def receive(self, message: bytes, text: bool) -> None:
        self._in_flight += 1
        if self._in_flight > limits.COMMANDS_IN_FLIGHT and not self._paused:
            self._paused = True
            self._link.transport.pause_reading()
        try:
            if self._rate:
                self._spend(self._rate)
            if not text:
                raise Refusal("bad_message", "A command is a text frame, and that was binary.")
            command = decode_command(message)
            if self._errands is None:
                self._greet(command)
            else:
                self._dispatch(command, self._errands)
        except Refusal as refusal:
            self._refuse(command_id(message), refusal)

    def end(self) -> None:
        if self._errands:
            self._errands.end()

    def _spend(self, rate: Allowance) -> None:
        if not rate.available():
            most = self._node.config.commands_per_second
            raise Refusal("rate_limited", f"That is more than {most:g} commands a second.")
        rate.spend()

    def _greet(self, command: c.Command) -> None:
        if not isinstance(command, c.Hello):
            raise Refusal("hello_first", "Say hello before any other command.")
        token = command.token or secrets.token_urlsafe(24)
        id = player_id(token)
        player = Player(id, read_name(command.name, id), command.bot)
        self._errands = Errands(self._link, self._node, player, token)
        now = self._node.matches.clock()
        self._answer("ok", Welcome(id, token, player.name, PROTOCOL, now, command.id))

    def _dispatch(self, command: c.Command, errands: Errands) -> None:
        typed: str | None = getattr(command, "match", None)
        if typed is None:
            self._node.tasks.start(self._run(command, errands))
            return
        code = typed if typed in errands.subscriptions else self._unfamiliar(typed, errands)
        if code in self._lanes:
            self._lanes[code].append(command)
        elif type(command) in _MOVES:
            # The path of a guess: no task, just a place in the match's queue.
            self._node.matches.get(code).submit(errands.player, cast(c.Move, command), self._moved)
        else:
            self._lanes[code] = deque([command])
            self._node.tasks.start(self._run_lane(code, errands))

    def _unfamiliar(self, typed: str, errands: Errands) -> str:
        code, allowance = read_code(typed), self._unknown_codes
        if code not in errands.subscriptions and allowance and not allowance.available():
            raise Refusal("rate_limited", "That was too many unknown codes. Wait a few seconds.")
        return code

    def _moved(self, command: c.Move, decision: Decision) -> None:
        if isinstance(decision, Refusal):
            self._refuse(command.id, decision)
        elif command.id is None:
            self._answer("repeat" if type(decision) is Repeat else "ok", None)
        elif type(decision) is Repeat:
            self._answer("repeat", Ok(command.id, seq=decision.seq, repeat=True))
        else:
            self._answer("ok", Ok(command.id))

    async def _run_lane(self, code: str, errands: Errands) -> None:
        lane = self._lanes[code]
        while lane:
            refusal = None
            if type(lane[0]) in _MOVES:
                try:
                    match = self._node.matches.get(code)
                    match.submit(errands.player, cast(c.Move, lane[0]), self._moved)
                except Refusal as no_code:
                    self._refuse(lane[0].id, no_code)
            else:
                refusal = await self._run(lane[0], errands)
            lane.popleft()
            # Each of these would only wait out a timeout of its own.
            while lane and refusal and refusal.code == "unavailable":
                self._refuse(lane.popleft().id, refusal)
        del self._lanes[code]

    async def _run(self, command: c.Command, errands: Errands) -> Refusal | None:
        try:
            ok = await errands.run(command)
        except Exception as error:
            if not isinstance(error, Refusal):
                log.exception("command_failed", command=type(command).__name__)
                error = Refusal("unavailable", "The server failed at that. Send it again.")
            self._refuse(command.id, error)
            return error
        self._answer("ok", None if command.id is None else replace(ok, re=command.id))
        return None

    def _refuse(self, id: int | None, refusal: Refusal) -> None:
        if refusal.code == "no_such_match":
            if self._unknown_codes is None:
                rate, burst = limits.UNKNOWN_CODES_PER_SECOND, limits.UNKNOWN_CODES
                self._unknown_codes = Allowance(rate, burst)
            self._unknown_codes.spend()
        self._answer(refusal.code, Error(refusal.code, refusal.message, id))

    def _answer(self, outcome: str, reply: Reply | None) -> None:
        self._metrics.commands[outcome] += 1
        if reply is not None:
            self._link.send(text_frame(encode(reply)))
        self._in_flight -= 1
        if self._paused and self._in_flight < limits.COMMANDS_IN_FLIGHT // 2:
            self._paused = False
            self._link.transport.resume_reading()
