"""Entrants' names on the way out. A ladder is open for months, so a name may have been stored
before one of its words was blocked."""

from functools import lru_cache

from msgspec.structs import replace

from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.tournaments.events import PlayerEntered, TournamentEvent
from hotcold_server.players.blocked_words import BlockedWords


def screened_state(state: Tournament, blocked: BlockedWords) -> Tournament:
    renamed = {
        player: replace(entrant, name=name)
        for player, entrant in state.entrants.items()
        if (name := _screened(entrant.name, player, blocked)) != entrant.name
    }
    return replace(state, entrants=state.entrants | renamed) if renamed else state


def screened_event(event: TournamentEvent, blocked: BlockedWords) -> TournamentEvent:
    if isinstance(event, PlayerEntered):
        return replace(event, name=_screened(event.name, event.player, blocked))
    return event


# Every name on a board is asked for again at each change to it.
@lru_cache(maxsize=8192)
def _screened(name: str, player: str, blocked: BlockedWords) -> str:
    return blocked.screen(name) or made_up_name(player)
