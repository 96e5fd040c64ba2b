"""Who has a seat: joining, leaving, and what follows from each."""

from hotcold_protocol.rules import rounds
from hotcold_protocol.rules.codes import invitation_digest
from hotcold_protocol.rules.draft import Draft, Repeat
from hotcold_protocol.rules.names import made_up_name
from hotcold_protocol.rules.play import require_seat
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.events import HostChanged, PlayerJoined, PlayerLeft
from hotcold_protocol.wire.replies import Refusal

MOST_ROOM_EVENTS = 2_000
MOST_OWN_CHANGES = 20


def why_no_seat(state: Match) -> str | None:
    """Why the match has no seat to give, if it has none."""
    settings, round = state.settings, state.round
    if state.created.kind == "ghost_offer":
        return "This code is a ghost to race, not a match to join."
    if state.ended:
        return "This match is over. You can replay it."
    if round and not settings.late_join:
        return "This match has already started. You can watch it."
    if round and round.started and round.number == settings.rounds:
        return "The last round has already started. You can watch it."
    if len(state.present) >= settings.seats:
        return "Every seat in this match is taken. You can watch it."
    return None


def join(draft: Draft, player: Player, invitation: str | None, vouched: bool = False) -> None:
    """Seats a player. One who is `vouched` for by an earlier match needs no invitation."""
    state, hidden = draft.state, draft.state.created.hidden
    if state.seated(player.id):
        return
    if reason := why_no_seat(state):
        raise Refusal("match_full", reason)
    is_host = player.id in (state.host, state.created.host)
    if state.locked and not is_host:
        raise Refusal("match_full", "The host has locked this room. You can watch it.")
    departure = state.departures.get(player.id)
    removed = (departure and departure.removed) or (hidden and player.id in hidden.barred)
    if removed and player.id != state.host:
        raise Refusal("not_invited", "The host has removed you from this match.")
    if player.id in state.seats:
        raise Refusal("match_full", "You left this match after it started. You can watch it.")
    wanted = hidden.invitation if hidden and not (vouched or is_host) else None
    if wanted and invitation_digest(invitation or "") != wanted.digest:
        why = "That invitation is wrong or incomplete" if invitation else "You have no invitation"
        raise Refusal("not_invited", f"{why}: a seat here needs the host's link. You can watch.")
    seat(draft, player)


def seat(draft: Draft, player: Player) -> None:
    """Adds the player, and starts the match if that was the last seat."""
    settings = draft.state.settings
    check_player_event_budget(draft.state, player.id)
    own = player.automatic or draft.state.names_self(player.id)
    name = player.name if own else made_up_name(player.id)
    name = draft.state.given_names.get(player.id, name)
    draft.add(PlayerJoined(*draft.stamp(), player.id, name, player.bot, player.level, player.ghost))
    state = draft.state
    if state.round is None and len(state.seats) == settings.seats and not settings.manual_start:
        rounds.begin_round(draft, 1)


def leave(draft: Draft, player: str) -> Repeat | None:
    state = draft.state
    if not state.seated(player) and (player != state.host or state.ended):
        if player in state.departures:
            return Repeat(state.departures[player].seq)
        # A host without a seat leaves no `player_left`: only a new host, or the match's end.
        if player == state.host and state.ended:
            return Repeat(state.ended.seq)
        if player in state.former_hosts:
            return Repeat(state.former_hosts[player])
        require_seat(state, player)
    if not state.ended:
        depart(draft, player, removed=False)
    return None


def depart(draft: Draft, player: str, removed: bool) -> None:
    """Takes a player or the host out of the match, and keeps it going for the rest."""
    if draft.state.seated(player):
        draft.add(PlayerLeft(*draft.stamp(), player, removed))
    state = draft.state
    people = [seat for seat in state.present if not seat.automatic]
    # A lobby is its host's: it does not close because the first pupil in went out again. Nor
    # does a race of bots that its host is watching.
    host_waits = state.host not in (None, player) and (state.round is None or bool(state.present))
    if not people and not host_waits:
        rounds.end_match(draft, "abandoned")
        return
    if player == state.host:
        heir = min(people, key=lambda seat: seat.bot)
        draft.add(HostChanged(*draft.stamp(), heir.id))
    rounds.end_round_if_done(draft)


def check_event_budget(state: Match) -> None:
    """Limits changes of seats, names, lock and host, which could otherwise grow a log for ever."""
    if state.room_events >= MOST_ROOM_EVENTS:
        raise Refusal(
            "limit_reached",
            f"This match has had {MOST_ROOM_EVENTS:,} changes of seats, names and hosts.",
        )


def check_player_event_budget(state: Match, player: str) -> None:
    """Also limits each player, so that one cannot use up the budget of the whole match."""
    check_event_budget(state)
    if state.own_changes.get(player, 0) >= MOST_OWN_CHANGES:
        raise Refusal(
            "limit_reached",
            f"You have joined this match or changed your name in it {MOST_OWN_CHANGES} times.",
        )
