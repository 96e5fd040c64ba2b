"""What the server says besides events. The docstrings are the protocol reference."""

from enum import IntEnum
from typing import Literal, cast

from msgspec import Struct

from hotcold_protocol.wire.reports import Profile, Review
from hotcold_protocol.wire.rooms import OpenMatch, Room
from hotcold_protocol.wire.stage import Band, Crowd, Stage, Summary
from hotcold_protocol.wire.tournaments.reports import TournamentBoard, TournamentPlace
from hotcold_protocol.wire.vocabulary import tag

ErrorCode = Literal[
    "rate_limited",
    "bad_message",
    "hello_first",
    "bad_settings",
    "no_such_match",
    "no_such_tournament",
    "match_full",
    "not_invited",
    "not_host",
    "not_organiser",
    "not_a_player",
    "round_not_open",
    "already_finished",
    "out_of_range",
    "not_ended",
    "sealed",
    "not_allowed",
    "limit_reached",
    "cancelled",
    "damaged",
    "unavailable",
]

ERROR_MEANINGS: dict[ErrorCode, str] = {
    "rate_limited": "Too many commands, or too many unknown codes. Wait, then send it again.",
    "bad_message": "Not a valid command, or one that this mode does not have.",
    "hello_first": "The socket has not said `hello`.",
    "bad_settings": "A setting is past its limit, or the settings do not go together.",
    "no_such_match": "No match has that code.",
    "no_such_tournament": "No tournament has that code.",
    "match_full": "No seat for you: the match is full, locked, started or over.",
    "not_invited": "The invitation or view link is missing or wrong, or the host removed you.",
    "not_host": "Only the host may do that.",
    "not_organiser": "Only the tournament's organiser may do that.",
    "not_a_player": "That needs a seat in the match.",
    "round_not_open": "That round has not begun, or is over.",
    "already_finished": "You have found the number, are out, or resigned.",
    "out_of_range": "The number is outside the range, or is not the one asked about. No cost.",
    "not_ended": "The round or match must end first.",
    "sealed": "A daily number stays hidden until its day ends.",
    "not_allowed": "This match does not allow that, or not now. The message says why.",
    "limit_reached": "A stated limit was reached. The message names it.",
    "cancelled": "You stopped waiting for a quick match.",
    "damaged": "This match's stored log cannot be read.",
    "unavailable": "The store did not answer. The outcome is unknown: send it again.",
}


LocalCode = Literal["code_taken", "not_found"]
"""Codes that no socket carries: one inside the server, and one of its HTTP routes."""


class Refusal(Exception):
    """A command that was not carried out: an error code, and a sentence for a person."""

    def __init__(self, code: ErrorCode | LocalCode, message: str) -> None:
        super().__init__(code, message)
        self.code: str = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def relayed_refusal(code: str, message: str) -> Refusal:
    """Passes on a code that was given elsewhere. A newer server's may be unknown here."""
    return Refusal(cast(ErrorCode, code), message)


class Close(IntEnum):
    """Why the server closed a socket."""

    PROTOCOL_ERROR = 1002
    NOT_TEXT = 1007
    TOO_BIG = 1009
    SILENT = 1011
    RESTARTING = 1012
    NODE_FULL = 1013
    NO_HELLO = 4000
    TOO_SLOW = 4001


CLOSE_MEANINGS: dict[Close, tuple[bool, str]] = {
    Close.PROTOCOL_ERROR: (False, "The bytes were not WebSocket frames."),
    Close.NOT_TEXT: (False, "A text frame was not UTF-8."),
    Close.TOO_BIG: (False, "A message was over the size limit."),
    Close.SILENT: (True, "Pings went unanswered."),
    Close.RESTARTING: (True, "The node is stopping, or is too old for one of your matches."),
    Close.NODE_FULL: (True, "The node has all the sockets that it takes."),
    Close.NO_HELLO: (False, "No `hello` came in time."),
    Close.TOO_SLOW: (True, "You read too slowly. Come back with `after`."),
}
"""For each code: whether to reconnect, and what it means."""


class _Reply(Struct, frozen=True, omit_defaults=True, gc=False, tag_field="type", tag=tag):
    pass


class Welcome(_Reply, frozen=True):
    """Answers `hello`. Keep `token` private: it is your identity on every node. `player` is its
    public id, and `now` the server's time."""

    player: str
    token: str
    name: str
    protocol: int
    now: int | None = None
    re: int | None = None


class Ok(_Reply, frozen=True):
    """The command with the id `re` is done, and what it caused is in the log. With `repeat`, the
    log already held it, at `seq`. The creator of an `invite_only` match gets its `invitation`
    whenever they subscribe."""

    re: int
    match: str | None = None
    seq: int | None = None
    repeat: bool = False
    invitation: str | None = None
    now: int | None = None
    qr: tuple[str, ...] | None = None
    review: Review | None = None
    profile: Profile | None = None
    open: tuple[OpenMatch, ...] | None = None
    bands: tuple[Band, ...] | None = None
    stage: Stage | None = None
    summary: Summary | None = None
    view: str | None = None
    replay: bool = False
    tournament: str | None = None


class Error(_Reply, frozen=True):
    """A command was refused. `message` is a sentence for a person."""

    code: str
    message: str
    re: int | None = None


class Reset(_Reply, frozen=True):
    """The log is not the one that you followed. Drop what you have: it comes again from 1."""

    match: str


Reply = Welcome | Ok | Error | Reset | Room | Crowd | Stage | TournamentBoard | TournamentPlace
