"""What a client may ask. The docstrings are the protocol reference."""

from typing import Annotated

from msgspec import Meta

from hotcold_protocol.wire.command_base import BaseCommand as _Command
from hotcold_protocol.wire.command_base import Short
from hotcold_protocol.wire.tournaments.commands import TournamentCommand
from hotcold_protocol.wire.vocabulary import (
    BotLevel,
    Count,
    Direction,
    Format,
    Integer,
    Level,
    Mode,
    Reaction,
)

Token = Annotated[str, Meta(min_length=16, max_length=128)]


class Hello(_Command, frozen=True):
    """Comes first, once, and is answered by `welcome`. Send the `token` of an earlier `welcome`
    to be the same player again. A `name` holds for this socket's seats. Without one you have the
    name that `set_name` stored, or else a made-up one."""

    name: str | None = None
    token: Token | None = None
    bot: bool = False


class SetName(_Command, frozen=True):
    """Stores your name, for the records, tournaments and your new seats on every device:
    `ok {name}`. An empty one gives a made-up name, and so does a blocked one, with `name_refused`.
    `if_unnamed` is for a name that a client has saved: it is dropped if you have a stored name, or
    if an operator has erased yours."""

    name: str
    if_unnamed: bool = False


class Create(_Command, frozen=True):
    """Opens a match with you as its host, and subscribes. Answered by `ok {match}`, with
    `invitation` if `invite_only`. With `seat: false` you host without playing. The same `key`
    from the same player gives the same match. A `sprint` with `first_to` is a Rush: it ends when
    somebody has won that many rounds. `rounds` defaults to 1, and in a Rush to its limit. With
    `hold_start`, full seats do not start the race: your `start` does."""

    mode: Mode = "classic"
    low: Integer | None = None
    high: Integer | None = None
    challenge: bool = False
    assist: bool | None = None
    seats: Integer = 1
    rounds: Integer | None = None
    format: Format = "duel"
    rivals_see: Level = "progress"
    spectators_see: Level | None = None
    public: bool = False
    countdown_seconds: Integer | float | None = None
    round_seconds: Integer | float | None = None
    invite_only: bool = False
    made_up_names: bool = False
    late_join: bool = False
    manual_start: bool = False
    seat: bool = True
    key: Short | None = None
    first_to: Integer | None = None
    reactions: bool = True
    hold_start: bool = False


class Join(_Command, frozen=True):
    """Takes a seat, or returns to yours, and subscribes as `watch` does. An `invite_only` match
    wants its `invitation`. A guest's own invitation gives the seat that is held for them."""

    match: Short
    after: Count = 0
    after_at: Integer | None = None
    invitation: Short | None = None


class Watch(_Command, frozen=True):
    """Subscribes: every event above `after`, then `ok {match, seq}`, then live events.
    `after_at` is the `at` of event `after`; if the log differs there, `reset` comes first. With
    the `view` of a `share_view`, you also see the clues that it shows. An `overlay` is a display
    and no person, so it is not counted as a spectator."""

    match: Short
    after: Count = 0
    after_at: Integer | None = None
    view: Short | None = None
    overlay: bool = False


class Unwatch(_Command, frozen=True):
    """Ends the subscription. A seat stays."""

    match: Short


class Start(_Command, frozen=True):
    """The host starts before the seats are full, or after `hold_start`; with `manual_start`,
    starts each `round`."""

    match: Short
    round: Integer = 1


class Guess(_Command, frozen=True):
    """Tries a number. A `clue` event answers it."""

    match: Short
    round: Integer
    value: Integer


class Answer(_Command, frozen=True):
    """In reverse mode, says how the computer's guess `value` compares with your number."""

    match: Short
    round: Integer
    value: Integer
    direction: Direction


class Resign(_Command, frozen=True):
    """Gives up this round."""

    match: Short
    round: Integer


class Leave(_Command, frozen=True):
    """Gives up your seat, taken or held, for good once the match has started. A host hands the
    room on."""

    match: Short


class ClaimWin(_Command, frozen=True):
    """Wins a race of two, with a clock of at most two minutes, against a rival who is away and has
    not finished the open round."""

    match: Short


class Rematch(_Command, frozen=True):
    """From any ended match of your room, moves you to its open one, which is opened if there is
    none: `ok {match}`. You get your seat there, unless you host without one. `watch` subscribes.
    From the host, `hold_start` is as in `create`."""

    match: Short
    hold_start: bool = False


class AddBot(_Command, frozen=True):
    """The host seats a bot that the server plays. The same `key` seats the same bot once."""

    match: Short
    level: BotLevel = "steady"
    key: Short | None = None


class Lock(_Command, frozen=True):
    """The host closes the room to new players, or opens it again."""

    match: Short
    locked: bool = True


class Remove(_Command, frozen=True):
    """The host takes away a player's seat, taken or held, and bars them from the room."""

    match: Short
    player: Short


class Readmit(_Command, frozen=True):
    """The host undoes a removal. The player gets their seat back if one is free."""

    match: Short
    player: Short


class FreeSeat(_Command, frozen=True):
    """The host gives up their own seat and stays host, or stops holding one for an absent
    `player`, who stays a member."""

    match: Short
    player: Short | None = None


class SetRoom(_Command, frozen=True):
    """The host changes the number of `seats`, whether latecomers may sit, or whether anybody may
    send `reactions`."""

    match: Short
    seats: Integer | None = None
    late_join: bool | None = None
    reactions: bool | None = None


class SetRace(_Command, frozen=True):
    """The host changes a race before its start. A change of `format` gives a Rush to five, or a
    duel of three rounds, unless `first_to` or `rounds` say otherwise."""

    match: Short
    format: Format | None = None
    first_to: Integer | None = None
    rounds: Integer | None = None
    spectators_see: Level | None = None


class Rename(_Command, frozen=True):
    """Changes a name in this match: your own, or as the host that of any `player`. A name with a
    blocked word is replaced by a made-up one, and the answer is `ok {name_refused}`."""

    match: Short
    name: str
    player: Short | None = None


class EndRound(_Command, frozen=True):
    """The host ends the open round now."""

    match: Short
    round: Integer


class EndMatch(_Command, frozen=True):
    """The host ends the match now, with the results so far. A lobby can be `moved_to` a
    tournament, by its code."""

    match: Short
    moved_to: Short | None = None


class FindMoved(_Command, frozen=True):
    """`ok {tournament}`, if this lobby was `moved_to` one and would have given you a seat."""

    match: Short
    invitation: Short | None = None


class TakeOver(_Command, frozen=True):
    """From a player kept waiting: calls the host, and makes you host if no answer comes in a
    minute, or in five from a host who is connected. From the host: the answer. From the room's
    creator: takes the room back."""

    match: Short


class FollowRoom(_Command, frozen=True):
    """Adds `room` and `crowd` messages to your subscription: one of each before `ok {bands}`, and
    one at each change. With the `invitation`, they say whether it would get you a seat."""

    match: Short
    invitation: Short | None = None


class FollowStage(_Command, frozen=True):
    """Adds `stage` messages to your subscription: the last finished round, then each as it ends,
    and the open round as far as you may see it."""

    match: Short


class GetStage(_Command, frozen=True):
    """`ok {stage}` for a finished round."""

    match: Short
    round: Integer = 1


class GetSummary(_Command, frozen=True):
    """`ok {summary}` for an ended match."""

    match: Short


class ShareView(_Command, frozen=True):
    """`ok {view}`: a link for `watch`, the same until it ends. It shows your clues, or everyone's
    if you host and never sat. Whoever holds it could help a player, so the players are told."""

    match: Short


class WithdrawView(_Command, frozen=True):
    """Ends your view link, or as the host that of any `player`."""

    match: Short
    player: Short | None = None


class React(_Command, frozen=True):
    """Sends a reaction to those who follow a match that you are subscribed to."""

    match: Short
    reaction: Reaction


class GetTv(_Command, frozen=True):
    """`ok {match}`: the public match most worth watching. With none being played it is a recent
    one, marked `replay`, and with none at all `match` is left out. Those in `skip`, which you have
    shown, come last, in that order. If you are `showing` a match that you watch, `match` is that
    same code unless a live one outside `skip` is better: a race between more people, or during a
    replay any."""

    skip: Annotated[tuple[Short, ...], Meta(max_length=20)] = ()
    showing: Short | None = None


class GetOpen(_Command, frozen=True):
    """`ok {open, tournaments}`: the unfinished matches in which you have a seat or are the host,
    and the unfinished tournaments that you organise or have entered."""


class FollowCalls(_Command, frozen=True):
    """From now on this socket is sent `calls`: soon after the `ok`, and whenever they change."""


class DismissCall(_Command, frozen=True):
    """Takes the call with this id off your list, on every device."""

    call: Short


class Quick(_Command, frozen=True):
    """Waits for a stranger, then answers `ok {match}` with both seated and the match begun.
    With `bot`, stops waiting and plays that bot. `join` subscribes. Those who ask for a `rush`
    meet only each other. The match is public if both allow it to be `listed`."""

    bot: BotLevel | None = None
    rush: bool = False
    listed: bool = False


class CancelQuick(_Command, frozen=True):
    """Stops waiting. The open `quick` gets the error `cancelled`, unless it was paired first."""


class Daily(_Command, frozen=True):
    """Seats you for today's number: `ok {match}`, the same code all day. `join` subscribes."""


class OfferGhost(_Command, frozen=True):
    """Makes a ghost of `player` in a finished round: `ok {match}`, the code of a `ghost_offer`
    to give away. The default is you, or the round's best if you did not play."""

    match: Short
    round: Integer = 1
    player: Short | None = None


class RaceGhost(_Command, frozen=True):
    """Seats you against the ghost of a `ghost_offer`: `ok {match}`, your own race, the same
    code every time. `join` subscribes."""

    match: Short


class GetReview(_Command, frozen=True):
    """`ok {review}` for a finished round."""

    match: Short
    round: Integer = 1


class TryAgain(_Command, frozen=True):
    """`ok {tried}`: the review of `value` in place of a `player`'s `guess` (from 1) in a finished
    round. Nothing is stored."""

    match: Short
    player: Short
    guess: Integer
    value: Integer
    round: Integer = 1


class GetAccuracy(_Command, frozen=True):
    """`ok {accuracy}`: your accuracy from match to match."""


class GetStats(_Command, frozen=True):
    """`ok {profile}`: your records, and your history with the codes of unlisted matches too.
    `before` is the `more` of the page before."""

    before: Short | None = None


class GetQr(_Command, frozen=True):
    """`ok {qr}`: `text` as a QR code, a string of `0` and `1` for each row. It is a command, not
    a route, so that an invitation never stands in a request's URL."""

    text: Annotated[str, Meta(max_length=300)]


class Ping(_Command, frozen=True):
    """`ok {now}`: the server's time, and proof that the socket is alive."""


HostAct = (
    Start | AddBot | Lock | Remove | Readmit | FreeSeat | SetRoom | SetRace | EndRound | EndMatch
)

Move = Guess | Answer | Resign | Leave | ClaimWin | Rename | TakeOver | WithdrawView | HostAct
"""The commands that are only a decision on one match's log."""

Command = (
    Hello
    | SetName
    | Create
    | Join
    | Watch
    | Unwatch
    | Move
    | Rematch
    | FindMoved
    | FollowRoom
    | FollowStage
    | GetStage
    | GetSummary
    | ShareView
    | React
    | GetTv
    | GetOpen
    | FollowCalls
    | DismissCall
    | Quick
    | CancelQuick
    | Daily
    | OfferGhost
    | RaceGhost
    | GetReview
    | TryAgain
    | GetAccuracy
    | GetStats
    | GetQr
    | Ping
    | TournamentCommand
)
