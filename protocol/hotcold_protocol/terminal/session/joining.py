"""Creating, joining and quick match, each of which takes several commands."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Literal

from msgspec.structs import asdict

from hotcold_protocol.client import Client, Game, Refusal
from hotcold_protocol.client.address import Target, match_link
from hotcold_protocol.client.tournament import tournament_link
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.inbox import Inbox, MoveOn
from hotcold_protocol.terminal.session.session import Output
from hotcold_protocol.terminal.text.briefing import command_line
from hotcold_protocol.terminal.text.outcomes import winners
from hotcold_protocol.wire.commands import AddBot, CancelQuick, Create, FindMoved, Quick
from hotcold_protocol.wire.replies import relayed_refusal
from hotcold_protocol.wire.vocabulary import BotLevel

Choice = Literal["bot", "go", "dismiss", "quit"]
"""What a player may do while they wait for a stranger. `go` and `dismiss` answer a call."""

BOT_OFFER_SECONDS = 4
_OTHER_NAME = "To reach a seat that you took under another --name or --server, give the same again."


async def create(client: Client, command: Create, bots: int, level: BotLevel) -> Game:
    fields = {field: value for field, value in asdict(command).items() if value is not None}
    try:
        game = await client.create(**fields)
    except Refusal as refusal:
        advice = " `hotcold matches` lists yours." * (refusal.code == "limit_reached")
        raise relayed_refusal(refusal.code, refusal.message + advice) from None
    for number in range(bots):
        await client.request(AddBot(game.code, level, f"bot {number}"))
    return game


async def join(client: Client, target: Target, seat: bool, output: Output) -> Game:
    """Takes a seat, or races the ghost if that is what the code stands for. An old link shows its
    result to those who were there, and takes anybody else to where its room is now. A lobby that a
    race has replaced raises `MoveOn`."""
    # Watch first, so that no seat is taken in a match that this client cannot read.
    game = await client.watch(target.code)
    if not seat:
        return game
    if game.state.created.kind == "ghost_offer":
        await client.unwatch(game)
        return await client.race_ghost(target.code)
    if race := await race_in_place_of(client, game, target.invitation):
        # Somebody who is too late to enter is still shown its board.
        with suppress(Refusal):
            await client.enter(race)
        await client.unwatch(game)
        raise MoveOn(race)
    if game.state.ended:
        room = await game.follow_room(target.invitation)
        was_there = game.state.ever_seated(client.player) or game.state.ever_hosted(client.player)
        if room.phase != "over" and not was_there:
            output.say(_old_result(client, game))
            await client.unwatch(game)
            return await join(client, target._replace(code=room.current), seat, output)
        if was_there or room.you.can_rematch:
            return game
    try:
        return await client.join(target.code, target.invitation)
    except Refusal as refusal:
        if refusal.code not in ("match_full", "not_invited"):
            raise
        verb = "replay" if game.state.ended else "watch"
        command = command_line(verb, match_link(client.server, target.code))
        said = [refusal.message, f"To {verb}: {command}"]
        if refusal.code == "match_full" and not game.state.ended:
            said.insert(1, _OTHER_NAME)
        if table := game.state.created.table:
            link = tournament_link(client.server, table.tournament)
            said[-1] = f"For its tournament: {command_line('play', link)}"
        raise relayed_refusal(refusal.code, " ".join(said)) from None


def _old_result(client: Client, game: Game) -> str:
    state, replay = game.state, command_line("replay", match_link(client.server, game.code))
    result = winners(state, state.ended, None) if state.ended else ""
    return f"That link's match is over, and this is its room now. {result} To see it: {replay}"


async def race_in_place_of(client: Client, game: Game, invitation: str | None) -> str | None:
    """The code of the race to play any time that this lobby's host opened instead, if they did."""
    if game.state.stopped_seq is None or game.state.round:
        return None
    return (await client.request(FindMoved(game.code, invitation))).tournament


async def quick(
    client: Client,
    asked: Quick,
    level: BotLevel,
    inbox: Inbox,
    wait: Callable[[list[str]], Coroutine[Any, Any, Choice]],
) -> Game | None:
    """Waits for a stranger, or until the player chooses something else. `wait` fills that time,
    and is given anything that must be said of their last choice."""
    said: list[str] = []
    while True:
        pairing = asyncio.create_task(client.quick(rush=asked.rush, listed=asked.listed))
        try:
            choice = await first_of(_paired(pairing), wait(said))
            if choice is None:
                return pairing.result()
            if choice == "quit":
                return None
            # Cancel first: if a stranger was paired at this moment, that match is played instead.
            await client.request(CancelQuick())
            with suppress(Refusal):
                return await pairing
        finally:
            pairing.cancel()
        if choice == "bot":
            return await client.quick(level, rush=asked.rush, listed=asked.listed)
        said = []
        try:
            if choice == "dismiss":
                await inbox.dismiss()
            elif game := await inbox.go():
                return game
        except Refusal as refusal:
            said = [harmless(refusal.message)]


async def _paired(pairing: asyncio.Task[Game]) -> None:
    await asyncio.wait([pairing])
