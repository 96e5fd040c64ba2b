"""What to know before playing: the settings in words, how to play, and how to bring a friend."""

import shlex
from urllib.parse import urlsplit

from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.client.address import DEFAULT_SERVER
from hotcold_protocol.rules.game.clues import bands
from hotcold_protocol.rules.game.modes import attempts, halvings, score
from hotcold_protocol.rules.game.timing import MOST_CREDIT_MS
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.room.seating import why_no_seat
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.identity import LOOPBACK
from hotcold_protocol.terminal.text.words import clock, distance, listed, span
from hotcold_protocol.wire.vocabulary import Format, Kind, Level, Settings

_FORMATS: dict[Format, str] = {
    "duel": "the fewest guesses win",
    "sprint": "the first to find it wins",
}
_LEVELS: dict[Level, str] = {
    "progress": "only progress",
    "heat": "progress and temperatures",
    "everything": "every guess, live",
}
KINDS: dict[Kind | None, str] = {
    "daily": "The daily number: the same for everyone here until midnight UTC, and one try each. "
    "A second identity can look first, so it runs on trust.",
    "ghost_race": "A ghost race, against guesses made earlier. It counts for no leaderboard.",
    "ghost_offer": "This code is a ghost to race, with nothing to watch: use hotcold play.",
}
_PRACTICE = (
    "This game counts for no leaderboard, since you have others unfinished: see hotcold matches."
)


def goal(settings: Settings) -> str:
    numbers = f"from {settings.low:,} to {settings.high:,}"
    if settings.rules.reverse:
        most = counted(halvings(settings.size), "guess")
        return f"Think of a number {numbers}. The computer needs at most {most}."
    limit = attempts(settings)
    return f"Find the number {numbers}" + (f" in {counted(limit, 'attempt')}." if limit else ".")


def _rush(goal: int) -> str:
    return f"the first to find it takes the round. The first to {goal} wins"


def about_kind(state: Match) -> list[str]:
    """What sets this match apart from an ordinary one, if anything does."""
    if state.created.practice:
        return [_PRACTICE]
    return [KINDS[state.created.kind]] if state.created.kind in KINDS else []


def settings_lines(state: Match) -> list[str]:
    """The settings, a sentence or two to a line."""
    settings = state.settings
    lines = [f"{settings.mode.title()}. {goal(settings)}"]
    lines += about_kind(state)
    timed = f"{clock(settings.round_seconds * 1000)} a round" if settings.round_seconds else None
    length = f"{counted(settings.rounds, 'round')}, {timed or 'no clock'}"
    kind = f"A {settings.format}: {_FORMATS[settings.format]}. {length}."
    if settings.goal:
        kind = f"A Rush: {_rush(settings.goal)}. {(timed or 'no clock').capitalize()}."
    if settings.seats > 1:
        lines.append(kind)
        rivals, spectators = _LEVELS[settings.rivals_see], _LEVELS[settings.spectators_see]
        both = f"Rivals and spectators see {rivals}."
        each = f"Rivals see {rivals}; spectators see {spectators}."
        lines.append(both if rivals == spectators else each)
    elif settings.rounds > 1 or timed:
        lines.append(kind if settings.goal else f"{length}.")
    host = state.created.host
    # A host whose seat is held in a rematch's lobby is about to play, and sees no more than others.
    if host and not state.ever_seated(host) and (state.round or host not in state.held):
        lines.append("The host has no seat, and sees every guess.")
    options = {
        "A seat needs an invitation.": settings.invite_only,
        "Names are made up.": settings.made_up_names,
        "Latecomers play from the next round.": settings.late_join,
        "The host starts each round.": settings.manual_start,
        "The match is listed.": settings.public,
        "Reactions are off.": not settings.takes_reactions,
    }
    return lines + list(filter(None, [" ".join(text for text, on in options.items() if on)]))


def scale(settings: Settings) -> list[str]:
    return [f"{band} {distance(settings, band)}" for band, _ in bands(settings)]


def how_to_play(settings: Settings) -> list[str]:
    if settings.rules.reverse:
        return [goal(settings), "Say whether each of its guesses is too low, too high or correct."]
    mode = settings.rules
    tells = {
        "which way to go": mode.direction,
        "how hot you are": mode.temperature,
        "whether you got warmer": mode.trend,
    }
    lines = [
        goal(settings),
        f"A miss tells you {listed([text for text, on in tells.items() if on])}.",
    ]
    if mode.temperature:
        lines.append(f"Temperatures: {', '.join(scale(settings))}.")
        fits = "uses every clue" if settings.assist else "leaves the temperature for you to read"
        lines.append(f"“Still possible” {fits}.")
    free = (
        "" if mode.counts_out_of_range else f" or one outside {span(settings.low, settings.high)}"
    )
    lines.append(f"A repeated number{free} costs nothing.")
    if mode.fixed_range and mode.attempts:
        first, last = score(settings, 1), score(settings, mode.attempts)
        lines.append(f"The score falls from {first} on the first guess to {last} on the last.")
    if settings.seats > 1:
        wins = _rush(settings.goal) if settings.goal else _FORMATS[settings.format]
        lines.append(f"Everyone hunts the same number, and {wins}.")
        lines.append(f"Your time leaves out your connection's, up to {MOST_CREDIT_MS} ms a guess.")
    return lines


def is_open_to_newcomers(state: Match) -> bool:
    return not (state.locked or state.created.table) and why_no_seat(state) is None


def waiting_at_table(milliseconds: int) -> str:
    return f"Waiting for both players. Whoever has not come within {clock(milliseconds)} forfeits."


def command_line(verb: str, link: str, *flags: str) -> str:
    """What to type in a shell. On the default server a bare code does."""
    target = link if "#" in link else link.removeprefix(f"{DEFAULT_SERVER}/m/")
    return shlex.join(["hotcold", verb, harmless(target), *flags])


def loopback_warning(server: str, own_server: bool) -> list[str]:
    """Why a link may not work for a friend, and what to do about it."""
    if urlsplit(server).hostname not in LOOPBACK:
        return []
    why, make_way = "That address works on this machine only.", "stop that server"
    if own_server:
        why = "Only this machine can join. The server is this program, and stops with it."
        make_way = "quit this game"
    return [
        why,
        f"For the home network, {make_way} first. Then run this, and give the address that it "
        "prints to --server:",
        "  hotcold serve --host 0.0.0.0",
    ]


def invitation(state: Match, link: str, server: str, own_server: bool, nameless: bool) -> list[str]:
    """How a friend joins. If the reader is `nameless` (plays without --name), the same command in
    a second terminal of theirs would be the same player, so a note says so."""
    table = state.created.table
    if state.settings.invite_only and "#" not in link and not table:
        watch = command_line("watch", link)
        return ["Only the host's invitation gives a seat. Anyone can watch:", f"  {watch}"]
    same_player = nameless and urlsplit(server).hostname in LOOPBACK
    return [
        f"The code is {harmless(table.tournament if table else state.code)}. A friend types this:",
        f"  {command_line('play', link)}",
        *["(in a terminal of yours with --name NAME added, or they play as you)"] * same_player,
        "or opens this in a browser:",
        f"  {harmless(link)}",
        *loopback_warning(server, own_server),
    ]


def name_refused(given: str | None = None) -> str:
    instead = f"you are {harmless(given)}" if given else "it has made one up"
    return f"This server does not allow that name, so {instead}."
