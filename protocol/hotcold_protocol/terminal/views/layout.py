"""Lays out the screen for the lobby, a countdown, an open round or its results."""

from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.state import Round
from hotcold_protocol.terminal.text import briefing, outcomes, roster, words
from hotcold_protocol.terminal.views import gauges
from hotcold_protocol.terminal.views.board import board, reverse_board
from hotcold_protocol.terminal.views.lanes import columns, label, lanes
from hotcold_protocol.terminal.views.lines import BLANK, Line, beside, clip, paragraphs, text, wrap
from hotcold_protocol.terminal.views.results import results
from hotcold_protocol.terminal.views.scene import Scene
from hotcold_protocol.terminal.views.score import score
from hotcold_protocol.terminal.views.stage import live_progress, stage

_SIDE_BY_SIDE = 72
_STACKED_ROWS = 6
_HURRY_MS = 10_000


def title(scene: Scene) -> Line:
    state, settings = scene.state, scene.state.settings
    parts = [harmless(state.code), f"{settings.mode} {words.span(settings.low, settings.high)}"]
    if settings.goal:
        parts.append("Rush")
    elif state.created.kind:
        parts.append(state.created.kind.replace("_", " "))
    elif settings.seats > 1:
        parts.append(settings.format)
    # A match can end in the countdown to a round, which is then never played.
    rounds = [round for round in state.rounds if round.ended or not state.ended]
    if rounds and settings.rounds > 1:
        parts.append(f"round {rounds[-1].number}" + f"/{settings.rounds}" * (not settings.goal))
    return text(" · ".join(parts + ["locked"] * state.locked))


def clock(scene: Scene) -> Line:
    round = scene.state.round
    if round is None or not round.open or round.deadline is None:
        return []
    left = round.deadline - scene.now
    return text(f"{words.clock(left)}  ", "strong boiling" if left <= _HURRY_MS else "strong")


def body(scene: Scene, width: int, height: int) -> list[Line]:
    round, moment = scene.state.round, scene.moment
    if round and (scene.stage_is_playing or (moment and round.open)):
        return _staged(scene, round, width, height)
    top = score(scene, width)
    return top + _by_phase(scene, width, height - len(top))


def _staged(scene: Scene, round: Round, width: int, height: int) -> list[Line]:
    """The stage, with the score of its own time, and below it the round that is live now."""
    moment = scene.moment
    if moment is None:
        return [text("The round is over. Here is how it went…", "faint")]
    top = score(scene, width, moment.stage.round - (not moment.over))
    behind = moment.stage.round < round.number and not scene.state.ended
    bottom = [BLANK, live_progress(scene, round, width)] if behind else []
    return top + stage(scene, moment, width, height - len(top) - len(bottom)) + bottom


def _by_phase(scene: Scene, width: int, height: int) -> list[Line]:
    state, round = scene.state, scene.state.round
    if round and round.open:
        return _round(scene, round, width, height)
    if ended := outcomes.last_ended(state):
        return results(scene, ended, width, height)
    if state.ended:
        over = briefing.KINDS["ghost_offer"] if state.created.kind == "ghost_offer" else None
        return wrap(over or outcomes.winners(state, state.ended, scene.me), width, "strong")
    if round:
        ready = [text("Get ready", "strong"), text(briefing.goal(state.settings))]
        return [*gauges.banner(seconds_to(scene, round), "hot", ready), BLANK, *_room(scene, width)]
    invitation = [
        line
        for sentence in scene.invitation
        for line in wrap(sentence, width, "strong accent" if sentence.startswith(" ") else "")
    ]
    return invitation + [BLANK] * bool(invitation) + _room(scene, width)


def seconds_to(scene: Scene, round: Round) -> int:
    return max(1, -(-(round.starts_at - scene.now) // 1000))


def _room(scene: Scene, width: int) -> list[Line]:
    """Who is here, and the settings in words."""
    state = scene.state
    names = min(width - 6, 30) if len(state.seats) + len(state.held) < 7 else 18
    cells = [
        text(f"{number:>2} ", "faint") + label(scene, player, names)
        for number, player in enumerate(state.seats, start=1)
    ]
    held = [row.name for row in roster.members(state) if row.seat == "held"]
    cells += [
        text("   ") + clip(text(name, "faint"), names - 7) + text(" (held)", "faint")
        for name in held
    ]
    tally = outcomes.tally(state)
    head = wrap(roster.summary(state, scene.away), width, "strong")
    head += wrap(tally, width) if tally else []
    grid = columns(cells, max(1, width // (names + 6)), names + 6)
    return [*head, *grid, BLANK, *paragraphs(briefing.settings_lines(state), width, "faint")]


def _round(scene: Scene, round: Round, width: int, height: int) -> list[Line]:
    if scene.state.settings.rules.reverse:
        return reverse_board(scene, round, width, height)
    mine = round.hunts.get(scene.me or "")
    if len(round.hunts) == 1:
        ((player, hunt),) = round.hunts.items()
        heading = [] if mine else [label(scene, player, width), BLANK]
        return heading + board(scene, hunt, width, height - len(heading))
    if mine is None:
        return lanes(scene, round, width, height)
    if width < _SIDE_BY_SIDE:
        rivals = lanes(scene, round, width, _STACKED_ROWS)
        return [
            *board(scene, mine, width, height - min(len(rivals), _STACKED_ROWS) - 1),
            BLANK,
            *rivals,
        ]
    left = min(width * 5 // 9, 60)
    rivals = lanes(scene, round, width - left - 3, height)
    rivals += [BLANK] * (height - len(rivals))
    divided = [text(" │ ", "faint") + line for line in rivals]
    return beside(board(scene, mine, left, height), divided, left)
