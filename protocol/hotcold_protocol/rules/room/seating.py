"""Who has a seat: joining, leaving, and what follows from each."""

from msgspec.structs import replace

from hotcold_protocol.rules.draft import Draft, Repeat
from hotcold_protocol.rules.game import ranking, rounds, timing
from hotcold_protocol.rules.game.play import require_seat
from hotcold_protocol.rules.identity.codes import invitation_digest
from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_protocol.rules.room import guests
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.events import HostArrived, HostChanged, PlayerJoined, PlayerLeft
from hotcold_protocol.wire.replies import Refusal

MOST_ROOM_EVENTS = 2_000
MOST_OWN_CHANGES = 20


def why_no_seat(state: Match, player: str | None = None, guest: int | None = None) -> str | None:
    """Why the match has no seat to give to this player, or to a newcomer, if it has none."""
    settings, round = state.settings, state.round
    if state.created.kind == "ghost_offer":
        return "This code is a ghost to race, not a match to join."
    if state.ended:
        return "This match is over. You can replay it."
    if state.created.table and player not in state.created.table.players:
        whose = "one entrant" if state.own_pace else "the two who are paired"
        return f"This is a tournament's table, for {whose}. You can watch it."
    if round and not settings.late_join:
        return "This match has already started. You can watch it."
    if round and round.started and round.number == settings.rounds:
        return "The last round has already started. You can watch it."
    if (
        state.free_seats > 0
        or player in state.held
        or (guest is not None and not state.guests[guest])
    ):
        return None
    if "" in state.guests:
        return "The seats that are left are held for those who were invited. You can watch it."
    if state.held:
        return "The seats that are left are held for those who played before. You can watch it."
    return "Every seat in this match is taken. You can watch it."


def seat_refusal(
    state: Match,
    player: str,
    invitation: str | None,
    vouched: bool = False,
    guest: int | None = None,
) -> Refusal | None:
    """Why a player who has no seat cannot take one. Members and guests pass the lock, and they and
    anybody whom the server has `vouched` for need no invitation to the room."""
    guest = guests.number_for(state, invitation) if guest is None else guest
    if guest is not None and (refusal := guests.claim_refusal(state, player, guest)):
        return refusal
    if state.removed(player) and player != state.host and not state.ended:
        return Refusal("not_invited", "The host has removed you from this match.")
    if reason := why_no_seat(state, player, guest):
        return Refusal("match_full", reason)
    if player in state.seats and not state.departures[player].removed:
        return Refusal("match_full", "You left this match after it started. You can watch it.")
    if player in (state.host, state.created.host, state.creator) or player in state.members:
        return None
    if guest is not None or player in state.guests:
        return None
    if state.locked:
        return Refusal("match_full", "The host has locked this room. You can watch it.")
    wanted = state.created.hidden.invitation if state.created.hidden and not vouched else None
    if wanted and invitation_digest(invitation or "") != wanted.digest:
        why = "That invitation is wrong or incomplete" if invitation else "You have no invitation"
        return Refusal("not_invited", f"{why}: a seat here needs the host's link. You can watch.")
    return None


def join(
    draft: Draft,
    player: Player,
    invitation: str | None,
    vouched: bool = False,
    guest: int | None = None,
) -> None:
    state = draft.state
    guest = guests.number_for(state, invitation) if guest is None else guest
    if state.seated(player.id):
        # Two guests may share one browser. The second one's link must be refused, and must not
        # put them in the first one's seat.
        shared = guest is not None and guests.number_of(state, player.id) not in (None, guest)
        if not shared:
            return
    if refusal := seat_refusal(state, player.id, invitation, vouched, guest):
        raise refusal
    if player.id == state.host:
        note_host_present(draft)
    seat(draft, player, guest)


def come_back(draft: Draft, player: Player) -> None:
    """Brings somebody who belongs to the room to this match, with a seat if they can have one."""
    state = draft.state
    if state.ended:
        return
    if player.id == state.host:
        note_host_present(draft)
        if player.id not in state.held:
            return
    if not state.seated(player.id) and not seat_refusal(state, player.id, None, vouched=True):
        seat(draft, player)


def note_host_present(draft: Draft) -> None:
    """Whatever the host does shows that they are there. So it answers a call to take over."""
    state = draft.state
    if state.host is None or state.old.no_rooms:
        return
    if state.call:
        draft.add(HostChanged(*draft.stamp(), state.host))
    elif state.host_away:
        draft.add(HostArrived(*draft.stamp()))


def seat(draft: Draft, player: Player, guest: int | None = None) -> None:
    """Adds a player, under the name that they have in this room."""
    state = draft.state
    check_player_event_budget(state, player.id)
    name = player.name
    renamed_earlier = player.id in state.renamed and not state.ever_seated(player.id)
    if renamed_earlier and player.id in state.members and not player.stored_name:
        name = state.members[player.id].name
    if not (player.automatic or state.names_self(player.id)):
        name = state.given_names.get(player.id) or made_up_name(player.id)
    guest = guests.number_of(state, player.id) if guest is None else guest
    if guest is not None and (invited := guests.listed(state)):
        name = state.given_names.get(player.id) or invited[guest].name
    add_player(draft, replace(player, name=name), guest)


def add_player(draft: Draft, player: Player, guest: int | None) -> None:
    id, name = player.id, player.name
    kind = player.bot, player.level, player.ghost
    round_trip = timing.counted_round_trip(draft.state, player, player.round_trip_ms)
    draft.add(PlayerJoined(*draft.stamp(), id, name, *kind, guest, round_trip))
    rounds.start_if_full(draft)


def has_seat(state: Match, player: str) -> bool:
    """Whether a seat is this player's, taken or held."""
    return state.seated(player) or player in state.held


def leave(draft: Draft, player: str) -> Repeat | None:
    state = draft.state
    if not has_seat(state, player) and (player != state.host or state.ended):
        if player in state.departures:
            return Repeat(state.departures[player].seq)
        # When a host without a seat leaves, the log gets no `player_left`. A repeat then points
        # to the match's end, or to the change of host.
        if player == state.host and state.ended:
            return Repeat(state.ended.seq)
        if player in state.former_hosts:
            return Repeat(state.former_hosts[player])
        require_seat(state, player)
    if state.own_pace and not state.ended:
        # There is no second try, so a client that leaves as it quits must not end this one.
        raise Refusal("not_allowed", "Your seat is kept until the race closes. Come back any time.")
    if not state.ended:
        if has_seat(state, player):
            draft.add(PlayerLeft(*draft.stamp(), player))
        carry_on(draft, player, host_left=player == state.host)
    return None


def carry_on(draft: Draft, gone: str, host_left: bool = False) -> None:
    """After `gone` has departed, keeps the match going for the rest, or ends it."""
    state = draft.state
    people = [seat for seat in state.present if not seat.automatic]
    # While its host is there, an empty lobby stays open, and so does a race between bots.
    has_host = state.host is not None and not host_left
    if not people and not (has_host and (state.round is None or state.present)):
        rounds.end_match(draft, "abandoned")
        return
    if host_left:
        heir = min(people, key=lambda seat: seat.bot)
        draft.add(HostChanged(*draft.stamp(), heir.id))
        rounds.start_if_full(draft)
    alone = gone in ranking.leavers(state) and len(ranking.contenders(state)) == 1
    if alone and not _may_gain_a_player(state):
        rounds.end_match(draft, "completed" if state.begun else "abandoned", walkover=state.begun)
    else:
        rounds.end_round_if_done(draft)


def _may_gain_a_player(state: Match) -> bool:
    """Whether a latecomer could still sit. Members and guests pass the lock."""
    absent = (player for player in state.members if not state.ever_seated(player))
    if any(why_no_seat(state, player) is None and not state.removed(player) for player in absent):
        return True
    if "" in state.guests:
        return why_no_seat(state, guest=state.guests.index("")) is None
    return not state.locked and why_no_seat(state) is None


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
            f"You have joined this match, changed your name in it or shared a view of it "
            f"{MOST_OWN_CHANGES} times.",
        )
