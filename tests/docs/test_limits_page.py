import re

from hotcold_protocol.analysis.stage import script
from hotcold_protocol.rules.calls import MOST_SHOWN
from hotcold_protocol.rules.game import modes, play
from hotcold_protocol.rules.identity import names
from hotcold_protocol.rules.room import rooms, seating
from hotcold_server import limits
from hotcold_server.config import Config
from hotcold_server.sockets import caller
from tests.docs.pages import page, table_headed


def test_the_table_gives_the_limits_in_force():
    rows = table_headed(page("limits.md"), "Limit")[1:]
    assert [int(re.sub(r"\D", "", value)) for _, value, _ in rows] == [
        limits.MESSAGE_BYTES,
        Config().commands_per_second,
        limits.COMMANDS_IN_FLIGHT,
        limits.SLOW_COMMANDS,
        limits.HELLO_SECONDS,
        limits.SILENCE_SECONDS,
        limits.UNSENT_BYTES,
        limits.SUBSCRIPTIONS,
        limits.OPEN_MATCHES,
        Config().max_sockets,
        limits.UNKNOWN_CODES,
        limits.NODE_UNKNOWN_CODES,
        limits.WAITING_JOBS,
        MOST_SHOWN,
        limits.LISTED_MATCHES,
        names.LONGEST_NAME,
        modes.MOST_SEATS,
        modes.MOST_ROUNDS,
        modes.MOST_GUESSES,
        play.MOST_EVENTS,
        seating.MOST_ROOM_EVENTS,
        seating.MOST_OWN_CHANGES,
        rooms.MOST_MEMBERS,
        caller.REACTIONS_AT_ONCE,
        script.MOST_MOVES,
    ]
