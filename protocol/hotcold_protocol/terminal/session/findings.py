"""What is worked out once a round or a match has ended: its check, its summary and the records.

Each is kept with the event that it was made for, so none outlasts a later round or a rollback.
"""

from contextlib import suppress

from hotcold_protocol.analysis.verify import Verification, verify
from hotcold_protocol.client import Client, Disconnected, Game, Refusal
from hotcold_protocol.terminal.session.records import records
from hotcold_protocol.terminal.text.outcomes import last_ended
from hotcold_protocol.wire.commands import GetSummary
from hotcold_protocol.wire.events import MatchEnded, RoundEnded
from hotcold_protocol.wire.stage import Summary


class Findings:
    def __init__(self, client: Client, game: Game) -> None:
        self._client, self._game = client, game
        self._checks: dict[RoundEnded | None, Verification] = {}
        self._summaries: dict[MatchEnded | None, Summary | None] = {}
        self._records: dict[MatchEnded | None, list[str]] = {}

    @property
    def check(self) -> Verification | None:
        """What `verify` said of the log, if it has seen the last finished round."""
        return self._checks.get(last_ended(self._game.state))

    @property
    def summary(self) -> Summary | None:
        return self._summaries.get(self._game.state.ended)

    @property
    def records(self) -> list[str]:
        return self._records.get(self._game.state.ended, [])

    async def verify(self) -> None:
        """Verifies the finished rounds, after fetching the clues that were hidden during them."""
        ended = last_ended(self._game.state)
        if ended and ended not in self._checks:
            # If the clues cannot be fetched, nothing is verified until the next change.
            with suppress(Refusal):
                await self._game.reveal()
                self._checks[ended] = verify(self._game.events)

    async def fetch_summary(self) -> None:
        ended = self._game.state.ended
        if ended and ended not in self._summaries:
            try:
                summary = (await self._client.request(GetSummary(self._game.code))).summary
            except Refusal:
                # There is none of a sealed number, or of reverse.
                summary = None
            self._summaries[ended] = summary

    async def count_records(self) -> None:
        state = self._game.state
        if state.ended and state.ended not in self._records:
            try:
                lines = await records(self._client, state)
            except (Refusal, Disconnected) as error:
                lines = [f"Your records are out of reach. {error}"]
            self._records[state.ended] = lines
