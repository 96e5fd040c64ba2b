"""Choosing the race in a lobby or for a rematch, and the warnings before walking out of a game."""

from msgspec.structs import replace

from hotcold_protocol.rules.game import ranking
from hotcold_protocol.rules.room.lobby import change_refusal
from hotcold_protocol.terminal.commands import hosting
from hotcold_protocol.terminal.commands.numbers import read_number
from hotcold_protocol.terminal.session.rematches import play_again
from hotcold_protocol.terminal.session.session import PlaySession
from hotcold_protocol.wire import commands as c

_DAILY = "This is your one try today, so giving up spends it and ends your streak."


def may_choose(session: PlaySession) -> bool:
    """Whether the player hosts a lobby, or could open a rematch and choose there."""
    state, room = session.state, session.room
    if state.ended is None:
        return session.hosting and change_refusal(state) is None
    hosts = room is not None and room.host == session.me and room.phase != "playing"
    race = state.settings.seats > 1 and not session.played_once
    return hosts and race and session.may_rematch


def key_labels(session: PlaySession) -> dict[str, str]:
    """What one press of each key changes to."""
    settings = session.state.settings
    shown = settings.spectators_see == "everything"
    return {
        "race": "as duel" if settings.format == "sprint" else "as Rush",
        "spectators": "hide clues" if shown else "show clues",
    }


async def choose_race(session: PlaySession, text: str) -> None:
    """Takes `rush` or `duel`, a length, or both. With neither, it changes to the other format."""
    kind, _, length = text.lower().partition(" ")
    rush = session.state.settings.format == "sprint"
    if kind in ("rush", "duel", ""):
        rush = kind == "rush" if kind else not rush
    elif kind[0].isalpha():
        raise ValueError("Add rush or duel, and a length if you like: /race rush 3")
    else:
        length = text
    number = read_number(length) if length else None
    change = c.SetRace("", "sprint", number) if rush else c.SetRace("", "duel", rounds=number)
    await _change(session, change)


async def choose_spectators(session: PlaySession, text: str) -> None:
    """Takes `on` or `off`. With neither, it changes to the other."""
    shown = session.state.settings.spectators_see == "everything"
    show = hosting.read_switch(text) if text else not shown
    await _change(session, c.SetRace("", spectators_see="everything" if show else "progress"))


async def _change(session: PlaySession, change: c.SetRace) -> None:
    """After a match, the change is for its rematch. People get time to read it, and bots none."""
    rematch = session.state.ended is not None and may_choose(session)
    if rematch:
        await play_again(session, "", hold_start=True)
    await session.client.request(replace(change, match=session.game.code))
    state = session.state
    only_bots = all(seat.automatic for seat in state.present if seat.id != session.me)
    if rematch and only_bots and len(state.present) == state.settings.seats:
        await session.game.start()


def before_resigning(session: PlaySession, _: str) -> str | None:
    daily = session.state.created.kind == "daily" and session.game.turn
    return f"{_DAILY} Give up?" if daily else None


def before_quitting(session: PlaySession, text: str) -> str | None:
    """Quitting keeps a seat, except a solo game's and a guest's."""
    return before_leaving(session, text) if session.alone or session.options.guest else None


def before_leaving(session: PlaySession, text: str) -> str | None:
    state = session.state
    if session.seated and state.created.kind == "daily":
        return f"{_DAILY} Give up?"
    if session.alone and session.has_guessed:
        return "That gives up this game, and it counts as a miss. Give up?"
    cost = _cost_of_leaving(session)
    handover = hosting.before_leaving(session, text)
    return f"{cost} {handover or 'Leave?'}" if cost else handover


def _cost_of_leaving(session: PlaySession) -> str | None:
    state, round = session.state, session.state.round
    if not (session.seated and round and state.begun) or state.old.ignores_absence:
        return None
    hunt = round.hunts.get(session.me)
    finished = round.number == state.settings.rounds and hunt and hunt.status != "playing"
    if finished or ranking.contenders(state) == [session.me]:
        return None
    return "Whoever leaves a race is placed below those who stay, and cannot win it."
