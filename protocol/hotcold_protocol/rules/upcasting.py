"""Upcasting: a stored event of an older shape is read as today's, and the log is left as it is."""

from msgspec.structs import replace

from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_protocol.wire.events import Hidden, MatchCreated, Member, RoomRecord


def upcast(created: MatchCreated) -> MatchCreated:
    """The first event as the state keeps it: a room's wins are in `room` alone, not in `tally`."""
    room = created.room or _room_of_release_1(created)
    return replace(created, room=room, tally=()) if room else created


def _room_of_release_1(created: MatchCreated) -> RoomRecord | None:
    """A rematch from hotcold 0.1 has no `room`: only a tally, and two hidden lists of players."""
    hidden = created.hidden or Hidden("")
    if not (created.tally or hidden.barred or hidden.named):
        return None
    wins = {row.player: row.wins for row in created.tally}
    members = tuple(
        Member(
            player,
            made_up_name(player),
            wins.get(player, 0),
            removed=player in hidden.barred,
            named=player in hidden.named,
        )
        for player in dict.fromkeys((*wins, *sorted(hidden.barred), *hidden.named))
    )
    return RoomRecord(1, members, creator=created.host)
