"""A room: the people of a run of rematches, with their host, lock, seats and wins.

A room has no log of its own. Each rematch is created with what the match before it leaves, so the
room is whatever its newest match says.
"""

from collections.abc import Container

from msgspec.structs import replace

from hotcold_protocol.rules.identity.names import told_apart
from hotcold_protocol.rules.room import absence, guests, lobby
from hotcold_protocol.rules.room.hosting import can_start_at, may_forfeit
from hotcold_protocol.rules.room.seating import has_seat, seat_refusal
from hotcold_protocol.rules.room.sharing import share_refusal
from hotcold_protocol.rules.room.succession import PATIENCE_MS, waits_for_host
from hotcold_protocol.rules.state import Match, Round
from hotcold_protocol.wire.events import Member, RoomRecord
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.rooms import OpenMatch, OwnPlace, Phase, RoomMember, Seat

MOST_MEMBERS = 500
"""Past this, a room forgets those with no seat and the fewest wins."""


def members(state: Match) -> dict[str, Member]:
    """The room's members as of now, earliest first. Each is `held` if a seat is theirs, or was
    until a rival claimed the win."""
    found = state.members.copy()
    # Somebody who only sat in the lobby and left is no member. The exceptions are one who was
    # removed, and a host who closed the lobby by leaving, so that they can ask for a rematch.
    kept = [
        seat
        for player, seat in state.unseated.items()
        if player in found
        or state.removed(player)
        or (player == state.host and state.walked_out(player))
    ]
    for seat in (*kept, *state.seats.values()):
        known = found.get(seat.id) or Member(seat.id, seat.name)
        found[seat.id] = replace(known, name=seat.name, bot=seat.bot)
    unopposed = len(state.seats) == 1 < state.settings.seats and not state.old.counts_unplayed
    winners = state.ended.winners if state.ended and not unopposed else ()
    return {
        player: replace(
            member,
            wins=member.wins + (player in winners),
            held=has_seat(state, player) or state.lost_by_claim(player),
            removed=state.removed(player),
            named=member.named or player in state.given_names,
            renamed=player in state.renamed,
        )
        for player, member in found.items()
    }


def number(state: Match) -> int:
    """Which of the room's matches this is."""
    return state.created.room.number if state.created.room else 1


def rematch_refusal(state: Match, player: str, roster: Container[str]) -> Refusal | None:
    """Why this player cannot go on with the room, whose members are the `roster`."""
    if state.created.table:
        return Refusal("not_allowed", "A tournament's table has no rematch.")
    if player not in (state.host, state.creator):
        if state.removed(player):
            return Refusal("not_a_player", "The host has removed you from this room.")
        if player not in roster:
            return Refusal("not_a_player", "Only the players and the host can ask for a rematch.")
    if state.created.kind not in (None, "quick"):
        return Refusal("not_allowed", "This number can be played only once. Start a new match.")
    return None


def handed_on(last: Match, asker: str) -> tuple[RoomRecord, str | None]:
    """The room and its host for the match after this one. The asker replaces a host who left."""
    roster, host = members(last), last.host
    for seat in (*last.unseated.values(), *last.seats.values()):
        # No seat is held for the server's bots: they are seated again at once, or else forgotten.
        if seat.level and last.seated(seat.id):
            roster[seat.id] = replace(roster[seat.id], held=False)
        elif seat.level:
            roster.pop(seat.id, None)
    if host is not None and last.walked_out(host):
        host = asker
        if asker in roster and last.free_seats > 0:
            roster[asker] = replace(roster[asker], held=True, removed=False)
    spare = [row for row in roster.values() if not (last.ever_seated(row.player) or row.held)]
    spare = sorted((row for row in spare if not row.removed), key=lambda row: row.wins)
    for row in spare[: max(len(roster) - MOST_MEMBERS, 0)]:
        del roster[row.player]
    # To become the host is a change of role, which ends a view link.
    views = tuple(
        maker for maker in last.views if host == last.host or maker not in (host, last.host)
    )
    creator = last.creator or host
    return RoomRecord(number(last) + 1, tuple(roster.values()), last.locked, creator, views), host


def phase(state: Match) -> Phase:
    return "over" if state.ended else "playing" if state.round else "lobby"


def seat_of(state: Match, player: str) -> Seat:
    if state.seated(player):
        return "taken"
    return "held" if player in state.held else "removed" if state.removed(player) else "none"


def roster_rows(state: Match, online: Container[str] | None) -> tuple[RoomMember, ...]:
    """The members as a client shows them. `online` is None for a viewer who is not told."""
    roster = members(state)
    # Those in this match come first here, so that each has the same label as on its board.
    in_order = dict.fromkeys((*state.seats, *roster))
    labels = told_apart(tuple((player, roster[player].name) for player in in_order))
    automatic = {seat.id for seat in state.present if seat.automatic}
    return tuple(
        RoomMember(
            player,
            labels[player],
            seat_of(state, player),
            member.wins,
            member.bot,
            None if online is None else player in online or player in automatic,
        )
        for player, member in roster.items()
    )


def own_place(
    state: Match, player: str, invitation: str | None, roster: Container[str]
) -> OwnPlace:
    """What the rules would let this player do, so that no client offers what would be refused."""
    seated, hosting, going = state.seated(player), player == state.host, not state.ended
    refusal = None if seated else seat_refusal(state, player, invitation)
    can_sit = not seated and refusal is None
    may_call = seated and player not in (state.host, state.creator) and not state.call
    return OwnPlace(
        seat_of(state, player),
        can_sit=can_sit,
        why_not=refusal.message if refusal else None,
        can_rematch=rematch_refusal(state, player, roster) is None,
        can_rename=going and seated and (hosting or state.names_self(player)),
        can_take_back=going and player == state.creator and not hosting,
        forfeits=going and hosting and may_forfeit(state),
        can_share=share_refusal(state, player) is None,
        sharing=player in state.views,
        sits_as=_given_name(state, player, invitation) if can_sit else None,
        can_call_at=(
            state.waiting_since + PATIENCE_MS if may_call and waits_for_host(state) else None
        ),
        can_start_at=can_start_at(state, player),
        can_claim=bool(state.away) and absence.claim_refusal(state, player) is None,
        can_set_race=hosting and lobby.change_refusal(state) is None,
    )


def _given_name(state: Match, player: str, invitation: str | None) -> str | None:
    guest = guests.number_for(state, invitation)
    guest = guests.number_of(state, player) if guest is None else guest
    invited = guests.listed(state)
    on_invitation = invited[guest].name if invited and guest is not None else None
    return state.given_names.get(player) or on_invitation


def is_open_for(state: Match, player: str) -> bool:
    """Whether this is one of the player's unfinished matches."""
    # A creator whose room was taken over still needs the way back to it.
    leads = player == state.host or (player in state.ousted and player == state.creator)
    # The way back to an own-pace table is through its race.
    return not (state.ended or state.own_pace) and (leads or has_seat(state, player))


def open_match(state: Match, player: str) -> OpenMatch | None:
    if not is_open_for(state, player):
        return None
    return OpenMatch(
        state.code,
        state.at,
        state.settings,
        phase(state),
        len(state.rounds),
        len(state.present),
        seat_of(state, player),
        player == state.host,
        state.created.kind,
        state.created.sealed_until,
        untouched=_free_to_leave(state),
    )


def _free_to_leave(state: Match) -> bool:
    solo = state.settings.seats == 1 and state.created.kind != "daily"
    return solo and not any(map(_has_moves, state.rounds))


def _has_moves(round: Round) -> bool:
    return bool(round.answers) or any(hunt.clues for hunt in round.hunts.values())
