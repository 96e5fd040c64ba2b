"""Games played straight through the rules, with no server."""

from msgspec.structs import replace

from hotcold_protocol.rules.decide import NOBODY, ComeBack, Open, Tick, decide
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game.fairness import SALTS
from hotcold_protocol.rules.identity.codes import match_code
from hotcold_protocol.rules.room import openings
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.view import view_log
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import REVISION

CODE = "ABC234"
START = 1_800_000_000_000


def person(name):
    """A player whose id is their name, so that tests read well."""
    return Player(name, name.title())


def types(events):
    """The `type` of each event, as on the wire."""
    return [event.__struct_config__.tag for event in events]


class Table:
    """A match, its log and its clock. Round n has the n-th of `secrets`, the last one repeating.
    `round_trips` has what the server would measure for each player, by default nothing."""

    def __init__(self, opening, secrets=(37,), code=CODE, now=START, round_trips=None):
        self.round_trips = dict(round_trips or {})
        self.code, self.now, self.state, self.events = code, now, None, []
        self._secrets, self._low = list(secrets), opening.settings.low
        self.send(NOBODY, Open(code, opening))

    def draw(self, below):
        # By the log and not by counting draws, since a refused command can have drawn too.
        opened = sum(bool(round.started) for round in self.state.rounds) if self.state else 0
        if below == SALTS:
            return (opened + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % SALTS
        return self._secrets[min(opened, len(self._secrets) - 1)] - self._low

    def send(self, sender, command):
        """The events or the Repeat that the command gave. A refusal is raised."""
        if isinstance(sender, str):
            sender = replace(person(sender), round_trip_ms=self.round_trips.get(sender, 0))
        decision = decide(self.state, sender, command, self.now, self.draw)
        if isinstance(decision, Refusal):
            raise decision
        if isinstance(decision, list):
            for event in decision:
                self.state = evolve(self.state, event)
            self.events += decision
        return decision

    def wait(self, milliseconds):
        self.now += milliseconds
        return self.send(NOBODY, Tick())

    def join(self, player, **fields):
        return self.send(player, c.Join(self.code, **fields))

    def guess(self, player, *values):
        """Guesses in the current round, and gives the clue for the last value."""
        number = self.state.round.number if self.state.round else 1
        for value in values:
            self.send(player, c.Guess(self.code, number, value))
        return self.state.round_numbered(number).hunts[player].clue_for(values[-1])

    def do(self, player, command_type, *fields, **named):
        """Sends a command for this match: `game.do("ana", c.Resign, 1)`."""
        return self.send(player, command_type(self.code, *fields, **named))

    def refusal(self, player, command_type, *fields, **named):
        """The error code that a command gets; None if it is carried out."""
        try:
            self.do(player, command_type, *fields, **named)
        except Refusal as refusal:
            return refusal.code
        return None

    def rematch(self, *askers, secrets=(37,)):
        """The next match of the room, which the first asker opens and each of them comes to."""
        opening = openings.rematch(self.state, askers[0])
        following = Table(opening, secrets, match_code(opening.hidden.origin, 0), self.now)
        for asker in askers:
            following.send(asker, ComeBack())
        return following

    def results(self, number=1):
        """A finished round's results, by player."""
        return {row.player: row for row in self.state.round_numbered(number).ended.results}

    def seen_by(self, viewer=None):
        return view_log(self.events, viewer, self.state, self.now)

    def export(self):
        """The log as the server's export gives it."""
        return b"".join(encode(event) + b"\n" for event in self.seen_by(None))


def table(*players, secret=37, secrets=None, revision=REVISION, round_trips=None, **settings):
    """A match that the first player created and the rest joined. There is no countdown unless
    the settings ask for one, and a seat for each player unless they say otherwise."""
    host, *guests = players or ("ana",)
    seats = len(guests) + settings.get("seat", True)
    command = c.Create(**{"seats": seats, "countdown_seconds": 0, **settings})
    maker = replace(person(host), round_trip_ms=(round_trips or {}).get(host, 0))
    opening = replace(
        openings.created(maker, f"token of {host}", command, "key"), revision=revision
    )
    game = Table(opening, secrets or [secret], round_trips=round_trips)
    for guest in guests:
        game.join(guest)
    return game
