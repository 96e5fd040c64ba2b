"""What a host may do.

A host who plays gains nothing by it: an act that cuts a rival short forfeits the match.
"""

from typing import assert_never

from hotcold_protocol.rules.draft import Draft, Repeat
from hotcold_protocol.rules.game import rounds
from hotcold_protocol.rules.game.modes import MOST_SEATS
from hotcold_protocol.rules.game.play import require_open, require_unended
from hotcold_protocol.rules.identity.codes import digest
from hotcold_protocol.rules.identity.names import made_up_name, read_name
from hotcold_protocol.rules.room import guests, lobby, seating, succession
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import BotLevel


def act(draft: Draft, sender: Player, command: c.HostAct) -> Repeat | None:
    match command:
        case c.Start():
            return _start(draft, sender, command)
        case c.EndRound():
            return _end_round(draft, sender.id, command)
        case c.EndMatch():
            return _end_match(draft, sender.id, command.moved_to)
        case c.Remove():
            return _remove(draft, sender.id, command.player)
        case c.FreeSeat():
            return _free_seat(draft, sender.id, command.player or sender.id)
        case c.Readmit():
            _readmit(draft, sender.id, command.player)
        case c.AddBot():
            _add_bot(draft, sender.id, command)
        case c.Lock():
            _lock(draft, sender.id, command)
        case c.SetRoom():
            _set_room(draft, sender.id, command)
        case c.SetRace():
            _as_host(draft, sender.id, "change the race")
            lobby.set_race(draft, command)
        case _:
            assert_never(command)
    return None


def _stands_in(state: Match, player: str) -> bool:
    """A quick match's rematch has no host, so a player whose rival stays away may start it."""
    return state.host is None and state.created.room is not None and state.seated(player)


def can_start_at(state: Match, player: str) -> int | None:
    """From when this player could start the match, which is in its lobby; None if never."""
    if state.round or state.ended:
        return None
    if _stands_in(state, player):
        return state.waiting_since + (succession.PATIENCE_MS if state.held else 0)
    somebody_plays = state.present or player in state.held
    return state.created.at if player == state.host and somebody_plays else None


def _start(draft: Draft, sender: Player, command: c.Start) -> Repeat | None:
    state = draft.state
    stands_in = _stands_in(state, sender.id)
    round = state.round_numbered(command.round)
    if round and (stands_in or state.ever_hosted(sender.id)):
        return Repeat(round.first_seq)
    if stands_in:
        require_unended(state)
        if state.held:
            succession.require_patience(draft, "your rival")
    else:
        _as_host(draft, sender.id, "start the match")
    if sender.id in state.held and state.round is None:
        seating.seat(draft, sender)
    if not draft.state.present:
        raise Refusal("not_a_player", "Nobody has taken a seat yet.")
    if command.round != len(state.rounds) + 1 or (state.round and not state.round.ended):
        raise Refusal("round_not_open", f"Round {command.round} is not the next one to start.")
    if draft.state.round_numbered(command.round) is None:
        rounds.begin_round(draft, command.round)
    return None


def _end_round(draft: Draft, host: str, command: c.EndRound) -> Repeat | None:
    state = draft.state
    round = state.round_numbered(command.round)
    if round and round.stopped_seq and state.ever_hosted(host):
        return Repeat(round.stopped_seq)
    _as_host(draft, host, "end a round")
    hunts = require_open(command.round, round).hunts
    hunting = [player for player, hunt in hunts.items() if hunt.status == "playing"]
    draft.add(e.RoundStopped(*draft.stamp(), command.round, forfeiter(state, hunting)))
    rounds.end_round(draft)
    return None


def _end_match(draft: Draft, host: str, moved_to: str | None) -> Repeat | None:
    state = draft.state
    if state.stopped_seq and state.ever_hosted(host):
        return Repeat(state.stopped_seq)
    _as_host(draft, host, "end the match")
    if moved_to is not None:
        lobby.check_move(state, moved_to)
    forfeits = forfeiter(state, [seat.id for seat in state.present])
    draft.add(e.MatchStopped(*draft.stamp(), forfeits, moved_to))
    rounds.end_match(draft, "completed" if state.begun else "abandoned")
    return None


def _remove(draft: Draft, host: str, player: str) -> Repeat | None:
    state = draft.state
    if host == state.host and player in state.departures and not seating.has_seat(state, player):
        return Repeat(state.departures[player].seq)
    _as_moderator(draft, host, "remove a player")
    if not seating.has_seat(state, player):
        raise _no_seat()
    if player == host:
        raise Refusal("not_allowed", "A host cannot remove themselves: leave instead.")
    played = any(player in round.hunts for round in state.rounds)
    forfeits = forfeiter(state, [player] if played and not state.ended else [])
    draft.add(e.PlayerLeft(*draft.stamp(), player, removed=True, forfeits=forfeits))
    if not state.ended:
        seating.carry_on(draft, player)
    return None


def may_forfeit(state: Match) -> bool:
    """Whether the host would forfeit by cutting all their rivals short."""
    return forfeiter(state, list(state.seats)) is not None


def forfeiter(state: Match, cut_short: list[str]) -> str | None:
    """The host, if they play in a match that has begun and a rival is among those `cut_short`."""
    if state.old.no_rooms or state.host not in state.seats or not state.begun:
        return None
    # With no clock, only the host can end the wait for a player who is away. That costs nothing.
    excused = () if state.settings.round_seconds else state.away
    rivals = any(player != state.host and player not in excused for player in cut_short)
    return state.host if rivals else None


def _readmit(draft: Draft, host: str, player: str) -> None:
    _as_host(draft, host, "undo a removal")
    state = draft.state
    if not state.removed(player):
        if not (state.ever_seated(player) or player in state.members):
            raise Refusal("not_a_player", "That player has never been in this room.")
        return
    seating.check_event_budget(state)
    seat, free = state.seats.get(player) or state.unseated.get(player), state.free_seats > 0
    draft.add(e.PlayerReadmitted(*draft.stamp(), player, held=free and seat is None))
    if seat and free:
        seating.add_player(draft, seat, guests.number_of(state, player))


def _free_seat(draft: Draft, host: str, player: str) -> Repeat | None:
    state = draft.state
    if host == state.host and player in state.departures and not seating.has_seat(state, player):
        return Repeat(state.departures[player].seq)
    _as_host(draft, host, "free a seat")
    if not seating.has_seat(state, player):
        raise _no_seat()
    if player != host and state.seated(player):
        raise Refusal("not_allowed", "That player is in their seat. You can remove them.")
    draft.add(e.PlayerLeft(*draft.stamp(), player, stays_host=player == host))
    seating.carry_on(draft, player)
    return None


def _lock(draft: Draft, host: str, command: c.Lock) -> None:
    _as_host(draft, host, "lock the room")
    if command.locked != draft.state.locked:
        seating.check_event_budget(draft.state)
        draft.add(e.RoomLocked(*draft.stamp(), command.locked))


def _set_room(draft: Draft, host: str, command: c.SetRoom) -> None:
    _as_moderator(draft, host, "change the room")
    state, settings = draft.state, draft.state.settings
    seats = settings.seats if command.seats is None else command.seats
    late_join = settings.late_join if command.late_join is None else command.late_join
    reactions = settings.takes_reactions if command.reactions is None else command.reactions
    same_seating = (seats, late_join) == (settings.seats, settings.late_join)
    if same_seating and reactions == settings.takes_reactions:
        return
    if not same_seating:
        require_unended(state)
    # A match for one shows spectators every clue and has no clock, so it would make no fair race.
    if settings.seats == 1 and not same_seating:
        raise Refusal("not_allowed", "A match for one cannot take more players. Open a new one.")
    least = max(settings.seats - state.free_seats, 2)
    if not (same_seating or least <= seats <= MOST_SEATS):
        raise Refusal(
            "bad_settings", f"This room can have from {least} to {MOST_SEATS} seats, not {seats:,}."
        )
    seating.check_event_budget(state)
    draft.add(e.RoomChanged(*draft.stamp(), seats, late_join, reactions))
    rounds.start_if_full(draft)


def rename(draft: Draft, player: str, command: c.Rename) -> None:
    state, target = draft.state, command.player or player
    name = read_name(command.name, target)
    if target != player or (player == state.host and state.seated(player)):
        _as_moderator(draft, player, "rename another player")
    # The host can also rename one who has left, whose name still stands in the standings.
    if not (state.seated(target) or (target != player and target in state.seats)):
        raise _no_seat()
    if target == player:
        require_unended(state)
    if player != state.host and not state.names_self(target):
        raise Refusal("not_allowed", "The host chooses your name in this match.")
    if name != state.seats[target].name:
        if target == player:
            seating.check_player_event_budget(state, player)
        else:
            seating.check_event_budget(state)
        draft.add(e.PlayerRenamed(*draft.stamp(), target, name, by_host=target != player))


def server_bot(level: BotLevel, *identity: object) -> Player:
    """A bot for the server to play. No token hashes to its id, so nobody can speak for it."""
    player = "bot-" + digest("bot", *identity)[:16]
    animal = made_up_name(player).split()[-1]
    return Player(player, f"{level.title()} {animal}", bot=True, level=level)


def _add_bot(draft: Draft, host: str, command: c.AddBot) -> None:
    state = draft.state
    bot = server_bot(command.level, state.code, state.seq if command.key is None else command.key)
    if state.ever_seated(bot.id):
        return
    if reason := seating.why_no_seat(state):
        raise Refusal("match_full", reason)
    _as_host(draft, host, "add a bot")
    if state.settings.rules.reverse:
        raise Refusal("not_allowed", "Bots guess, and in reverse the player answers.")
    seating.seat(draft, bot)


def _as_host(draft: Draft, player: str, act: str) -> None:
    """Begins every act: refuses anybody else, and notes that the host is there."""
    if player != draft.state.host:
        raise Refusal("not_host", f"Only the host can {act}.")
    require_unended(draft.state)
    seating.note_host_present(draft)


def _as_moderator(draft: Draft, player: str, act: str) -> None:
    """As `_as_host`, but also once the match has ended, while its result is still on the wall."""
    state = draft.state
    on_the_wall = state.ended and state.round and state.next is None and not state.old.no_rooms
    if not (on_the_wall and player == state.host):
        _as_host(draft, player, act)


def _no_seat() -> Refusal:
    return Refusal("not_a_player", "That player has no seat in this match.")
