"""What a player can do besides guessing, as one table for both interfaces and for the help."""

import io
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from msgspec.structs import replace

from hotcold_protocol.analysis.export.share import share_link, share_text
from hotcold_protocol.client.address import match_link
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.room.seating import why_no_seat
from hotcold_protocol.rules.room.succession import waits_for_host
from hotcold_protocol.terminal.commands import audience, hosting, racing
from hotcold_protocol.terminal.commands.numbers import read_number
from hotcold_protocol.terminal.connecting import remember_name
from hotcold_protocol.terminal.session.inbox import MoveOn
from hotcold_protocol.terminal.session.rematches import play_again
from hotcold_protocol.terminal.session.session import PlaySession
from hotcold_protocol.terminal.text import (
    briefing,
    commentary,
    open_matches,
    outcomes,
    reports,
    roster,
    transcript,
)
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.reports import Review

_REPORT_WIDTH = 76


class Action(NamedTuple):
    """A command. `offered` says when to suggest it; the server decides whether it is allowed.
    If `warning` gives a question, a person must answer it with yes first."""

    usage: str
    key: str
    summary: str
    offered: Callable[[PlaySession], object]
    run: Callable[[PlaySession, str], Awaitable[object]]
    warning: Callable[[PlaySession, str], str | None] = lambda *_: None

    @property
    def word(self) -> str:
        return self.usage.split()[0]


def _round(session: PlaySession, text: str) -> int:
    """The round that was named, or else the last finished one."""
    ended = outcomes.last_ended(session.state)
    return read_number(text) if text else ended.round if ended else 1


async def _name(session: PlaySession, name: str) -> None:
    if not name:
        raise ValueError("Give the new name too.")
    if session.options.watching:
        raise ValueError("This screen only watches, and has no name.")
    client = session.client
    name = await client.set_name(name)
    remember_name(client)
    said = briefing.name_refused(name) if client.name_refused else f"You are {name} now."
    state = session.state
    if session.seated and not state.ended and (session.hosting or state.names_self(session.me)):
        await client.request(c.Rename(session.game.code, name))
    else:
        said += " This match keeps the names that it has."
    session.output.say(said)


async def _sit(session: PlaySession, _: str) -> None:
    if session.options.watching:
        command = briefing.command_line("play", session.game.link)
        raise ValueError(f"This screen only watches. To take a seat: {command}")
    await session.client.join(session.game.code, session.options.invitation)


async def _leave(session: PlaySession, _: str) -> None:
    await session.game.leave()
    session.quit()


async def _quit(session: PlaySession, _: str) -> None:
    session.gives_up = True
    session.quit()


async def _players(session: PlaySession, _: str) -> None:
    session.output.show("Players", roster.lines(session.state, session.away, session.me))


async def _matches(session: PlaySession, _: str) -> None:
    client, others = session.client, await session.other_matches()
    rows: list[open_matches.Row] = [*session.inbox.shown, *others, *await client.open_tournaments()]
    lines = open_matches.lines(rows, client.server, session.options.name, client.now())
    session.output.show("Your other open matches", lines or ["There are none."])


async def _go(session: PlaySession, _: str) -> None:
    try:
        if game := await session.inbox.go():
            await session.switch_to(game)
    except MoveOn as moving:
        session.next_board = moving.code
        session.quit()


async def _standings(session: PlaySession, _: str) -> None:
    session.output.show("Standings", transcript.table(session.state, session.me))


async def _invite(session: PlaySession, _: str) -> None:
    session.output.show("Invite", session.invitation)


async def _qr(session: PlaySession, _: str) -> None:
    import segno

    link, drawing = session.link_for_friends, io.StringIO()
    segno.make_qr(link).terminal(drawing, compact=True, border=2)
    session.output.show(f"Scan to open {harmless(link)}", drawing.getvalue().splitlines())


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


async def _why(session: PlaySession, _: str) -> None:
    await session.findings.fetch_summary()
    if session.findings.summary is None:
        raise ValueError("Skill and luck need a match that has ended and shown its numbers.")
    lines = commentary.skill_and_luck(session.state, session.findings.summary, session.me)
    session.output.show("Skill and luck", lines)


async def _next(session: PlaySession, _: str) -> None:
    if not session.options.tv:
        raise ValueError("That is for TV, which is hotcold watch with no code.")
    session.skipped.set()


async def _histogram(session: PlaySession, text: str) -> None:
    session.output.show(
        "Histogram", reports.class_text(await _reviewed(session, text)).splitlines()
    )


async def _share(session: PlaySession, _: str) -> None:
    if not _played(session):
        raise ValueError("There is a result to share once you have finished a round.")
    lines = share_text(session.state, session.me).splitlines()
    lines.append(share_link(session.state, session.client.server))
    session.exit_text["share"] = lines
    session.output.show("Your result, without spoilers", lines)


def _ghost_round(session: PlaySession) -> int | None:
    """The last finished round that can make a ghost: one that was not snatched from the player."""
    for round in reversed(session.state.rounds):
        own = round.hunts.get(session.me)
        hunts = [own] if own else round.hunts.values()
        if round.ended and any(hunt.clues and hunt.status != "playing" for hunt in hunts):
            return round.number
    return None


async def _ghost(session: PlaySession, text: str) -> None:
    client = session.client
    round = _round(session, text) if text else _ghost_round(session) or _round(session, "")
    ok = await client.request(c.OfferGhost(session.game.code, round))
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
    return ended is not None and ended.secret is not None and not session.stage_is_playing


def _played(session: PlaySession) -> bool:
    finished = (round for round in session.state.rounds if round.ended)
    return _revealed(session) and any(session.me in round.hunts for round in finished)


def _may_play_again(session: PlaySession) -> bool:
    options = session.options
    if options.tv or options.rest_after is not None:
        return False
    goes_on = session.may_rematch or session.moved_on or session.board_offered
    return bool(session.state.ended and goes_on)


def _may_sit(session: PlaySession) -> bool:
    room = session.room
    here = room is not None and room.current == session.game.code and room.you.can_sit
    return here and not (session.options.watching or session.seated)


def may_take_over(session: PlaySession) -> bool:
    state = session.state
    if session.me in (state.host, state.creator):
        return state.host != session.me and not state.ended
    return session.kept_waiting and waits_for_host(state) and state.call is None


def _seat_free(session: PlaySession) -> bool:
    return session.hosting and why_no_seat(session.state) is None


# fmt: off
PLAYING = (
    Action("again", "r", "Play again, or take the rematch", _may_play_again, play_again),
    Action("review [ROUND]", "v", "Judge each guess of a finished round", _revealed, _review),
    Action("why", "w", "Split the result into skill and luck",
           lambda s: s.findings.summary and not s.stage_is_playing, _why),
    Action("share", "c", "Your result to copy, without spoilers", _played, _share),
    Action("ghost [ROUND]", "g", "A link for a friend to race this game",
           lambda s: _revealed(s) and _ghost_round(s) and s.state.created.kind != "daily", _ghost),
    Action("histogram [ROUND]", "h", "Everyone's guesses beside the best possible",
           lambda s: _revealed(s) and s.state.settings.seats > 1, _histogram),
    Action("sit", "j", "Take a free seat", _may_sit, _sit, hosting.before_sitting),
    Action("next", "n", "On TV, go to another match", lambda s: s.options.tv, _next),
    Action("react NAME", "x", ", ".join(audience.REACTIONS), audience.may_react, audience.react),
    Action("mute", "m", "Hide reactions, or show them again",
           audience.may_react, audience.toggle_mute),
    Action("view", "", "A link that shows your clues live",
           _always, audience.share_view, audience.before_sharing),
    Action("unview [PLAYER]", "", "End your view link; as the host, anybody's",
           _always, audience.withdraw_view),
    Action("resign", "", "Give up this round",
           lambda s: s.game.turn, lambda s, _: s.game.resign(), racing.before_resigning),
    Action("claim", "k", "Take the win from a rival who has gone",
           lambda s: s.may_claim, _send(c.ClaimWin)),
    Action("standings", "", "The table so far", _always, _standings),
    Action("players", "", "Who is here and connected, by number", _always, _players),
    Action("matches", "", "Your calls, other matches and tournaments", _always, _matches),
    Action("go", "", "Say yes to what is waiting for you elsewhere", _always, _go),
    Action("dismiss", "", "Say no to it, or clear it", _always, lambda s, _: s.inbox.dismiss()),
    Action("invite", "", "What a friend types to join", _always, _invite),
    Action("qr", "", "That link as a QR code, for phones", _always, _qr),
    Action("name NAME", "", "Change your name, here and on every device", _always, _name),
    Action("takeover", "t", "Call a host who has gone, or take your room back",
           may_take_over, _send(c.TakeOver)),
    Action("leave", "", "Give up your seat for good, and quit",
           _always, _leave, racing.before_leaving),
    Action("help", "?", "This page", _always, _help),
    Action("quit", "q", "Quit; in a race your seat is kept",
           _always, _quit, racing.before_quitting),
)
HOSTING = (
    Action("start", "s", "Start the match, or the next round",
           lambda s: s.may_start, lambda s, _: s.game.start()),
    Action("race [KIND] [N]", "f", "Change to a rush to N, or a duel of N rounds",
           racing.may_choose, racing.choose_race),
    Action("spectators on|off", "o", "Whether spectators see the clues live",
           racing.may_choose, racing.choose_spectators),
    Action("desk", "d", "Everyone's state, with no spoilers",
           lambda s: s.hosting or s.at_desk, hosting.show_desk),
    Action("bot [LEVEL]", "b", "Seat a bot: easy, steady or perfect", _seat_free, hosting.add_bot),
    Action("lock", "l", "Let nobody else in",
           lambda s: _seat_free(s) and not s.state.locked, _send(c.Lock)),
    Action("unlock", "u", "Let people in again",
           lambda s: s.hosting and s.state.locked, _send(lambda code: c.Lock(code, False))),
    Action("end", "e", "End the open round now",
           lambda s: s.hosting and s.state.round and s.state.round.open,
           hosting.end_round, hosting.before_end_round),
    Action("finish", "", "End the match now, with the results so far",
           _always, _send(c.EndMatch), hosting.before_end_match),
    Action("seats N", "", "Change the number of seats; +N adds some", _always, hosting.set_seats),
    Action("latecomers on|off", "", "Whether people may sit after the start",
           _always, hosting.set_latecomers),
    Action("reactions on|off", "", "Whether anybody may react", _always, hosting.set_reactions),
    Action("remove PLAYER", "", "Take a seat away, by name or number",
           _always, hosting.remove, hosting.before_remove),
    Action("readmit PLAYER", "", "Undo a removal", _always, hosting.readmit),
    Action("free PLAYER", "", "Stop holding a seat for someone absent", _always, hosting.free_seat),
    Action("rename PLAYER NAME", "", "Give a player another name", _always, hosting.rename),
    Action("stand", "", "Give up your seat, and stay the host",
           _always, _send(c.FreeSeat), hosting.before_standing_up),
)
# fmt: on
ACTIONS = (*HOSTING, *PLAYING)
