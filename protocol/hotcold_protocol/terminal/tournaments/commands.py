"""What can be typed at a tournament's board. A leading slash is allowed, as in a match."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

from hotcold_protocol.client import Client, Refusal, Tournament
from hotcold_protocol.client.fetch import fetch_report
from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.rules.identity.letters import caseless_look
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal.session.inbox import Inbox, MoveOn
from hotcold_protocol.terminal.session.session import Output, PlayOptions
from hotcold_protocol.terminal.text import open_matches
from hotcold_protocol.terminal.tournaments import own_pace
from hotcold_protocol.terminal.tournaments.text import BoardText, rivals_text
from hotcold_protocol.wire.tournaments.reports import Rivals


class Quit(Exception):
    pass


class Command(NamedTuple):
    word: str
    takes: str
    does: str
    offered: bool
    run: Callable[[str], Awaitable[str | None]]
    """It is given the rest of the line, and gives the code of a match to watch, if any."""


class Commands:
    def __init__(
        self, client: Client, cup: Tournament, output: Output, options: PlayOptions
    ) -> None:
        self._client, self._cup, self._output = client, cup, output
        self._watching, self._name = options.watching, options.name
        self.inbox = Inbox(
            client, self._name, lambda call: call.tournament == cup.code and not call.over
        )

    def all(self) -> list[Command]:
        """Only some are `offered`. The others can be typed too, and the server says why not."""
        cup, board, place = self._cup, self._cup.board, self._cup.place
        going = not board.ended and not self._watching
        ladder = board.settings.system == "ladder"
        inside = place.status in ("waiting", "playing")
        may_enter = place.status in ("away", "left") or (not place.status and board.takes_entries)
        organising = going and board.organiser == self._client.player
        ruling = self.may_rule()
        removing = organising and bool(board.standings)
        cancelling = place.challenging or bool(place.challengers)
        race = board.own_pace
        leads = race is not None and board.organiser == self._client.player
        shown = race is not None and bool(place.played or race.secrets)
        called = bool(self.inbox.shown)
        # fmt: off
        return [
            Command("enter", "", "Enter, or come back.", going and may_enter, self._enter),
            Command("start", "", "Start with those who have entered.",
                    organising and not board.started, lambda _: cup.start()),
            Command("challenge", "[NAME]", "Challenge or accept. No name: whoever is free.",
                    place.can_challenge, lambda who: cup.challenge(self._player_if(who))),
            Command("cancel", "[NAME]", "Take back your challenge, or decline theirs.",
                    cancelling, lambda who: cup.cancel_challenge(self._player_if(who))),
            Command("watch", "[NAME]", "Watch their table, or the closest one.",
                    bool(board.tables), self._watch),
            Command("record", "[NAME]", "Their record, or yours, against each rival.",
                    ladder, self._record),
            Command("standings", "", "Show the standings.", True, self._standings),
            Command("results", "", "Show the results, with codes to replay.",
                    not race, self._results),
            Command("hunts", "[N] [NAME]", "The leaders' hunts of a number, side by side.",
                    shown, self._hunts),
            Command("see", "", "Give up playing, and see the numbers.",
                    leads and not (race and race.secrets), self._see),
            Command("again", "", "Go to the next race. The organiser opens it.",
                    leads or bool(race and race.next), self._again),
            Command("progress", "[FILE]", "Accuracy from race to race, or save it as CSV.",
                    leads, self._progress),
            Command("withdraw", "", "Stop playing, until you enter again.",
                    going and inside, lambda _: cup.withdraw()),
            Command("award", "NAME [CODE]", "Give them their latest table, or that one.",
                    ruling, self._award),
            Command("draw", "NAME | CODE", "Make a table a draw.",
                    ruling, lambda which: cup.award(self._table(which), None)),
            Command("replay", "NAME | CODE", "Have a table played again.",
                    ruling, lambda which: cup.replay(self._table(which))),
            Command("remove", "NAME", "Take an entrant out for good.",
                    removing, lambda who: cup.remove(self._player(who))),
            Command("end", "", "End the tournament now.", organising, self._end),
            Command("go", "", "Say yes to what is waiting for you elsewhere.", called, self._go),
            Command("dismiss", "", "Say no to it, or clear it.",
                    called, lambda _: self.inbox.dismiss()),
            Command("matches", "", "List all that is waiting for you.", called, self._calls),
            Command("help", "", "Show this.", True, self._help),
            Command("quit", "", "Close this program. An entry stays.", True, self._quit),
        ]
        # fmt: on

    def may_rule(self) -> bool:
        """Whether this is the organiser, with a table to rule on. That outlasts the end."""
        board = self._cup.board
        organiser = board.organiser == self._client.player and not self._watching
        return organiser and any(pairing.disputable for pairing in board.pairings)

    def find(self, line: str) -> tuple[Command, str] | None:
        word, _, rest = harmless(line).lstrip("/").partition(" ")
        word = {"?": "help", "q": "quit", "accept": "challenge", "decline": "cancel"}.get(
            word.lower(), word.lower()
        )
        return next(((command, rest) for command in self.all() if command.word == word), None)

    async def run(self, line: str) -> str | None:
        """Gives the code of a match to watch, if the line asks for one."""
        try:
            if found := self.find(line):
                return await found[0].run(found[1])
            if line.strip():
                self._output.say("You are not at a table now. Type help for what you can do.")
        except Refusal as refusal:
            self._output.say(harmless(refusal.message))
        return None

    async def _enter(self, _: str) -> None:
        if self._watching:
            raise Refusal("not_allowed", f"To enter, run: hotcold play {self._cup.link}")
        await self._cup.enter()

    async def _go(self, _: str) -> str | None:
        game = await self.inbox.go()
        return game.code if game else None

    async def _calls(self, _: str) -> None:
        client = self._client
        lines = open_matches.lines(self.inbox.shown, client.server, self._name, client.now())
        self._output.show("Waiting for you", lines or ["Nothing."])

    async def _watch(self, who: str) -> str:
        board = self._cup.board
        codes = [table.match for table in board.tables]
        if read_code(who) in codes:
            return read_code(who)
        if who:
            player = self._player(who)
            codes = [table.match for table in board.tables if player in table.players]
        if not codes:
            raise Refusal(
                "not_allowed", "They are not at a table." if who else "No table is in play."
            )
        return board.closest if board.closest in codes else codes[0]

    async def _record(self, who: str) -> None:
        player = self._player_if(who) or self._client.player
        path = f"/api/tournaments/{self._cup.code}/rivals/{player}"
        rivals = await fetch_report(self._client.server, path, Rivals)
        self._output.show(f"Record of {self._text().name(player)}", rivals_text(rivals))

    async def _standings(self, _: str) -> None:
        self._output.show("Standings", self._text().standings())

    async def _results(self, _: str) -> None:
        self._output.show("Results", self._text().results() or ["None yet."])

    async def _award(self, rest: str) -> None:
        who, _, last = rest.rpartition(" ")
        with_code = self._is_table(last)
        winner = self._player(who if with_code else rest)
        await self._cup.award(self._table(last if with_code else rest), winner)

    async def _end(self, rest: str) -> None:
        if rest.lower() != "now":
            raise Refusal("not_allowed", "That ends it for everyone, for good. To do so: end now")
        await self._cup.end()

    async def _hunts(self, rest: str) -> None:
        first, _, who = rest.partition(" ")
        number, who = (int(first[:9]), who) if first.isdecimal() else (1, rest)
        stage, names = await self._cup.hunts(number, *filter(None, [self._player_if(who)]))
        rounds, race = self._cup.board.settings.game.rounds, self._cup.board.own_pace
        title = f"Number {number} of {rounds}"
        if race and 0 < len(names) < race.entered:
            title += f" · {len(names)} of {race.entered} players"
        more = [f"For the next, type: hunts {number + 1}"] * (number < rounds)
        self._output.show(title, [*own_pace.hunts(stage, names), *more])

    async def _see(self, rest: str) -> None:
        race = self._cup.board.own_pace
        if race and not (race.seen or race.closed or rest.lower() == "now"):
            raise Refusal("not_allowed", "You cannot play this race after that. To do so: see now")
        numbers = await self._cup.see_numbers()
        self._output.show("The numbers", ["  ".join(f"{number:,}" for number in numbers)])

    async def _again(self, _: str) -> None:
        race, organiser = self._cup.board.own_pace, self._cup.board.organiser
        following = race.next if race and organiser != self._client.player else None
        raise MoveOn(following or await self._cup.again())

    async def _progress(self, file: str) -> None:
        from hotcold_protocol.analysis.tournaments.tables import progress_csv

        run = await self._cup.progress()
        if not file:
            self._output.show("Accuracy in each race", own_pace.progress(run))
            return
        try:
            with Path(file).expanduser().open("xb") as saved:
                saved.write(progress_csv(run))
        except OSError as error:
            raise Refusal("not_allowed", f"{file} was not written: {error.strerror}.") from None
        self._output.say(f"Saved as {file}.")

    async def _help(self, _: str) -> None:
        offered = [command for command in self.all() if command.offered]
        self._output.show("You can type", [f"{f'{c.word} {c.takes}':<20}{c.does}" for c in offered])

    async def _quit(self, _: str) -> None:
        raise Quit

    def _text(self) -> BoardText:
        return BoardText(self._cup.board, self._client.player)

    def _player_if(self, typed: str) -> str | None:
        return self._player(typed) if typed else None

    def _player(self, typed: str) -> str:
        """The entrant with this name, or the only one whose name begins so."""
        rows, wanted = self._cup.board.standings, caseless_look(typed.strip("\"'"))
        if not wanted:
            raise Refusal("not_a_player", "Add a name from the standings.")
        found = [row for row in rows if caseless_look(row.name) == wanted]
        found = found or [row for row in rows if caseless_look(row.name).startswith(wanted)]
        if len(found) == 1:
            return found[0].player
        names = ", ".join(row.name for row in found[:5])
        raise Refusal(
            "not_a_player",
            f"That could be {names}." if found else f"Nobody here is called {typed}.",
        )

    def _is_table(self, typed: str) -> bool:
        return any(read_code(typed) in pairing.matches for pairing in self._cup.board.pairings)

    def _table(self, typed: str) -> str:
        """The table with this code, or the latest of the player with this name."""
        if self._is_table(typed):
            return read_code(typed)
        player = self._player(typed)
        theirs = [row for row in self._cup.board.pairings if player in row.players and row.matches]
        if not theirs:
            raise Refusal("not_allowed", "They have not been at a table.")
        return theirs[-1].matches[-1]
