"""A room as each of its followers is told of it."""

from collections.abc import Set

from hotcold_protocol.rules.room import rooms
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.rooms import Room


def people(state: Match) -> set[str]:
    """Everybody whom the rules tell apart from a stranger here."""
    created = state.created
    found = {*state.seats, *state.members, *state.departures, *state.barred, *state.guests}
    found.update(created.table.players if created.table else ())
    found.update(filter(None, (state.host, state.creator, created.host)))
    return found - {""}


class RoomView:
    """The room that stands at the match `state`, for those who follow its match `code`."""

    def __init__(self, code: str, wall: str, state: Match, online: Set[str]) -> None:
        self._code, self._wall, self._state, self._online = code, wall, state, online
        self._people, self._members = people(state), rooms.members(state)
        self._rosters = rooms.roster_rows(state, None), rooms.roster_rows(state, online)

    def is_stranger(self, viewer: str) -> bool:
        """All strangers who have the same invitation are told the same."""
        return viewer not in self._people

    def seen_by(self, viewer: str, invitation: str | None) -> Room:
        state, settings = self._state, self._state.settings
        member = viewer in self._members and not state.removed(viewer)
        told_online = member or viewer in (state.host, state.creator)
        return Room(
            self._code,
            state.code,
            self._wall,
            rooms.number(state),
            rooms.phase(state),
            settings.seats,
            self._rosters[told_online],
            rooms.own_place(state, viewer, invitation, self._members),
            host=state.host,
            host_online=state.host in self._online if told_online and state.host else None,
            locked=state.locked,
            late_join=settings.late_join,
            reactions=settings.takes_reactions,
            views=tuple(state.views),
        )
