"""Guests: people for whom a match is opened by name, each with an invitation of their own.

A seat is held for each invitation. The first player to use one keeps it, and its name, for good.
"""

from collections.abc import Sequence

from hotcold_protocol.rules.identity import codes
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import Guest
from hotcold_protocol.wire.replies import Refusal


def invited(names: Sequence[str], token: str, origin: str) -> tuple[Guest, ...]:
    salts = [f"{origin}/{number}" for number in range(len(names))]
    return tuple(
        Guest(name, salt, codes.invitation_digest(codes.invitation(token, salt)))
        for name, salt in zip(names, salts, strict=True)
    )


def listed(state: Match) -> tuple[Guest, ...]:
    """The guests' names and digests. A viewer's state does not hold them."""
    return state.created.hidden.guests if state.created.hidden else ()


def number_of(state: Match, player: str) -> int | None:
    """Which guest this player is."""
    return state.guests.index(player) if player in state.guests else None


def number_for(state: Match, invitation: str | None) -> int | None:
    """Which guest this invitation was made for."""
    if not (invitation and state.guests):
        return None
    digest = codes.invitation_digest(invitation)
    return next((n for n, guest in enumerate(listed(state)) if guest.digest == digest), None)


def claim_refusal(state: Match, player: str, number: int) -> Refusal | None:
    """Why this player cannot be this guest."""
    if not 0 <= number < len(state.guests):
        return Refusal("not_invited", "This match has no such guest.")
    if state.guests[number] not in ("", player):
        return Refusal("not_invited", "Somebody else has used that invitation. You can watch.")
    if number_of(state, player) not in (None, number):
        return Refusal("not_invited", "You have already used another invitation to this match.")
    return None
