"""Entrants' names on the way out. A ladder is open for months, so a name may have been stored
before one of its words was blocked."""

from msgspec.structs import replace

from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.tournaments.events import PlayerEntered, TournamentEvent
from hotcold_server.players.blocked_words import BlockedWords


def screened_state(state: Tournament, blocked: BlockedWords) -> Tournament:
    renamed = {
        player: replace(entrant, name=name)
        for player, entrant in state.entrants.items()
        if (name := blocked.allowed(entrant.name, player)) != entrant.name
    }
    return replace(state, entrants=state.entrants | renamed) if renamed else state


def screened_event(event: TournamentEvent, blocked: BlockedWords) -> TournamentEvent:
    if isinstance(event, PlayerEntered):
        return replace(event, name=blocked.allowed(event.name, event.player))
    return event
