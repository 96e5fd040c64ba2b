"""A player's calls beside whatever the terminal shows, and the two answers to one."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from hotcold_protocol.client import Client, Game, Refusal
from hotcold_protocol.terminal.text.open_matches import call_line, way_to
from hotcold_protocol.wire.calls import Call
from hotcold_protocol.wire.commands import DismissCall, TakeOver
from hotcold_protocol.wire.tournaments.commands import CancelChallenge, Challenge, Enter

_SETTLE_SECONDS = 0.4
"""A call may come just before the screen moves to its match, or hears of it in its own way."""
_TABLE_SECONDS = 4
"""How long to wait for an accepted challenge's table. It comes at once if the rival is free."""


class MoveOn(Exception):
    """Leaves what is on the screen for the board of the race `code`."""

    def __init__(self, code: str) -> None:
        self.code = code


class Inbox:
    def __init__(self, client: Client, name: str | None, on_screen: Callable[[Call], bool]) -> None:
        """`on_screen` says whether the screen has its own way to tell of a call."""
        self._client, self._name, self._on_screen = client, name, on_screen
        self._calls: tuple[Call, ...] = ()
        self._told: set[tuple[str, bool]] = set()

    @property
    def shown(self) -> list[Call]:
        return [call for call in self._calls if not self._on_screen(call)]

    @property
    def first_text(self) -> str:
        """The most urgent call. It is empty if there is none."""
        return "".join(map(self._text, self.shown[:1]))

    def line(self, slash: str) -> str:
        """The most urgent call, with what to type. It is empty if there is none."""
        if not (shown := self.shown):
            return ""
        more = f" And {len(shown) - 1} more: {slash}matches" * (len(shown) > 1)
        return self._with_answers(shown[0], slash) + more

    async def follow(self, tell: Callable[[str], None] | None) -> NoReturn:
        """Runs until it is cancelled. An interface that prints lines gives `tell`, and one that
        draws reads `line` instead."""
        with suppress(Refusal):
            followed = await self._client.follow_calls()
            async for _ in followed:
                # Not only at a change of the calls, since the screen may move on too.
                while calls := followed.current:
                    await asyncio.sleep(_SETTLE_SECONDS)
                    self._calls = tuple(call for call in followed.current if call in calls)
                    self._tell_of_new(tell)
                    await self._answer_by_looking()
                self._calls = ()
        await asyncio.Future[NoReturn]()

    def _tell_of_new(self, tell: Callable[[str], None] | None) -> None:
        for place, call in reversed([*enumerate(self.shown)]):
            if tell and (call.id, call.over) not in self._told:
                self._told.add((call.id, call.over))
                tell(self._text(call) if place else self._with_answers(call, ""))

    async def _answer_by_looking(self) -> None:
        """A match that has started and is on this screen need not call on other devices."""
        for call in self._calls:
            if call.kind == "started" and not call.over and self._on_screen(call):
                await self._client.request(DismissCall(call.id))

    async def go(self) -> Game | None:
        """Says yes to the most urgent call. It gives the match to go to, if that is the answer.
        For a race it raises `MoveOn`."""
        client, call = self._client, self._first()
        if call.kind == "race" and call.tournament and not call.over:
            await client.request(Enter(call.tournament))
            raise MoveOn(call.tournament)
        if call.over or not (call.match or call.player):
            raise Refusal("not_allowed", f"To see it: {way_to(call, client.server, self._name)}")
        if call.kind == "host" and call.match:
            await client.request(TakeOver(call.match))
        elif call.match:
            game = await client.watch(call.match)
            has_a_place = client.player in game.state.held or call.kind == "table"
            return await client.join(call.match) if has_a_place else game
        else:
            await client.request(Challenge(call.tournament or "", call.player))
            return await client.join(await self._table_of(call.tournament))
        return None

    async def _table_of(self, tournament: str | None) -> str:
        with suppress(TimeoutError):
            async with asyncio.timeout(_TABLE_SECONDS):
                async for calls in await self._client.follow_calls():
                    for call in calls:
                        ready = call.kind == "table" and not call.over
                        if ready and call.match and call.tournament == tournament:
                            return call.match
        raise Refusal("not_allowed", "You have accepted. You are called when the table is ready.")

    async def dismiss(self) -> None:
        call = self._first()
        if call.player and call.tournament:
            await self._client.request(CancelChallenge(call.tournament, call.player))
        elif call.needs_answer:
            raise Refusal("not_allowed", "That stays until you answer it, or its time is up.")
        else:
            await self._client.request(DismissCall(call.id))

    def _first(self) -> Call:
        if not self.shown:
            raise Refusal("not_allowed", "Nothing is waiting for you elsewhere.")
        return self.shown[0]

    def _text(self, call: Call) -> str:
        return call_line(call, self._client.now())

    def _with_answers(self, call: Call, slash: str) -> str:
        if call.over:
            answers = f"Type {slash}dismiss to clear this."
        elif call.player:
            answers = f"Type {slash}go to accept, or {slash}dismiss to decline."
        elif call.kind == "host":
            answers = f"Type {slash}go to stay the host."
        else:
            answers = f"Type {slash}go{f' or {slash}dismiss' * (not call.needs_answer)}."
        return f"{self._text(call)} {answers}"
