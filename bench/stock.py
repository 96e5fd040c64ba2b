"""Finished matches by the hundred thousand, for a store to be measured with."""

import random

from hotcold_protocol.rules.decide import MatchCommand, Open, decide
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game.ranges import middle
from hotcold_protocol.rules.identity.codes import match_code, player_id
from hotcold_protocol.rules.room import openings
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.commands import Create, Guess, Join
from hotcold_protocol.wire.events import Event
from hotcold_server.eventsourcing.stream import EMPTY, version_after
from hotcold_server.store.match_logs import MatchLog

PLAYERS = [Player(player_id(f"token {number}"), f"Player {number}") for number in range(10_000)]
REGULAR = PLAYERS[0]
"""Plays one match in ten, so that their history grows with the store."""


def played(number: int, now: int) -> MatchLog:
    """Match `number`: one round, each player halving the range."""
    chance = random.Random(number)
    players = chance.sample(PLAYERS[1 : 10 + number // 10], 1 + number % 2)
    if number % 10 == 0:
        players[0] = REGULAR
    steps: list[tuple[Event, Match]] = []

    def send(player: Player, command: MatchCommand) -> Match:
        state = steps[-1][1] if steps else None
        # Times that differ, as real ones do, or the archive would compress them to nothing.
        at = state.at + chance.randrange(500, 5000) if state else now
        events = decide(state, player, command, at, chance.randrange)
        assert isinstance(events, list)
        for event in events:
            steps.append((event, state := evolve(state, event)))
        return steps[-1][1]

    settings = Create(seats=len(players), countdown_seconds=0)
    opening = openings.created(players[0], "token", settings, str(number))
    code = match_code(opening.hidden.origin, 0)
    state = send(players[0], Open(code, opening))
    for guest in players[1:]:
        state = send(guest, Join(code))
    for player in players:
        while state.round and (hunt := state.round.hunts[player.id]).status == "playing":
            state = send(player, Guess(code, 1, middle(hunt.possible)))
    events = [event for event, _ in steps]
    return MatchLog(events, state, version_after(EMPTY, events[-1]))
