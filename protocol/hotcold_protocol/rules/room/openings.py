"""The ways in which a match comes to be: created, paired, daily, as a ghost or as a rematch."""

from msgspec import Struct
from msgspec.structs import replace

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.game.modes import resolve_settings
from hotcold_protocol.rules.game.timing import clue_times
from hotcold_protocol.rules.identity import codes
from hotcold_protocol.rules.identity.codes import digest
from hotcold_protocol.rules.room import guests as guest_list
from hotcold_protocol.rules.room import rooms
from hotcold_protocol.rules.room.hosting import server_bot
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.rules.view import revealed_round
from hotcold_protocol.wire.commands import Create, OfferGhost
from hotcold_protocol.wire.events import Ghost, Hidden, Invitation, RoomRecord, TableOf
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import REVISION, BotLevel, Kind, Settings

# The server remembers a pairing for ten minutes, so neither of these may last that long.
QUICK_DUEL = Create(seats=2, rounds=3, round_seconds=60)
QUICK_RUSH = Create(seats=2, rounds=15, format="sprint", first_to=5)


class Opening(Struct, frozen=True):
    """A match to open. The same `hidden.origin` always means the same match."""

    settings: Settings
    hidden: Hidden
    seats: tuple[Player, ...] = ()
    host: str | None = None
    kind: Kind | None = None
    sealed_until: int | None = None
    revision: int = REVISION
    room: RoomRecord | None = None
    guests: tuple[str, ...] = ()
    table: TableOf | None = None
    hold_start: bool = False
    practice: bool = False


def _origin(*parts: object) -> str:
    return digest("origin", *parts)[:16]


def _inherited(settings: Settings) -> Settings:
    """An earlier match's settings, with the mode's rules that a match from 0.1 leaves out."""
    return replace(settings, mode_rules=settings.rules)


def created(
    host: Player, token: str, command: Create, key: str, guests: tuple[str, ...] = ()
) -> Opening:
    """A seat is held for each of the `guests`, who are given by name."""
    settings, origin = resolve_settings(command), _origin("create", token, key)
    invitation = None
    if settings.invite_only:
        invitation = Invitation(origin, codes.invitation_digest(codes.invitation(token, origin)))
    seats = (host,) if command.seat else ()
    if (needed := len(seats) + len(guests)) > settings.seats:
        raise Refusal("bad_settings", f"These players need {needed} seats, not {settings.seats}.")
    hidden = Hidden(origin, invitation=invitation, guests=guest_list.invited(guests, token, origin))
    return Opening(
        settings, hidden, seats, host.id, guests=("",) * len(guests), hold_start=command.hold_start
    )


def guest_invitations(state: Match, token: str) -> list[tuple[str, str]]:
    """Each guest's name and invitation, if this is the token that they were derived from."""
    derived = [(guest, codes.invitation(token, guest.salt)) for guest in guest_list.listed(state)]
    return [
        (one.name, text) for one, text in derived if codes.invitation_digest(text) == one.digest
    ]


def invitation_for(state: Match, token: str) -> str | None:
    """The match's invitation, if this is the token that it was derived from."""
    wanted = state.created.hidden.invitation if state.created.hidden else None
    if wanted is None:
        return None
    derived = codes.invitation(token, wanted.salt)
    return derived if codes.invitation_digest(derived) == wanted.digest else None


def quick(pairing: str, bot: BotLevel | None, rush: bool = False, listed: bool = False) -> Opening:
    """People are not seated here: each sits from their own socket, which shows they are there."""
    seats = (server_bot(bot, pairing),) if bot else ()
    settings = resolve_settings(replace(QUICK_RUSH if rush else QUICK_DUEL, public=listed))
    return Opening(settings, Hidden(_origin("quick", pairing)), seats, kind="quick")


def daily_settings() -> Settings:
    return resolve_settings(Create(spectators_see="progress"))


def daily(player: Player, token: str, day: int, secret: int) -> Opening:
    """`day` counts from 1970. One origin a day is what makes it one try a day."""
    settings = daily_settings()
    # The day's number may have been drawn before an upgrade made the range smaller.
    secret = settings.low + (secret - settings.low) % settings.size
    hidden = Hidden(_origin("daily", token, day), secret)
    return Opening(settings, hidden, (player,), kind="daily", sealed_until=(day + 1) * DAY_MS)


def ghost_offer(source: Match, asker: str, command: OfferGhost, now: int) -> Opening:
    # The viewer is None so that a daily number is refused even to its own player: a friend who
    # raced the ghost would learn today's number.
    round, secret = revealed_round(source, command.round, None, now)
    assert round.ended
    guessers = [
        row.player
        for row in round.ended.results
        if row.guesses and not source.seats[row.player].ghost
    ]
    player = command.player or (asker if asker in round.hunts or not guessers else guessers[0])
    if player not in guessers:
        raise Refusal("not_a_player", f"That player made no guess in round {round.number}.")
    hunt = round.hunts[player]
    if hunt.status == "playing":
        why = f"Round {round.number} ended before that player had finished, so it makes no ghost."
        raise Refusal("not_allowed", why)
    timed = zip(clue_times(round, player), hunt.values, strict=True)
    moves = tuple((ms, value) for ms, value in timed if value is not None)
    was = source.settings
    settings = resolve_settings(
        Create(was.mode, was.low, was.high, was.challenge, was.assist, seats=2, round_seconds=0),
        was.rules,
    )
    # The salt is in the origin so that nobody can find an offer's source, and so its secret, by
    # hashing every match code.
    origin = _origin("ghost", source.code, round.ended.salt, player)
    seat = source.seats[player]
    ghost = Player(f"ghost-{digest('ghost', origin)[:14]}", seat.name, seat.bot, ghost=True)
    hidden = Hidden(origin, secret, Ghost(source.code, round.number, player, moves, asker))
    return Opening(settings, hidden, (ghost,), kind="ghost_offer")


def ghost_race(offer: Match, player: Player, token: str, source: Match | None = None) -> Opening:
    """`source` is the match that the ghost comes from, if the server still has it."""
    hidden = offer.created.hidden
    if offer.created.kind != "ghost_offer" or hidden is None or hidden.ghost is None:
        raise Refusal("not_allowed", "That code is a match, not a ghost to race.")
    round = source.round_numbered(hidden.ghost.round) if source else None
    if player.id in (hidden.ghost.player, hidden.ghost.maker, *(round.hunts if round else ())):
        raise Refusal("not_allowed", "You already know this number. Give the link to a friend.")
    hidden = replace(hidden, origin=_origin("race", token, hidden.origin))
    seats = (*offer.seats.values(), player)
    return Opening(_inherited(offer.settings), hidden, seats, kind="ghost_race")


def next_origin(origin: str) -> str:
    """The origin of a match's rematch. So a room's later matches are found without a pointer."""
    return _origin("rematch", origin)


def rematch(last: Match, asker: str) -> Opening:
    """The next match, with the server's bots in their seats. People take theirs by asking."""
    hidden = last.created.hidden
    assert hidden
    if refusal := rooms.rematch_refusal(last, asker, rooms.members(last)):
        raise refusal
    if last.ended is None:
        raise Refusal("not_ended", "This match has not ended yet.")
    room, host = rooms.handed_on(last, asker)
    missed = hidden.missed_by_host + 1 if last.host_away else 0
    keys = tuple(key for maker in room.views if (key := last.views[maker]))
    return Opening(
        _inherited(last.settings),
        Hidden(
            next_origin(hidden.origin),
            invitation=hidden.invitation,
            missed_by_host=missed,
            views=keys,
            guests=hidden.guests,
        ),
        seats=tuple(seat for seat in last.present if seat.level),
        host=host,
        room=room,
        guests=last.guests,
    )
