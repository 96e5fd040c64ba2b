"""The ways to run a tournament. A new one is a subclass of `SystemRules`, and a line here."""

from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.systems.base import SystemRules
from hotcold_protocol.rules.tournaments.systems.knockout import Knockout
from hotcold_protocol.rules.tournaments.systems.ladder import Ladder
from hotcold_protocol.rules.tournaments.systems.own_pace import OwnPace
from hotcold_protocol.rules.tournaments.systems.round_robin import RoundRobin
from hotcold_protocol.rules.tournaments.systems.swiss import Swiss
from hotcold_protocol.wire.tournaments.vocabulary import System

SYSTEMS: dict[System, SystemRules] = {
    "knockout": Knockout(),
    "round_robin": RoundRobin(),
    "swiss": Swiss(),
    "ladder": Ladder(),
    "own_pace": OwnPace(),
}


def system_of(state: Tournament) -> SystemRules:
    return SYSTEMS[state.settings.system]
