"""The stage: for each player, the numbers that still fit as each guess lands, and a commentary."""

from collections import Counter
from statistics import median_low
from typing import NamedTuple

from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.rules.state import Round
from hotcold_protocol.terminal.session.pacing import Moment
from hotcold_protocol.terminal.text import commentary, words
from hotcold_protocol.terminal.views import gauges
from hotcold_protocol.terminal.views.gauges import ARROWS
from hotcold_protocol.terminal.views.lanes import headcount, label, name_width
from hotcold_protocol.terminal.views.lines import BLANK, Line, apart, fit, text, width_of, wrap
from hotcold_protocol.terminal.views.scene import Scene
from hotcold_protocol.wire.reports import Verdict
from hotcold_protocol.wire.stage import Beat

_VERDICTS: dict[Verdict | None, str] = {
    "best": "good",
    "good": "cool",
    "loose": "warm",
    "wasted": "boiling",
    None: "",
}
_WIDEST = 140
_TALL_LANE = 3


class _Lane(NamedTuple):
    player: str
    beats: list[Beat]
    left: int | None
    """How many numbers still fit; None if this player's guesses are hidden."""

    @property
    def status(self) -> str:
        return self.beats[-1].status if self.beats else "playing"


def stage(scene: Scene, moment: Moment, width: int, height: int) -> list[Line]:
    width = min(width, _WIDEST)
    lanes = _lanes(moment)
    top = _headline(scene, moment, width)
    rows = height - len(top) - 1
    ahead = moment.beats[-1].ahead[:1] if moment.beats and len(lanes) > 1 else ()
    if moment.over:
        ahead = moment.stage.winners if len(lanes) > 1 else ()
    if len(lanes) * _TALL_LANE - 1 > rows:
        return [*top, BLANK, *_short_lanes(scene, lanes, ahead, width, max(rows, 2))]
    with_trail = len(lanes) * (_TALL_LANE + 1) - 1 <= rows
    for lane in lanes:
        top += [BLANK, *_tall_lane(scene, lane, lane.player in ahead, width)]
        top += [_trail(lane, width)] * with_trail
    return top


def _lanes(moment: Moment) -> list[_Lane]:
    beats: dict[str, list[Beat]] = {player: [] for player in moment.stage.players}
    for beat in moment.beats:
        beats.setdefault(beat.player, []).append(beat)
    return [_Lane(player, own, _left(own, moment.stage.size)) for player, own in beats.items()]


def _left(beats: list[Beat], size: int) -> int | None:
    if any(beat.value is None and beat.status in ("playing", "out") for beat in beats):
        return None
    return next((beat.left for beat in reversed(beats) if beat.left), size)


def _headline(scene: Scene, moment: Moment, width: int) -> list[Line]:
    """The last guess in big digits, beside the commentary. Last of all comes the secret."""
    state, stage = scene.state, moment.stage
    latest = moment.beats[-1].value if moment.beats else None
    room = width - gauges.banner_margin(stage.secret if moment.over else latest)
    if moment.over and stage.secret is not None:
        lines = wrap(f"Round {stage.round}: the number was {stage.secret:,}.", room, "strong good")
        for said in commentary.after_round(state, stage):
            lines += wrap(said, room)
        return gauges.banner(stage.secret, "good", lines)
    heading = text(f"Round {stage.round}, {'live' if stage.live else 'as it was played'}", "faint")
    if not moment.beats:
        opening = f"One of {stage.size:,} numbers, and no guess yet."
        return gauges.banner(None, "accent", [heading, *wrap(opening, room, "strong")])
    last = moment.beats[-1]
    says = next((beat.says for beat in reversed(moment.beats) if beat.says), None)
    move = text(f"{words.name(state, last.player)}: {commentary.move(last)}", "strong")
    lines = [heading, move, *wrap(commentary.sentence(state, says), room, "accent")]
    return gauges.banner(last.value, last.temperature or "accent", lines)


def _number_line(scene: Scene, lane: _Lane, width: int, ends: bool) -> Line:
    settings = scene.state.settings
    if lane.left is None:
        return text("clues hidden until the round ends".center(width, "─")[:width], "faint")
    known = [((settings.low, settings.high),), *(beat.fits for beat in lane.beats if beat.fits)]
    style = {"playing": "accent", "found": "good"}.get(lane.status, "faint")
    ruled_out = known[-2] if known[1:] and lane.status == "playing" else ()
    return gauges.number_line(settings, known[-1], width, ruled_out, style, ends)


def _progress(lane: _Lane) -> Line:
    guesses = lane.beats[-1].guesses if lane.beats else 0
    if lane.status == "found":
        return text(f"found in {guesses:,}", "strong good")
    if lane.status != "playing":
        return text("out", "faint")
    if lane.left is None:
        return text(counted(guesses, "guess"), "faint")
    return text(f"{lane.left:,} left", "strong hot" if lane.left <= 2 else "strong")


def _tall_lane(scene: Scene, lane: _Lane, ahead: bool, width: int) -> list[Line]:
    names = name_width(scene, width // 3)
    head = fit(label(scene, lane.player, names), names + 2)
    if lane.beats and (last := lane.beats[-1]).value is not None:
        head += text(f"{commentary.move(last)}  ", last.temperature or "")
        head += text(commentary.judgement(last), _VERDICTS[last.verdict])
    status = text("► ahead  " * ahead, "strong warm") + _progress(lane)
    return [apart(head, status, width), _number_line(scene, lane, width, ends=True)]


def _trail(lane: _Lane, width: int) -> Line:
    """Each guess so far with its verdict, as many of the latest as fit."""
    line: Line = []
    for beat in reversed(lane.beats[-width:]):
        if beat.value is not None:
            step = text(f"{beat.value:,}{ARROWS[beat.direction]} ")
            step += text(f"{beat.verdict or ''}  ", _VERDICTS[beat.verdict])
            if width_of(step + line) >= width:
                return text("…", "faint") + line
            line = step + line
    return line


def _short_lanes(
    scene: Scene, lanes: list[_Lane], ahead: tuple[str, ...], width: int, rows: int
) -> list[Line]:
    """A row each. Where there are too many, the leaders, and one row for the rest."""
    crowd: list[_Lane] = []
    if len(lanes) > rows:
        lanes = sorted(lanes, key=lambda lane: (lane.player not in ahead, *_merit(lane)))
        lanes, crowd = lanes[: rows - 1], lanes[rows - 1 :]
    names = name_width(scene, min(width // 4, 18))
    # Wide enough for the largest count, so that no number line changes its length.
    status = max(len("found in 10"), len(f"{scene.state.settings.size:,} left"))
    lines = []
    for lane in lanes:
        verdict = lane.beats[-1].verdict if lane.beats else None
        start = text("►" if lane.player in ahead else " ", "strong warm")
        start += fit(label(scene, lane.player, names), names + 1)
        end = text(" ") + fit(_progress(lane), status + 1)
        end += fit(text(verdict or "", _VERDICTS[verdict]), len("wasted"))
        room = max(width - width_of(start + end), 0)
        lines.append(start + _number_line(scene, lane, room, ends=False) + end)
    return lines + [_crowd(crowd)] * bool(crowd)


def _merit(lane: _Lane) -> tuple[int, int]:
    if lane.status == "found":
        return 0, lane.beats[-1].guesses
    return 3 if lane.status != "playing" else 2 if lane.left is None else 1, lane.left or 0


def _crowd(lanes: list[_Lane]) -> Line:
    counts = Counter(lane.status for lane in lanes)
    left = [lane.left for lane in lanes if lane.status == "playing" and lane.left]
    facts = {
        f"{counts['found']} found": counts["found"],
        f"{counts['playing']} playing": counts["playing"],
        f"half of those are down to {median_low(left or [0]):,} or fewer": left,
    }
    told = ", ".join(fact for fact, applies in facts.items() if applies) or "all out"
    return text(f" {len(lanes)} more: {told}", "faint")


def live_progress(scene: Scene, round: Round, width: int) -> Line:
    """The newest round in one row, as counts of guesses, which give nothing away."""
    doing = "is live" if round.open else "has ended" if round.ended else "is about to start"
    line = text(f"Round {round.number} {doing}", "strong hot")
    each: Line = []
    for player, hunt in round.hunts.items():
        sign = {"playing": "", "found": "✓"}.get(hunt.status, "×")
        marks = "○" * len(hunt.clues) if len(hunt.clues) <= 10 else f"{len(hunt.clues):,}"
        each += text("   ") + label(scene, player, 18) + text(f" {marks}{sign}", "accent")
    if width_of(line + each) > width:
        each = text(f"   {headcount(round.hunts.values())}")
    return line + each
