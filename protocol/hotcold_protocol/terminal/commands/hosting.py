"""A host's commands, and the warnings that come before those that cannot be undone."""

import secrets
from typing import get_args

from hotcold_protocol.rules.room.hosting import forfeiter
from hotcold_protocol.rules.view import sees_as_host
from hotcold_protocol.terminal.commands.numbers import read_number
from hotcold_protocol.terminal.session.session import PlaySession
from hotcold_protocol.terminal.text import briefing, roster, words
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.vocabulary import BotLevel

_SWITCH = {"on": True, "yes": True, "off": False, "no": False}
_FORFEIT = "You play in this match, so cutting a rival short means that you cannot win it."


def read_switch(text: str) -> bool:
    if text.lower() not in _SWITCH:
        raise ValueError("Add on or off.")
    return _SWITCH[text.lower()]


def one_player(session: PlaySession, text: str) -> str:
    player, rest = roster.find_player(session.state, text)
    if rest:
        raise ValueError("Name one player, and nothing more.")
    return player


async def add_bot(session: PlaySession, text: str) -> None:
    levels: dict[str, BotLevel] = {level: level for level in get_args(BotLevel)}
    level = levels.get(text.lower() or session.options.bot_level)
    if level is None:
        raise ValueError(f"The bots' levels are {words.listed(list(levels))}.")
    await session.client.request(c.AddBot(session.game.code, level, secrets.token_hex(8)))


async def remove(session: PlaySession, text: str) -> None:
    await session.client.request(c.Remove(session.game.code, one_player(session, text)))


async def readmit(session: PlaySession, text: str) -> None:
    player = one_player(session, text)
    if not session.state.removed(player):
        raise ValueError("That player was not removed.")
    await session.client.request(c.Readmit(session.game.code, player))


async def free_seat(session: PlaySession, text: str) -> None:
    await session.client.request(c.FreeSeat(session.game.code, one_player(session, text)))


async def rename(session: PlaySession, text: str) -> None:
    player, name = roster.find_player(session.state, text)
    if not name:
        raise ValueError("Give the new name too.")
    if (await session.client.request(c.Rename(session.game.code, name, player))).name_refused:
        session.output.say(briefing.name_refused())


async def set_seats(session: PlaySession, text: str) -> None:
    """Takes a number of seats, or with a sign how many more or fewer."""
    seats = read_number(text) + session.state.settings.seats * text.startswith(("+", "-", "−"))
    await session.client.request(c.SetRoom(session.game.code, seats=seats))


async def set_latecomers(session: PlaySession, text: str) -> None:
    await session.client.request(c.SetRoom(session.game.code, late_join=read_switch(text)))


async def set_reactions(session: PlaySession, text: str) -> None:
    await session.client.request(c.SetRoom(session.game.code, reactions=read_switch(text)))


async def end_round(session: PlaySession, _: str) -> None:
    await session.client.request(c.EndRound(session.game.code, len(session.state.rounds)))


async def show_desk(session: PlaySession, _: str) -> None:
    if session.options.full_screen:
        session.at_desk = not session.at_desk
    else:
        session.output.show("Desk", roster.lines(session.state, session.away, session.me))


def before_end_round(session: PlaySession, _: str) -> str | None:
    round = session.state.round
    hunts = round.hunts.items() if round and round.open else ()
    hunting = [player for player, hunt in hunts if hunt.status == "playing"]
    return f"{_FORFEIT} End the round?" if _forfeits(session, hunting) else None


def before_end_match(session: PlaySession, _: str) -> str | None:
    if not session.hosting:
        return None
    forfeit = f"{_FORFEIT} " * _forfeits(session, [seat.id for seat in session.state.present])
    return f"{forfeit}End the match for everyone, with the results so far?"


def before_remove(session: PlaySession, text: str) -> str | None:
    state, player = session.state, one_player(session, text)
    played = any(player in round.hunts for round in state.rounds)
    if played and _forfeits(session, [player]):
        return f"{_FORFEIT} Remove {words.name(state, player)}?"
    return None


def before_sitting(session: PlaySession, _: str) -> str | None:
    if session.hosting and sees_as_host(session.state, session.me):
        return "Once you have sat, you no longer see everyone's clues in this match. Take a seat?"
    return None


def before_standing_up(session: PlaySession, _: str) -> str | None:
    for_good = session.hosting and session.seated and session.state.round
    return "The match has begun, so you cannot sit again. Give up your seat?" if for_good else None


def before_leaving(session: PlaySession, _: str) -> str | None:
    others = [seat for seat in session.state.present if seat.id != session.me]
    if not session.hosting or all(seat.automatic for seat in others):
        return None
    instead = "/stand gives up only your seat" if session.seated else "/quit keeps it yours"
    return f"That hands the room to another player, where {instead}. Leave?"


def _forfeits(session: PlaySession, cut_short: list[str]) -> bool:
    return session.hosting and forfeiter(session.state, cut_short) is not None
