"""What the indexes say of a match, worked out from its state."""

from msgspec import to_builtins

from hotcold_protocol.rules.game.clock import idle_at
from hotcold_protocol.rules.room.room_view import people
from hotcold_protocol.rules.room.seating import why_no_seat
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.reports import Listing
from hotcold_server.redis.indexes import IndexEntry


def index_entry(state: Match, due: int | None, just_ended: bool) -> IndexEntry:
    """`due` is the match's next deadline. With none, it is woken when it would close as idle."""
    if state.ended:
        return IndexEntry(ended_at=state.ended.at if just_ended else None)
    wake_at = idle_at(state) if due is None else due
    if not state.settings.public:
        return IndexEntry(wake_at)
    # With its people beside it, a listing can be hidden while one of them is banned.
    listing = {**to_builtins(_listing(state)), "people": sorted(people(state) - state.barred)}
    return IndexEntry(wake_at, encode(listing).decode(), state.created.at)


def _listing(state: Match) -> Listing:
    joinable = not (why_no_seat(state) or state.locked or state.settings.invite_only)
    round = state.round.number if state.round else 0
    bots = sum(seat.bot or seat.ghost for seat in state.present)
    return Listing(
        state.code, state.created.at, state.settings, len(state.present), round, joinable, bots
    )
