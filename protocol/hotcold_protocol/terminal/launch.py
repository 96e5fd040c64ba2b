"""`play`, `watch` and `replay` from start to finish, in either interface."""

import io
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from hotcold_protocol.analysis.verify import Verification
from hotcold_protocol.client import Client, Game, Refusal, connect
from hotcold_protocol.rules.names import harmless
from hotcold_protocol.terminal.briefing import KINDS
from hotcold_protocol.terminal.identity import NotKept, load_token
from hotcold_protocol.terminal.pipes import write
from hotcold_protocol.terminal.plain import Plain
from hotcold_protocol.terminal.playback import Playback, recite
from hotcold_protocol.terminal.sitting import Sitting, Visit, Voice
from hotcold_protocol.wire.events import AnyEvent


class Interface(Voice, Protocol):
    async def wants_bot(self, notes: list[str]) -> bool:
        """Fills the wait for a stranger, until the player asks for a bot or gives up."""

    async def run(self, sitting: Sitting) -> None: ...


Entrance = Callable[[Client, Interface], Awaitable[Game | None]]

_LOST = "The server no longer has this match: it may have restarted without keeping games."
_AS_GUEST = "You play as a new player, whose seat and records end with this visit."
# A person at the screen can quit when they like, but a script needs an end.
_PATIENCE_SECONDS = {"screen": 3600, "plain": 60}


def _full_screen(plain: bool) -> bool:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    return at_terminal and not plain and os.environ.get("TERM") != "dumb"


async def sit(server: str, entrance: Entrance, visit: Visit, plain: bool) -> None:
    """Enters a match, and stays for it and its rematches until the player quits."""
    interface: Interface
    if full_screen := _full_screen(plain):
        # Imported here, so that a plain game starts without prompt_toolkit.
        from hotcold_protocol.terminal.screen.live import Live

        interface = Live()
    else:
        interface = Plain()
    try:
        # A watcher is nobody, so that a host's projector shows no more than any spectator sees.
        token = None if visit.watching else load_token(server, visit.name)
    except NotKept as error:
        token, warnings = None, (*visit.warnings, f"{error} {_AS_GUEST}")
        visit = visit._replace(guest=True, warnings=warnings)
    for warning in visit.warnings:
        print(f"hotcold: {harmless(warning)}", file=sys.stderr)
    patience = _PATIENCE_SECONDS["screen" if full_screen else "plain"]
    async with connect(server, name=visit.name, token=token, patience=patience) as client:
        game = await entrance(client, interface)
        if game is None:
            return
        if game.state.created.kind == "ghost_offer":
            raise Refusal("not_allowed", KINDS["ghost_offer"])
        sitting = Sitting(client, game, interface, visit)
        if full_screen and visit.warnings:
            # The full screen covers what was printed, until the player quits.
            interface.say("A folder cannot be written, so this visit is not kept.")
        lost = False
        try:
            await interface.run(sitting)
        except Refusal as refusal:
            lost = refusal.code == "no_such_match"
            raise Refusal("no_such_match", _LOST) if lost else refusal from None
        finally:
            if not lost:
                write(*await sitting.get_up())


async def replay(events: Sequence[AnyEvent], speed: float, plain: bool) -> Verification:
    """Plays a log back, and gives what the check of it found."""
    playback = Playback(events)
    if _full_screen(plain) and speed:
        from hotcold_protocol.terminal.screen.replay import Replay

        await Replay(playback, speed).run()
    else:
        await recite(playback, speed)
    return playback.check
