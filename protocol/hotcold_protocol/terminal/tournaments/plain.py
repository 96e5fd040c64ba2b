"""A tournament's board in the plain interface: a line for each thing that happens."""

import asyncio

from hotcold_protocol.client import Client, Tournament
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal.plain.live import Plain
from hotcold_protocol.terminal.plain.pipes import Lines, write
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.session import PlayOptions
from hotcold_protocol.terminal.tournaments.commands import Commands, Quit
from hotcold_protocol.terminal.tournaments.text import BoardText


class PlainBoard:
    rest_seconds = 0.0

    def __init__(self, client: Client, cup: Tournament, options: PlayOptions, lines: Lines) -> None:
        self._client, self._cup, self._watching = client, cup, options.watching
        self._lines = lines
        self._output = Plain(self._lines)
        self._commands = Commands(client, cup, self._output, options)
        self._said: dict[str, str] = {}
        self._listed: set[object] = set()
        # A script that waits for the end exits there. Only an organiser who comes after it stays.
        self._stays = cup.board.ended and self._commands.may_rule()
        # An own-pace race may have days to go, so there the end of the input is the time to exit.
        self._stays |= cup.board.own_pace is not None and not options.watching
        text = BoardText(cup.board)
        write(f"{text.title()}: {cup.link}", text.terms())
        if cup.board.started and not cup.board.ended:
            write(*text.standings())
            self._listed = {*self._news(text)} - {*cup.board.challenges}

    def table_interface(self) -> Plain:
        # They share standard input, which is read one line ahead.
        return Plain(self._lines)

    async def run(self) -> str | None:
        return await first_of(
            self._print_changes(), self._obey(), self._commands.inbox.follow(write)
        )

    async def _print_changes(self) -> None:
        cup, online = self._cup, True
        while True:
            if online != self._client.online:
                self._output.connection(online := self._client.online)
            text = BoardText(cup.board, self._client.player)
            news = self._news(text)
            write(*(line for key, line in news.items() if key not in self._listed))
            self._listed = set(news)
            if cup.place.ended and cup.board.ended and not self._stays:
                raise Quit
            if not cup.board.ended or self._stays:
                self._say_once("headline", f"{harmless(cup.board.headline)}.")
            if cup.place.status and not cup.place.ended:
                self._say_once("note", harmless(cup.place.note))
            if cup.table_waiting:
                return
            if self._lines.typed and not self._watching:
                offered = [command.word for command in self._commands.all() if command.offered]
                self._say_once("words", f"You can type: {', '.join(offered)}.")
            await cup.changed()

    def _news(self, text: BoardText) -> dict[object, str]:
        """Each line that the board gives, under a key that stays the same while the fact does."""
        board = self._cup.board
        news: dict[object, str] = {act.seq: harmless(act.text) for act in board.acts}
        for pairing in board.pairings:
            if pairing.how and pairing.players:
                key = pairing.round, pairing.players, pairing.matches, pairing.how, pairing.winner
                news[key] = text.result(pairing).strip()
        if board.own_pace:
            for row, line in zip(board.standings, text.standings()[1:], strict=True):
                news[row.player, row.status] = line
            if board.own_pace.next:
                news[board.own_pace.next] = "There is a next race, with new numbers: type again."
        return news | dict(zip(board.challenges, text.challenges(), strict=True))

    def _say_once(self, topic: str, line: str) -> None:
        if self._said.get(topic) != line:
            self._said[topic] = line
            write(line)

    async def _obey(self) -> str:
        while (line := await self._lines.peek()) is not None:
            if line.strip() and not self._lines.typed and self._commands.find(line) is None:
                # A piped guess is meant for the next table.
                break
            self._lines.drop()
            if match := await self._commands.run(line):
                return match
        if self._stays:
            # An entrant's table is still to be opened, played or counted.
            await self._cup.until(lambda cup: cup.place.status != "playing")
            raise Quit
        return await asyncio.Future[str]()
