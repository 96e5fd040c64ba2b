"""The people of a room: listed in words, and found by what a host types."""

import unicodedata

from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.rules.identity.letters import look
from hotcold_protocol.rules.room.rooms import roster_rows
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.text import connections, words
from hotcold_protocol.wire.rooms import Room, RoomMember, Seat

SEATS: dict[Seat, str] = {"taken": "", "held": "seat held", "none": "no seat", "removed": "removed"}


def members(state: Match) -> list[RoomMember]:
    """Those in this match by seat number, and then the room's other members."""
    numbers = {player: number for number, player in enumerate(state.seats)}
    return sorted(roster_rows(state, None), key=lambda row: numbers.get(row.player, len(numbers)))


def disconnected(state: Match, room: Room | None) -> frozenset[str]:
    """The players and the host who have no connection to this match, as far as the viewer is
    told. A finished match waits for nobody, so it has none."""
    if room is None or room.current != state.code or state.ended:
        return frozenset()
    players = [row.player for row in room.members if row.online is False and row.seat == "taken"]
    host = [room.host] if room.host and room.host_online is False else []
    return frozenset(players + host)


def summary(state: Match, away: frozenset[str]) -> str:
    """The seats and who may take one, in a line."""
    absent = sum(map(state.seated, away))
    held = len(state.held) + state.guests.count("")
    facts = {
        f"{len(state.present)} of {counted(state.settings.seats, 'seat')} taken": True,
        f"{held} held": held and not state.ended,
        f"{absent} not connected": absent,
        "locked": state.locked,
        "latecomers may sit": state.settings.late_join,
    }
    return " · ".join(fact for fact, applies in facts.items() if applies)


def lines(state: Match, away: frozenset[str], me: str | None) -> list[str]:
    listed = [summary(state, away)]
    for number, row in enumerate(members(state), start=1):
        facts = [
            row.name + words.mark(state, row.player, me),
            "host" * (row.player == state.host),
            counted(row.wins, "win") if row.wins else "",
            SEATS[row.seat],
            "not connected" if row.player in away else _connection(state, row.player),
        ]
        listed.append(f"  {number}. {' · '.join(filter(None, facts))}")
    return listed


def _connection(state: Match, player: str) -> str:
    grade = connections.of_player(state, player)
    return f"connection {grade}" if grade and not state.ended else ""


def find_player(state: Match, text: str) -> tuple[str, str]:
    """The member whose name or number begins the text, and the rest of the text."""
    rows = members(state)
    known = {str(number): row.player for number, row in enumerate(rows, start=1)}
    known |= {f"#{number}": player for number, player in known.items()}
    names = {row.name: row.player for row in rows}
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


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
