"""Keeps blocked words out of the names that a match stores.

The rules know nothing of an operator's list, and they make up names of their own: for bots, and in
rooms where nobody types one. So every name is checked here, between the decision and the append.
A log still verifies, since a name decides nothing.
"""

import dataclasses

from msgspec.structs import replace

from hotcold_protocol.rules.decide import MatchCommand
from hotcold_protocol.rules.game.fairness import Draw
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.commands import Guess
from hotcold_protocol.wire.events import Event, PlayerJoined, PlayerRenamed
from hotcold_server.eventsourcing.stream import Category
from hotcold_server.players.blocked_words import BlockedWords

_Matches = Category[Match, MatchCommand, Event]


def screened(matches: _Matches, blocked: BlockedWords) -> _Matches:
    """The same category of streams, with a decider that replaces blocked names."""
    rules = matches.decider

    def decide(
        state: Match | None, sender: Player, command: MatchCommand, now: int, draw: Draw
    ) -> object:
        decision = rules.decide(state, sender, command, now, draw)
        if type(command) is Guess or type(decision) is not list:
            return decision
        events = [_screened(event, blocked) for event in decision]
        # A blocked rename that is sent again would store the same made-up name twice.
        last = events[-1] if events else None
        if state and type(last) is PlayerRenamed and state.seats[last.player].name == last.name:
            events.pop()
        return events

    decider = dataclasses.replace(rules, decide=decide)
    return dataclasses.replace(matches, decider=decider) if blocked else matches


def _screened(event: Event, blocked: BlockedWords) -> Event:
    if isinstance(event, PlayerJoined | PlayerRenamed):
        return replace(event, name=blocked.allowed(event.name, event.player))
    return event
