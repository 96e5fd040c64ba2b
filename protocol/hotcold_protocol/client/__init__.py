"""The client library. These names, with the message types in `wire`, are the public Python API."""

from hotcold_protocol.client.connection import Disconnected
from hotcold_protocol.client.game import Game, Turn
from hotcold_protocol.client.session import Client, connect
from hotcold_protocol.client.tournament import Tournament
from hotcold_protocol.wire.replies import Refusal

__all__ = ["Client", "Disconnected", "Game", "Refusal", "Tournament", "Turn", "connect"]
