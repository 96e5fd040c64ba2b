"""What players and spectators share with each other: reactions and view links."""

from typing import get_args

from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import sees_as_host
from hotcold_protocol.terminal.commands import hosting
from hotcold_protocol.terminal.session.session import PlaySession
from hotcold_protocol.terminal.text import briefing, words
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.stage import Reacted
from hotcold_protocol.wire.vocabulary import Reaction

REACTIONS: tuple[Reaction, ...] = get_args(Reaction)


def reaction_text(state: Match, reacted: Reacted) -> str:
    sender = words.name(state, reacted.player) if reacted.player else "The crowd"
    return f"{sender}: {reacted.reaction}" + f" ×{reacted.count:,}" * (reacted.count > 1)


def take_reactions(session: PlaySession) -> list[Reacted]:
    """Those that have come since the last call. A muted session drops them."""
    fresh = list(session.game.reactions)
    session.game.reactions.clear()
    return [] if session.muted else fresh


def may_react(session: PlaySession) -> bool:
    has_company = session.state.settings.seats > 1 or not session.state.seated(session.me)
    allowed = session.room is not None and session.state.settings.takes_reactions
    return allowed and (has_company or session.game.watchers > 0)


async def react(session: PlaySession, text: str) -> None:
    known: dict[str, Reaction] = {
        **{name: name for name in REACTIONS},
        **{str(n): r for n, r in enumerate(REACTIONS, 1)},
    }
    if text.lower() not in known:
        raise ValueError(f"The reactions are {words.listed(list(REACTIONS))}.")
    await session.client.request(c.React(session.game.code, known[text.lower()]))


async def toggle_mute(session: PlaySession, _: str) -> None:
    session.muted = not session.muted
    session.output.say("Reactions are muted." if session.muted else "Reactions show again.")


def view_notice(state: Match, me: str | None) -> str:
    """Tells the players that somebody outside can see clues, for as long as that is so."""
    if not state.views or state.ended:
        return ""
    names = {player: words.name(state, player) for player in state.views if player in state.seats}
    makers = ["you" if player == me else names.get(player, "the host") for player in state.views]
    return f"View link shared by {words.listed(makers)}"


def before_sharing(session: PlaySession, _: str) -> str | None:
    if session.me in session.state.views or not (session.seated or session.hosting):
        return None
    return (
        f"Whoever holds a view link sees {_whose(session)} clues live, and could help a player. "
        "The players are told that it exists. Make one?"
    )


async def share_view(session: PlaySession, _: str) -> None:
    link = await session.game.share_view()
    lines = [
        f"This shows {_whose(session)} clues live, so whoever holds it could help a player:",
        f"  {briefing.command_line('watch', link)}",
        "or in a browser:",
        f"  {link}",
        "It lasts through rematches, until you type /unview or your role changes.",
    ]
    session.output.show("Your view link", lines)


async def withdraw_view(session: PlaySession, text: str) -> None:
    player = hosting.one_player(session, text) if text else None
    if (player or session.me) not in session.state.views:
        raise ValueError("There is no such view link.")
    await session.client.request(c.WithdrawView(session.game.code, player))
    session.output.say("That view link no longer works.")


def _whose(session: PlaySession) -> str:
    return "everyone's" if sees_as_host(session.state, session.me) else "your"
