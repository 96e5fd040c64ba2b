"""One player's round, large: the last clue, the attempts, what is possible, and the history."""

from hotcold_protocol.rules.game.clues import bands
from hotcold_protocol.rules.game.modes import halvings
from hotcold_protocol.rules.state import Hunt, Round
from hotcold_protocol.terminal.text import briefing, commentary, outcomes, words
from hotcold_protocol.terminal.views import gauges
from hotcold_protocol.terminal.views.gauges import ARROWS, heat
from hotcold_protocol.terminal.views.lines import (
    BLANK,
    Line,
    fit,
    paragraphs,
    text,
    width_of,
    wrap,
)
from hotcold_protocol.terminal.views.scene import Scene
from hotcold_protocol.wire.events import Clue
from hotcold_protocol.wire.vocabulary import Settings

_WIDEST = 60


def board(scene: Scene, hunt: Hunt, width: int, height: int) -> list[Line]:
    settings, width = scene.state.settings, min(width, _WIDEST)
    lines = _last_clue(settings, hunt.clues[-1], width) if hunt.clues else _opening(settings, width)
    lines += [
        BLANK,
        text("Attempts  ", "faint") + gauges.dots(settings, hunt, width - 10),
        BLANK,
        *wrap(words.possible_for(settings, hunt), width),
        gauges.number_line(settings, hunt.possible, width),
        BLANK,
    ]
    if not hunt.clues:
        return lines + _before_the_first_guess(scene, width)
    return lines + _history(settings, hunt, width, height - len(lines))


def _opening(settings: Settings, width: int) -> list[Line]:
    room = width - gauges.banner_margin(None)
    return gauges.banner(None, "accent", wrap(briefing.goal(settings), room, "strong"))


def _before_the_first_guess(scene: Scene, width: int) -> list[Line]:
    state, settings = scene.state, scene.state.settings
    # With no countdown, the results screen never shows, so give the last result here.
    if ended := outcomes.last_ended(state):
        own = outcomes.own_result(state, ended, scene.me)
        fair = outcomes.fair_play(ended, scene.check)
        stage = scene.stages.get(ended.round)
        race: list[str | None] = [*commentary.after_round(state, stage)] if stage else []
        said = [f"Round {ended.round}: {outcomes.reveal(state, ended)}", *(race or [own]), fair]
        return paragraphs(list(filter(None, said)), width)
    lines = [
        gauges.meter(settings, band, 1)
        + text(f"  {band:<10}", band)
        + text(words.distance(settings, band), "faint")
        for band, _ in bands(settings)
    ]
    if about := briefing.about_kind(state):
        lines += [BLANK, *paragraphs(about, width, "faint")]
    return lines


def _last_clue(settings: Settings, clue: Clue, width: int) -> list[Line]:
    room = width - gauges.banner_margin(clue.value)
    lines = wrap(f"{ARROWS[clue.direction]} {words.verdict(clue)}".strip(), room, "strong")
    if clue.temperature:
        word = text(f" {clue.temperature.upper()}", f"strong {clue.temperature}")
        lines.append(gauges.meter(settings, clue.temperature, 3) + word)
        trend = f", {words.TRENDS[clue.trend]}" if clue.trend else ""
        lines += wrap(words.distance(settings, clue.temperature) + trend, room, "faint")
    return gauges.banner(clue.value, heat(clue) or "accent", lines)


def _history(settings: Settings, hunt: Hunt, width: int, rows: int) -> list[Line]:
    """The guesses, newest first, so that a short screen cuts the oldest. A narrow screen drops the
    meter, and then the words beside the arrow, since both repeat another column."""
    shown = hunt.clues[-max(rows, 1) :]
    digits = max(len(f"{clue.value or 0:,}") for clue in shown)

    def row(clue: Clue, meter: bool, worded: bool) -> Line:
        value = "·" if clue.value is None else f"{clue.value:,}"
        line = text(f"{clue.guesses:>2}  ", "faint") + text(f"{value:>{digits}}  ", "strong")
        if clue.direction:
            line += text(f"{ARROWS[clue.direction]} ")
            line += text(f"{words.DIRECTIONS[clue.direction]:<10}" * worded)
        if clue.temperature:
            line += gauges.meter(settings, clue.temperature, 1) + text(" ") if meter else []
            line += text(f"{clue.temperature:<9}", clue.temperature)
        return line + text(clue.trend or "", "faint")

    for meter, worded in ((True, True), (False, True), (False, False)):
        lines = [row(clue, meter, worded) for clue in reversed(shown)]
        if max(map(width_of, lines)) <= width:
            break
    return lines


def reverse_board(scene: Scene, round: Round, width: int, height: int) -> list[Line]:
    settings, width = scene.state.settings, min(width, _WIDEST)
    if not round.questions:
        return _opening(settings, width)
    asked = round.questions[-1]
    numbers = f"from {settings.low:,} to {settings.high:,}"
    lines = gauges.banner(
        asked.value,
        "accent",
        [
            text(f"Is your number {asked.value:,}?", "strong"),
            text(f"Guess {asked.guesses} of at most {halvings(settings.size)}"),
            text(f"Think of a number {numbers}." * (asked.guesses == 1), "faint"),
        ],
    )
    lines += [
        BLANK,
        *wrap(words.still_possible(asked.possible), width),
        gauges.number_line(settings, asked.possible, width),
        BLANK,
    ]
    return lines + steps(round)[::-1][: max(height - len(lines), 1)]


def steps(round: Round) -> list[Line]:
    """Each answer in reverse, with the range that its guess was taken from."""
    digits = max((len(f"{answer.value:,}") for answer in round.answers), default=0)
    return [
        text(f"{asked.guesses:>2}  ", "faint")
        + text(f"{answer.value:>{digits},}  ", "strong")
        + fit(text(f"{ARROWS[answer.direction]} {words.DIRECTIONS[answer.direction]}"), 12)
        + text("of " + ", ".join(words.span(*part) for part in asked.possible), "faint")
        for asked, answer in zip(round.questions, round.answers, strict=False)
    ]
