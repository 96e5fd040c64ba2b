"""One seat: it halves the range, and checks all that it is told. It has no socket of its own."""

from collections.abc import Callable

from msgspec import Struct

from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace
from hotcold_protocol.rules.game.fairness import commitment
from hotcold_protocol.rules.game.modes import MOST_ROUNDS
from hotcold_protocol.wire.events import AnyEvent, Clue, RoundEnded, RoundStarted


class Shape(Struct, frozen=True):
    """The matches to play: duels of `hilo` from 1 to `high`, with no countdown and no clock.

    For its first `creep` guesses a player tries the lowest number left, which makes rounds long.
    """

    seats: int = 2
    rounds: int = MOST_ROUNDS
    high: int = 1000
    creep: int = 0


class _Wrong(Exception):
    """An event that a correct server would not have sent."""


class Player:
    def __init__(
        self,
        shape: Shape,
        pace: Pace,
        meter: Meter,
        table: dict[str, "Player"],
        send: Callable[[str, int, int], None],
    ) -> None:
        """`table` holds everyone in the match by id; `send` takes a match, a round and a value."""
        self.id = self.match = self._commitment = ""
        self.seq = self._round = self._low = self._high = self._value = self._clues = 0
        self.in_flight: float | None = None
        """When the guess that awaits its answer was due."""
        self._shape, self._pace, self._meter = shape, pace, meter
        self._table, self._send = table, send
        self._hunting = self._retired = False
        # When each guess was due, by odd and even round: a rival is at most one round behind.
        self._dues: tuple[list[float], list[float]] = ([], [])

    def sit(self, id: str) -> None:
        self.id = id
        self._table[id] = self

    def retire(self) -> None:
        """Stops playing and checking."""
        self._retired = True

    def guess(self, due: float) -> None:
        if self._retired:
            return
        creeping = self._clues < self._shape.creep
        self._value = self._low if creeping else (self._low + self._high) // 2
        self.in_flight = due
        self._dues[self._round % 2].append(due)
        self._meter.owed += self._shape.seats
        self._send(self.match, self._round, self._value)

    def answered(self) -> None:
        """The guess in flight was acknowledged."""
        if self._retired:
            return
        if self.in_flight is None or self._clues != len(self._dues[self._round % 2]):
            self._fault("A guess was acknowledged without its clue.")
            return
        self._meter.to_answer.record(self.in_flight)
        self._meter.guesses += 1
        self._meter.owed -= 1
        self.in_flight = None
        self._pace.answered()
        if self._hunting:
            self._pace.ready(self.guess)

    def hear(self, event: AnyEvent) -> None:
        if self._retired:
            return
        try:
            self._check(event)
        except _Wrong as wrong:
            self._fault(str(wrong))

    def _check(self, event: AnyEvent) -> None:
        if event.seq != (self.seq + 1 if event.match == self.match else 1):
            raise _Wrong("An event was missing, repeated or out of order.")
        self.match, self.seq = event.match, event.seq
        if type(event) is Clue:
            if event.round != self._round:
                raise _Wrong("A clue came for a round that is not open.")
            if event.player == self.id:
                self._own_clue(event)
            else:
                self._rival_clue(event)
        elif type(event) is RoundStarted:
            self._begin(event)
        elif type(event) is RoundEnded:
            self._end(event)

    def _begin(self, event: RoundStarted) -> None:
        if event.secret is not None or event.salt is not None:
            raise _Wrong("A round's start gave its secret away.")
        self._round, self._commitment = event.round, event.commitment or ""
        self._low, self._high, self._clues, self._hunting = 1, self._shape.high, 0, True
        self._dues[event.round % 2].clear()
        if self.in_flight is None:
            self._pace.ready(self.guess)

    def _own_clue(self, clue: Clue) -> None:
        self._clues += 1
        sent = len(self._dues[self._round % 2])
        if clue.value != self._value or not clue.guesses == self._clues == sent:
            raise _Wrong("A clue did not answer the guess that was sent.")
        if clue.direction == "too_low":
            self._low = self._value + 1
        elif clue.direction == "too_high":
            self._high = self._value - 1
        else:
            self._low = self._high = self._value
            self._hunting = False
        said = (clue.possible, clue.status == "playing", clue.direction != "correct")
        if said != (((self._low, self._high),), self._hunting, self._hunting):
            raise _Wrong("A clue contradicted itself.")
        if self._low > self._high:
            raise _Wrong("No number fits a round's clues.")

    def _rival_clue(self, clue: Clue) -> None:
        rival = self._table.get(clue.player)
        dues = rival._dues[clue.round % 2] if rival else []
        if not 0 < clue.guesses <= len(dues):
            raise _Wrong("A clue came for a guess that nobody sent.")
        if clue.value is not None or clue.direction or clue.possible:
            raise _Wrong("A rival's clue showed more than their progress.")
        self._meter.to_rival.record(dues[clue.guesses - 1])
        self._meter.owed -= 1

    def _end(self, event: RoundEnded) -> None:
        # Every guess fitted all clues before it, so if the last is the secret, all were true.
        if self._hunting or event.secret != self._value:
            raise _Wrong("A round's secret was not the number that its clues led to.")
        if commitment(event.salt or "", self._value) != self._commitment:
            raise _Wrong("A round's secret did not match its commitment.")
        own = [(row.found, row.guesses) for row in event.results if row.player == self.id]
        if own != [(True, self._clues)]:
            raise _Wrong("A round's results miscounted a player's guesses.")
        if event.results[0].player == self.id:
            self._meter.rounds += 1

    def _fault(self, sentence: str) -> None:
        self.retire()
        self._meter.problem(sentence)
