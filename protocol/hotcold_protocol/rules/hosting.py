"""What a host may do, and what the players may do about a host who has gone."""

from hotcold_protocol.rules import rounds, seating
from hotcold_protocol.rules.codes import digest
from hotcold_protocol.rules.draft import Draft, Repeat
from hotcold_protocol.rules.names import made_up_name, read_name
from hotcold_protocol.rules.play import require_open, require_seat
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import BotLevel

PATIENCE_MS = 60_000
"""How long players wait before they may call the host, and the host has to answer."""


def start(draft: Draft, player: str, command: c.Start) -> Repeat | None:
    state = draft.state
    round = state.round_numbered(command.round)
    if round and state.ever_hosted(player):
        return Repeat(round.first_seq)
    _require_host(state, player, "start the match")
    if not state.present:
        raise Refusal("not_a_player", "Nobody has taken a seat yet.")
    if command.round != len(state.rounds) + 1 or (state.round and not state.round.ended):
        raise Refusal("round_not_open", f"Round {command.round} is not the next one to start.")
    rounds.begin_round(draft, command.round)
    return None


def end_round(draft: Draft, player: str, command: c.EndRound) -> Repeat | None:
    round = draft.state.round_numbered(command.round)
    if round and round.stopped_seq and draft.state.ever_hosted(player):
        return Repeat(round.stopped_seq)
    _require_host(draft.state, player, "end a round")
    require_open(command.round, round)
    draft.add(e.RoundStopped(*draft.stamp(), command.round))
    rounds.end_round(draft)
    return None


def lock(draft: Draft, player: str, command: c.Lock) -> None:
    _require_host(draft.state, player, "lock the room")
    if command.locked != draft.state.locked:
        seating.check_event_budget(draft.state)
        draft.add(e.RoomLocked(*draft.stamp(), command.locked))


def remove(draft: Draft, player: str, command: c.Remove) -> Repeat | None:
    state = draft.state
    if command.player in state.departures and player == state.host:
        return Repeat(state.departures[command.player].seq)
    _require_host(state, player, "remove a player")
    _require_target(state, command.player)
    if command.player == player:
        raise Refusal("not_allowed", "A host cannot remove themselves: leave instead.")
    seating.depart(draft, command.player, removed=True)
    return None


def rename(draft: Draft, player: str, command: c.Rename) -> None:
    state, target = draft.state, command.player or player
    name = read_name(command.name, target)
    if target != player:
        _require_host(state, player, "rename another player")
    # One who has left a started match is still in its standings, under a name that may offend.
    if target == player or target not in state.seats:
        _require_target(state, target)
    _require_unended(state)
    seat = state.seats[target]
    if player != state.host and not state.names_self(target):
        raise Refusal("not_allowed", "The host chooses your name in this match.")
    if name != seat.name:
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


def add_bot(draft: Draft, player: str, command: c.AddBot) -> None:
    state = draft.state
    bot = server_bot(command.level, state.code, state.seq if command.key is None else command.key)
    if state.ever_seated(bot.id):
        return
    if reason := seating.why_no_seat(state):
        raise Refusal("match_full", reason)
    _require_host(state, player, "add a bot")
    if state.settings.rules.reverse:
        raise Refusal("not_allowed", "Bots guess, and in reverse the player answers.")
    seating.seat(draft, bot)


def waits_for_host(state: Match) -> bool:
    """Whether the match could stand as it is until it is abandoned, if the host did nothing."""
    round = state.round
    if state.host is None or state.ended:
        return False
    return round is None or round.ended is not None or (round.open and round.deadline is None)


def take_over(draft: Draft, player: str) -> None:
    state = draft.state
    departure = state.departures.get(player)
    is_creator = player == state.created.host and (departure is None or departure.removed)
    if player == state.host or is_creator:
        _require_unended(state)
        if player != state.host:
            seating.check_event_budget(state)
        if state.call or player != state.host:
            draft.add(e.HostChanged(*draft.stamp(), player))
        return
    require_seat(state, player)
    if state.call:
        return
    if not waits_for_host(state):
        raise Refusal("not_allowed", "The match is not waiting for its host.")
    if (early := state.waiting_since + PATIENCE_MS - draft.now) > 0:
        raise Refusal("not_allowed", f"Give the host another {early // 1000 + 1} s first.")
    seating.check_event_budget(state)
    draft.add(e.HostCalled(*draft.stamp(), player, draft.now + PATIENCE_MS))


def _require_host(state: Match, player: str, act: str) -> None:
    if player != state.host:
        raise Refusal("not_host", f"Only the host can {act}.")
    _require_unended(state)


def _require_unended(state: Match) -> None:
    if state.ended:
        raise Refusal("round_not_open", "This match is over.")


def _require_target(state: Match, player: str) -> None:
    if not state.seated(player):
        raise Refusal("not_a_player", "That player has no seat in this match.")
