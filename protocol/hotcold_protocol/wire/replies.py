"""What the server says besides events. The docstrings are the protocol reference."""

from enum import IntEnum

from msgspec import Struct

from hotcold_protocol.wire.calls import Calls, OwnTournament
from hotcold_protocol.wire.refusal import ERROR_MEANINGS as ERROR_MEANINGS
from hotcold_protocol.wire.refusal import ErrorCode as ErrorCode
from hotcold_protocol.wire.refusal import LocalCode as LocalCode
from hotcold_protocol.wire.refusal import Refusal as Refusal
from hotcold_protocol.wire.refusal import relayed_refusal as relayed_refusal
from hotcold_protocol.wire.reports import AccuracyHistory, GuessReview, Profile, Review
from hotcold_protocol.wire.rooms import OpenMatch, Room
from hotcold_protocol.wire.stage import Band, Crowd, Stage, Summary
from hotcold_protocol.wire.tournaments.reports import Progress, TournamentBoard, TournamentPlace
from hotcold_protocol.wire.vocabulary import tag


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
    public id, and `now` the server's time. With `name_refused`, the name that you gave has a word
    that this server blocks, and `name` is a made-up one."""

    player: str
    token: str
    name: str
    protocol: int
    now: int | None = None
    re: int | None = None
    name_refused: bool = False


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
    name_refused: bool = False
    tournaments: tuple[OwnTournament, ...] | None = None
    name: str | None = None
    names: dict[str, str] | None = None
    progress: Progress | None = None
    tried: GuessReview | None = None
    accuracy: AccuracyHistory | None = None


class Error(_Reply, frozen=True):
    """A command was refused. `message` is a sentence for a person."""

    code: str
    message: str
    re: int | None = None


class Named(_Reply, frozen=True):
    """Your stored name has changed on another socket, and this one's new seats will have it. It
    comes at once after `follow_calls`, else before your next seat, and never after a `hello` with a
    `name`."""

    name: str


class Reset(_Reply, frozen=True):
    """The log is not the one that you followed. Drop what you have: it comes again from 1."""

    match: str


Reply = (
    Welcome
    | Ok
    | Error
    | Reset
    | Room
    | Crowd
    | Stage
    | TournamentBoard
    | TournamentPlace
    | Calls
    | Named
)
