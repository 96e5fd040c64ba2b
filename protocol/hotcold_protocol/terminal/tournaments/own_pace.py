"""An own-pace race as lines of text: its terms, its standings, a number's hunts, and its run."""

from collections.abc import Callable, Mapping
from datetime import datetime

from hotcold_protocol.analysis.wording import counted, named
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal.text import commentary
from hotcold_protocol.wire.stage import Stage
from hotcold_protocol.wire.tournaments.reports import EntrantRow, OwnPaceRow, Progress
from hotcold_protocol.wire.vocabulary import Settings

_RACES_SHOWN = 10
_BARS = "▁▂▃▄▅▆▇█"


def closing(race: OwnPaceRow) -> str:
    when = datetime.fromtimestamp(race.closes_at / 1000).astimezone()
    return f"It {'closed' if race.closed else 'closes'} on {when:%a %d %b at %H:%M %Z}."


def terms(game: Settings, race: OwnPaceRow) -> str:
    return f"{counted(game.rounds, 'number')} in {game.mode}, the same for all. {closing(race)}"


def standings(rows: tuple[EntrantRow, ...], who: Callable[[EntrantRow], str]) -> list[str]:
    def line(row: EntrantRow) -> str:
        own = row.own
        found, guesses = (own.found, own.guesses) if own else ("", "")
        accuracy = f"{own.accuracy}%" if own and own.accuracy is not None else ""
        return f"{row.rank or '':>3}  {found:>5}  {guesses:>7}  {accuracy:>8}  {who(row)}"

    return ["  #  Found  Guesses  Accuracy", *map(line, rows)]


def hunts(stage: Stage, names: Mapping[str, str]) -> list[str]:
    """A turn at a time, with each lane's guess."""
    labels = {player: harmless(name) for player, name in names.items()}
    lines, turn = [], None
    for beat in stage.beats:
        if beat.ms != turn:
            turn = beat.ms
            lines.append(f"Guess {beat.guesses + (beat.status == 'resigned'):,}")
        left = f"{beat.left:,} left" if beat.left and beat.status != "found" else ""
        notes = ", ".join(filter(None, [left, commentary.judgement(beat)]))
        lines.append(
            f"  {labels[beat.player]}: {commentary.move(beat)}{f' ({notes})' * bool(notes)}"
        )
    result = named(harmless(stage.result or ""), labels.__getitem__)
    return [*lines, f"The number was {stage.secret:,}. {result}"]


def progress(run: Progress) -> list[str]:
    """Each player's accuracy in the latest races, in figures and as a bar for each."""
    races = run.races[-_RACES_SHOWN:]
    names = {row.player: harmless(row.name) for race in races for row in race.standings}
    marks = [{row.player: row.own.accuracy for row in race.standings if row.own} for race in races]
    lines = ["".join(f"{f'#{race.number}':>5}" for race in races)]
    for player, name in names.items():
        own = [race.get(player) for race in marks]
        figures = "".join(f"{'-' if mark is None else f'{mark}%':>5}" for mark in own)
        bars = "".join(" " if mark is None else _BARS[mark * len(_BARS) // 101] for mark in own)
        lines.append(f"{figures}  {bars}  {name}")
    return lines
