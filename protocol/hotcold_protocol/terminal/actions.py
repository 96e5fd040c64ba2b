"""What a player can do besides guessing, as one table for both interfaces and for the help."""

import secrets
import unicodedata
from collections.abc import Awaitable, Callable
from typing import NamedTuple, get_args

from msgspec.structs import replace

from hotcold_protocol.analysis.share import share_text
from hotcold_protocol.client.address import match_link
from hotcold_protocol.rules.hosting import PATIENCE_MS, waits_for_host
from hotcold_protocol.rules.letters import look
from hotcold_protocol.rules.seating import why_no_seat
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal import briefing, outcomes, reports, transcript, words
from hotcold_protocol.terminal.numbers import read_number
from hotcold_protocol.terminal.session import PlaySession
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.reports import Review
from hotcold_protocol.wire.vocabulary import BotLevel

_REPORT_WIDTH = 76


class Action(NamedTuple):
    """A command. `offered` says when to suggest it; the server decides whether it is allowed."""

    usage: str
    key: str
    summary: str
    offered: Callable[[PlaySession], object]
    run: Callable[[PlaySession, str], Awaitable[object]]

    @property
    def word(self) -> str:
        return self.usage.split()[0]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def find_player(state: Match, text: str) -> tuple[str, str]:
    """The player whose name or seat number begins the text, and the rest of the text."""
    known = {str(number): player for number, player in enumerate(state.seats, start=1)}
    known |= {f"#{number}": player for number, player in known.items()}
    names = {words.name(state, seat.id): seat.id for seat in state.present}
    # A name with a letter from another alphabet is found by typing what it looks like.
    looks = {look(name): id for name, id in names.items()}
    alike = [_folded(name) for name in names]
    known |= {_folded(name): id for name, id in names.items() if alike.count(_folded(name)) == 1}
    parts = text.split()
    for length in range(len(parts), 0, -1):
        start = " ".join(parts[:length])
        if player := names.get(start) or known.get(_folded(start)) or looks.get(look(start)):
            return player, " ".join(parts[length:])
    raise ValueError("Give a player's whole name, or their number in the list of /players.")


def _round(session: PlaySession, text: str) -> int:
    """The round that was named, or else the last finished one."""
    ended = outcomes.last_ended(session.state)
    return read_number(text) if text else ended.round if ended else 1


async def _bot(session: PlaySession, text: str) -> None:
    levels: dict[str, BotLevel] = {level: level for level in get_args(BotLevel)}
    level = levels.get(text.lower() or session.options.bot_level)
    if level is None:
        raise ValueError(f"The bots' levels are {words.listed(list(levels))}.")
    await session.client.request(c.AddBot(session.game.code, level, secrets.token_hex(8)))


async def _remove(session: PlaySession, text: str) -> None:
    player, rest = find_player(session.state, text)
    if rest:
        raise ValueError("Name one player to remove, and nothing more.")
    await session.client.request(c.Remove(session.game.code, player))


async def _rename(session: PlaySession, text: str) -> None:
    player, name = find_player(session.state, text)
    await _name(session, name, player)


async def _name(session: PlaySession, name: str, player: str | None = None) -> None:
    if not name:
        raise ValueError("Give the new name too.")
    await session.client.request(c.Rename(session.game.code, name, player))


async def _end(session: PlaySession, _: str) -> None:
    await session.client.request(c.EndRound(session.game.code, len(session.state.rounds)))


async def _leave(session: PlaySession, _: str) -> None:
    await session.game.leave()
    session.quit()


async def _quit(session: PlaySession, _: str) -> None:
    session.quit()


async def _players(session: PlaySession, _: str) -> None:
    state = session.state
    lines = [
        f"  {number}. {words.who(state, player, session.me)}"
        for number, player in enumerate(state.seats, start=1)
        if state.seated(player)
    ]
    session.output.show("Players", lines)


async def _standings(session: PlaySession, _: str) -> None:
    session.output.show("Standings", transcript.table(session.state, session.me))


async def _invite(session: PlaySession, _: str) -> None:
    session.output.show("Invite", session.invitation)


async def _reviewed(session: PlaySession, text: str) -> Review:
    ok = await session.client.request(c.GetReview(session.game.code, _round(session, text)))
    if ok.review is None:
        raise ValueError("This server has no review of that round.")
    return ok.review


async def _review(session: PlaySession, text: str) -> None:
    review = await _reviewed(session, text)
    mine_first = sorted(review.players, key=lambda row: row.player != session.me)
    shown = reports.review_text(replace(review, players=tuple(mine_first)), _REPORT_WIDTH)
    session.output.show("Review", shown.splitlines())


async def _histogram(session: PlaySession, text: str) -> None:
    session.output.show(
        "Histogram", reports.class_text(await _reviewed(session, text)).splitlines()
    )


async def _share(session: PlaySession, _: str) -> None:
    if not _played(session):
        raise ValueError("There is a result to share once you have finished a round.")
    lines = share_text(session.state, session.me).splitlines()
    session.exit_text["share"] = lines
    session.output.show("Your result, without spoilers", lines)


async def _ghost(session: PlaySession, text: str) -> None:
    client = session.client
    ok = await client.request(c.OfferGhost(session.game.code, _round(session, text)))
    link = match_link(client.server, ok.match or "")
    lines = [
        "A friend races this round's ghost, for the same number, by typing this:",
        f"  {briefing.command_line('play', link)}",
        "or by opening this in a browser:",
        f"  {link}",
    ]
    session.exit_text["ghost"] = lines
    after = [
        "The link gives nothing away.",
        *briefing.loopback_warning(client.server, session.options.own_server),
    ]
    session.output.show("Race this game", lines + after)


async def _help(session: PlaySession, _: str) -> None:
    lines = [*briefing.how_to_play(session.state.settings), ""]
    lines.append("Type a command and press Enter. Between turns, its key alone does it.")
    for action in (*PLAYING, *(HOSTING if session.state.host == session.me else ())):
        lines.append(f"  {action.key:1}  /{action.usage:<20}{action.summary}")
    session.output.show("How to play", lines)


def _send(command: Callable[[str], c.Command]) -> Callable[[PlaySession, str], Awaitable[object]]:
    return lambda session, _: session.client.request(command(session.game.code))


def _always(_: PlaySession) -> bool:
    return True


def _revealed(session: PlaySession) -> bool:
    ended = outcomes.last_ended(session.state)
    return ended is not None and ended.secret is not None


def _played(session: PlaySession) -> bool:
    finished = (round for round in session.state.rounds if round.ended)
    return _revealed(session) and any(session.me in round.hunts for round in finished)


def _may_play_again(session: PlaySession) -> bool:
    state = session.state
    return state.ended is not None and (state.seated(session.me) or state.host == session.me)


def may_take_over(session: PlaySession) -> bool:
    state = session.state
    if state.host == session.me:
        return state.call is not None
    if state.created.host == session.me and session.me not in state.departures:
        return not state.ended
    kept_waiting = session.client.now() >= state.waiting_since + PATIENCE_MS
    return session.seated and waits_for_host(state) and kept_waiting and state.call is None


def _seat_free(session: PlaySession) -> bool:
    return session.hosting and why_no_seat(session.state) is None


# fmt: off
PLAYING = (
    Action("again", "r", "Play again, or take the rematch", _may_play_again,
           lambda s, _: s.play_again()),
    Action("review [ROUND]", "v", "Judge each guess of a finished round", _revealed, _review),
    Action("share", "c", "Your result to copy, without spoilers", _played, _share),
    Action("ghost [ROUND]", "g", "A link for a friend to race this game",
           lambda s: _revealed(s) and s.state.created.kind != "daily", _ghost),
    Action("histogram [ROUND]", "h", "Everyone's guesses beside the best possible",
           lambda s: _revealed(s) and s.state.settings.seats > 1, _histogram),
    Action("resign", "", "Give up this round", lambda s: s.game.turn, lambda s, _: s.game.resign()),
    Action("standings", "", "The table so far", _always, _standings),
    Action("players", "", "Who is here, by seat number", _always, _players),
    Action("invite", "", "What a friend types to join", _always, _invite),
    Action("name NAME", "", "Change your name in this match", _always, _name),
    Action("takeover", "t", "Call a host who has gone; as the host, answer",
           may_take_over, _send(c.TakeOver)),
    Action("leave", "", "Give up your seat for good, and quit", _always, _leave),
    Action("help", "?", "This page", _always, _help),
    Action("quit", "q", "Quit; in a race your seat is kept", _always, _quit),
)
HOSTING = (
    Action("start", "s", "Start the match, or the next round",
           lambda s: s.may_start, lambda s, _: s.game.start()),
    Action("bot [LEVEL]", "b", "Seat a bot: easy, steady or perfect", _seat_free, _bot),
    Action("lock", "l", "Let nobody else in",
           lambda s: _seat_free(s) and not s.state.locked, _send(c.Lock)),
    Action("unlock", "u", "Let people in again",
           lambda s: s.hosting and s.state.locked, _send(lambda code: c.Lock(code, False))),
    Action("end", "e", "End the open round now",
           lambda s: s.hosting and s.state.round and s.state.round.open, _end),
    Action("remove PLAYER", "", "Take a seat away, by name or number", _always, _remove),
    Action("rename PLAYER NAME", "", "Give a player another name", _always, _rename),
)
# fmt: on
ACTIONS = (*HOSTING, *PLAYING)
