"""A tournament's board as lines of text, for both interfaces."""

from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.tournaments.systems import SYSTEMS
from hotcold_protocol.rules.tournaments.systems.base import halves
from hotcold_protocol.rules.tournaments.verdicts import MEANS, is_draw
from hotcold_protocol.terminal.tournaments import own_pace
from hotcold_protocol.wire.tournaments.events import TableScore
from hotcold_protocol.wire.tournaments.reports import (
    EntrantRow,
    PairingRow,
    Rivals,
    TableRow,
    TournamentBoard,
)
from hotcold_protocol.wire.vocabulary import Settings

_STATUS = {"away": "away", "left": "withdrew", "removed": "removed", "out": "out"}


class BoardText:
    def __init__(self, board: TournamentBoard, me: str | None = None) -> None:
        self._board, self._me = board, me
        self._names = {row.player: harmless(row.name) for row in board.standings}

    def name(self, player: str | None) -> str:
        return self._names.get(player or "", "A former member")

    def title(self) -> str:
        board = self._board
        title = f"{SYSTEMS[board.settings.system].title} {board.tournament}"
        return f"{harmless(board.name)}, {title}" if board.name else title

    def terms(self) -> str:
        settings = self._board.settings
        if race := self._board.own_pace:
            return own_pace.terms(settings.game, race)
        bots = self._board.standings and all(row.bot for row in self._board.standings)
        game = _game(settings.bot_game if bots else settings.game)
        return f"{game}. A table waits {settings.wait_seconds:g} s for you."

    def standings(self) -> list[str]:
        """A heading, and a line for each entrant. The name comes last, so any width lines up."""
        board = self._board
        if board.own_pace:
            return own_pace.standings(board.standings, self._who)
        if not board.started:
            return [f"Entered: {len(board.standings)}", *map(self._who, board.standings)]
        figures = {
            "ladder": "Rating  ",
            "swiss": "Points  Buchholz  ",
            "round_robin": "Points  Tiebreak  ",
        }.get(board.settings.system, "")
        lines = [
            f"{row.rank:>3}  {_figures(row)}{_record(row):<14}  {self._who(row)}"
            for row in board.standings
        ]
        return [f"  #  {figures}Won-drawn-lost", *lines]

    def table(self, table: TableRow) -> str:
        one, other = map(self.name, table.players)
        missing = " and ".join(map(self.name, table.missing)) or "its players"
        score = _score(table.score) if table.score else f"waiting for {missing}"
        return f"{table.match}  {one} v {other}: {score}"

    def result(self, pairing: PairingRow) -> str:
        code = pairing.matches[-1] if pairing.matches else ""
        return f"{code:<6}  {self._outcome(pairing)}"

    def results(self) -> list[str]:
        """The newest round first, each under its title."""
        lines, round = [], None
        for pairing in sorted(self._board.pairings, key=lambda pairing: pairing.round)[::-1]:
            if pairing.how and pairing.players:
                if pairing.round != round:
                    round = pairing.round
                    lines.append(self._board.rounds[round - 1] if round else "Latest results")
                lines.append(f"  {self.result(pairing)}")
        return lines

    def challenges(self) -> list[str]:
        return [self._challenge(made.player, made.rival) for made in self._board.challenges]

    def _challenge(self, player: str, rival: str | None) -> str:
        name = self.name(player)
        if rival is None:
            return f"{name} will play whoever is free."
        if rival == self._me:
            return f"{name} challenges you. Type challenge {name} to accept, or cancel {name}."
        return f"{name} challenges {self.name(rival)}."

    def _who(self, row: EntrantRow) -> str:
        marks = ["you"] * (row.player == self._me) + ["bot"] * row.bot
        if self._board.own_pace:
            ended = "" if row.finished else "unfinished"
            marks += filter(None, [{**_STATUS, "playing": "started", "out": ended}.get(row.status)])
            return harmless(row.name) + f" ({', '.join(marks)})" * bool(marks)
        marks += ["champion"] * (row.player == self._board.champion)
        marks += ["had a bye"] * (row.points is not None and row.byes > 0)
        marks += filter(None, [_STATUS.get(row.status)])
        return harmless(row.name) + (f" ({', '.join(marks)})" if marks else "")

    def _outcome(self, pairing: PairingRow) -> str:
        if len(pairing.players) == 1:
            return f"{self.name(pairing.players[0])} has a bye."
        # The winner is named first, and the figures turn with the names.
        order = -1 if pairing.winner == pairing.players[1] else 1
        one, other = map(self.name, pairing.players[::order])
        how = MEANS.get(pairing.how or "", "")
        if pairing.winner:
            said = f"{one} beat {other}{how}"
        elif is_draw(pairing.how or "", None):
            said = f"{one} and {other} drew{how}"
        else:
            said = f"{one} and {other} both lost{how}"
        if pairing.score and pairing.how == "played":
            said += f", {_score(pairing.score, order)}"
        if pairing.changes:
            said += f" ({', '.join(f'{change:+}' for change in pairing.changes[::order])})"
        return f"{said}{' (not rated)' * pairing.unrated}."


def rivals_text(rivals: Rivals) -> list[str]:
    lines = [
        f"{f'{row.wins}-{row.draws}-{row.losses}':<14}  {harmless(row.name)}"
        for row in rivals.rivals
    ]
    return ["Won-drawn-lost  Against", *lines] if lines else ["No results yet."]


def _game(game: Settings) -> str:
    if game.goal:
        return f"Rush in {game.mode}: first to {game.goal}"
    return f"A {game.format} in {game.mode}, of {game.rounds} round{'s' * (game.rounds > 1)}"


def _figures(row: EntrantRow) -> str:
    if row.rating is not None:
        return f"{row.rating:>5}{'?' if row.provisional else ' '}  "
    if row.points is None:
        return ""
    return f"{halves(row.points):>6}  {halves(row.tiebreak or 0):>8}  "


def _record(row: EntrantRow) -> str:
    return f"{row.wins}-{row.draws}-{row.losses}"


def _score(score: TableScore, order: int = 1) -> str:
    rounds = "–".join(map(str, score.rounds[::order]))
    if score.guesses is None:
        return rounds
    return f"{rounds} in {'–'.join(map(str, score.guesses[::order]))} guesses"
