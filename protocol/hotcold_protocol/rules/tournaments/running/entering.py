"""What an entrant does: enter, withdraw, and on a ladder challenge."""

from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.evolve import REQUEST_WINDOW_MS
from hotcold_protocol.rules.tournaments.state import Entrant, Tournament
from hotcold_protocol.rules.tournaments.systems import system_of
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments import events as e

MOST_EVENTS = 500_000
MOST_EVER_ENTERED = 2_000
MOST_REQUESTS = 60
"""Entries and challenges by one player in an hour, with no table played in between."""


def why_no_entry(state: Tournament) -> str | None:
    """Why a newcomer cannot enter, if there is a reason."""
    system = system_of(state)
    if state.closed:
        return "This race has closed."
    if state.ended:
        return "This tournament is over."
    if state.own_pace and not system.has_room_for_latecomer(state):
        return f"This race is full: it takes {system.most} players."
    if len(state.remaining) >= system.most:
        return f"This tournament is full: it takes {system.most} entrants. You can watch it."
    if state.started and not system.has_room_for_latecomer(state):
        return "This tournament has started, and has no place left. You can watch it."
    if len(state.entrants) >= MOST_EVER_ENTERED:
        return f"{MOST_EVER_ENTERED:,} players have entered this tournament, and no more can."
    return None


def enter(draft: Draft, player: Player) -> None:
    state = draft.state
    known = state.entrants.get(player.id)
    name = made_up_name(player.id) if state.settings.game.made_up_names else player.name
    if known and not known.withdrawn and (known.name == name or state.ended):
        return
    if is_removed(state, player.id):
        raise Refusal("not_invited", "The organiser has removed you from this tournament.")
    if state.numbers_seen and player.id == state.organiser and not known:
        raise Refusal("not_allowed", "You have asked to see the numbers, so you cannot play them.")
    if not (known and _has_kept_a_place(state, known)) and (reason := why_no_entry(state)):
        raise Refusal("match_full", reason)
    _check_budgets(draft, known)
    draft.add(e.PlayerEntered(*draft.stamp(), player.id, name, known.bot if known else player.bot))


def withdraw(draft: Draft, player: str) -> None:
    entrant = require_entrant(draft.state, player)
    if entrant.withdrawn in (None, "away") and not draft.state.ended:
        draft.add(e.PlayerWithdrew(*draft.stamp(), player, "left"))


def challenge(draft: Draft, player: str, rival: str | None) -> None:
    state = draft.state
    _require_open_ladder(state)
    if not state.remains(player):
        raise Refusal("not_a_player", "Enter the ladder first.")
    standing = state.challenges.get(player)
    # One who is at a table has had this challenge met, and is sending it again.
    if state.current_pairing(player) or (standing and standing.rival == rival):
        return
    if rival == player:
        raise Refusal("not_allowed", "You cannot challenge yourself.")
    if rival is not None and not state.remains(rival):
        raise Refusal("not_a_player", "That player is not on the ladder, or is away.")
    _check_budgets(draft, state.entrants[player])
    draft.add(e.ChallengeMade(*draft.stamp(), player, rival))


def cancel_challenge(draft: Draft, player: str, maker: str | None) -> None:
    _require_open_ladder(draft.state)
    made = draft.state.challenges.get(maker or player)
    if made and made.player == player:
        draft.add(e.ChallengeDropped(*draft.stamp(), player, "cancelled"))
    elif made and made.rival == player:
        draft.add(e.ChallengeDropped(*draft.stamp(), made.player, "declined"))


def is_removed(state: Tournament, player: str) -> bool:
    """From this tournament, or from an earlier race of its run."""
    known, run = state.entrants.get(player), state.created.run
    return known.withdrawn == "removed" if known else bool(run and player in run.removed)


def require_entrant(state: Tournament, player: str) -> Entrant:
    if player not in state.entrants:
        raise Refusal("not_a_player", "That player has not entered this tournament.")
    return state.entrants[player]


def require_unended(state: Tournament) -> None:
    if state.ended:
        raise Refusal("not_allowed", "This tournament is over.")


def check_event_budget(state: Tournament) -> None:
    if state.seq >= MOST_EVENTS:
        raise Refusal(
            "limit_reached",
            f"This tournament has reached {MOST_EVENTS:,} events. End it, and open a new one.",
        )


def _has_kept_a_place(state: Tournament, entrant: Entrant) -> bool:
    if state.ended:
        return False
    if entrant.withdrawn != "left":
        return True
    return entrant.id in (state.seeds or ()) and state.settings.system != "ladder"


def _require_open_ladder(state: Tournament) -> None:
    if state.settings.system != "ladder":
        raise Refusal("not_allowed", "Only a ladder has challenges. Here you are paired.")
    require_unended(state)
    if not state.started:
        raise Refusal("not_allowed", "This ladder has not started yet.")


def _check_budgets(draft: Draft, entrant: Entrant | None) -> None:
    """Limits each player too, so that one cannot use up the whole tournament's events."""
    check_event_budget(draft.state)
    recent = entrant and draft.now < entrant.requests_since + REQUEST_WINDOW_MS
    if entrant and recent and entrant.requests >= MOST_REQUESTS:
        raise Refusal(
            "limit_reached",
            f"You have entered or challenged {MOST_REQUESTS} times in an hour without playing.",
        )
