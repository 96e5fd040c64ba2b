"""View links: who may make one, and whose clues it shows.

The log keeps only a link's digest. A link ends when it is withdrawn or its maker's role changes,
which `evolve` sees to.
"""

from hotcold_protocol.rules.draft import Draft
from hotcold_protocol.rules.game.play import require_unended
from hotcold_protocol.rules.identity.codes import view_digest, view_link
from hotcold_protocol.rules.room import seating
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import sees_as_host
from hotcold_protocol.wire.events import ViewKey, ViewShared, ViewWithdrawn
from hotcold_protocol.wire.replies import Refusal


def share_refusal(state: Match, player: str) -> Refusal | None:
    """Why this player cannot make a view link."""
    if state.created.sealed_until is not None:
        return Refusal("not_allowed", "Others play this number too, so it has no view link.")
    if state.settings.rules.reverse:
        return Refusal("not_allowed", "In reverse there are no clues to show.")
    if state.ended:
        return Refusal("round_not_open", "This match is over, and anybody can replay it.")
    if not (state.seated(player) or (player == state.host and sees_as_host(state, player))):
        return Refusal("not_a_player", "Only a player, or a host who never sat, can share a view.")
    return None


def share(draft: Draft, player: str, key: ViewKey) -> None:
    state = draft.state
    if player in state.views:
        return
    if refusal := share_refusal(state, player):
        raise refusal
    seating.check_player_event_budget(state, player)
    draft.add(ViewShared(*draft.stamp(), player, sees_as_host(state, player), key))


def withdraw(draft: Draft, sender: str, maker: str) -> None:
    state = draft.state
    if sender not in (maker, state.host):
        raise Refusal("not_host", "Only the host can withdraw another player's view link.")
    if maker in state.views:
        require_unended(state)
        draft.add(ViewWithdrawn(*draft.stamp(), maker))


def new_key(player: str, token: str, salt: str) -> ViewKey:
    return ViewKey(player, salt, view_digest(view_link(token, salt)))


def link_for(state: Match, player: str, token: str) -> str | None:
    """This player's view link, derived again from their token."""
    key = state.views.get(player)
    return view_link(token, key.salt) if key else None


def read_link(state: Match, typed: str) -> ViewKey:
    """The key of a view link that is in force, or a refusal."""
    wanted = view_digest(typed)
    for key in state.views.values():
        if key and key.digest == wanted:
            return key
    raise Refusal("not_invited", "That view link is wrong, or has ended. You can watch without it.")
