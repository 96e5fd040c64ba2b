"""A tournament's names on the way out. A ladder is open for months, so a name may have been stored
before one of its words was blocked."""

from msgspec.structs import replace

from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.tournaments.events import (
    PlayerEntered,
    TournamentCreated,
    TournamentEvent,
)
from hotcold_server.players.blocked_words import BlockedWords


def screened_creation(created: TournamentCreated, blocked: BlockedWords) -> TournamentCreated:
    return replace(created, name=None) if created.name and blocked.blocks(created.name) else created


def screened_state(state: Tournament, blocked: BlockedWords) -> Tournament:
    state = replace(state, created=screened_creation(state.created, blocked))
    renamed = {
        player: replace(entrant, name=name)
        for player, entrant in state.entrants.items()
        if (name := blocked.allowed(entrant.name, player)) != entrant.name
    }
    return replace(state, entrants=state.entrants | renamed) if renamed else state


def screened_event(event: TournamentEvent, blocked: BlockedWords) -> TournamentEvent:
    if isinstance(event, TournamentCreated):
        return screened_creation(event, blocked)
    if isinstance(event, PlayerEntered):
        return replace(event, name=blocked.allowed(event.name, event.player))
    return event
