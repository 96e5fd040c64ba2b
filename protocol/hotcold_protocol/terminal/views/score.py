"""The score of a Rush: a tug of war between two, or the leaders of a crowd."""

from collections import Counter

from hotcold_protocol.terminal.text import commentary
from hotcold_protocol.terminal.views.lanes import label
from hotcold_protocol.terminal.views.lines import Line, text, width_of
from hotcold_protocol.terminal.views.scene import Scene

_WIDEST = 100
_MOST_PIPS = 7
_SHORTEST_ROPE = 9
_LEADER_WIDTH = 24


def score(scene: Scene, width: int, through: int | None = None) -> list[Line]:
    """Two rows, as the score stood after the round `through`; none if this is no Rush."""
    state, goal, width = scene.state, scene.state.settings.goal, min(width, _WIDEST)
    if goal is None or state.round is None:
        return []
    won = commentary.wins(state, through)
    if len(state.seats) == 2:
        left, right = sorted(state.seats, key=lambda player: player != scene.me)
        line = _tug_of_war(scene, (left, right), won, goal, width)
    else:
        line = _leaders(scene, won, goal, width)
    stopped = state.ended and through is None
    point = "" if stopped else commentary.match_point(state, won, scene.me)
    return [line, text(point.center(width).rstrip(), "strong boiling")]


def _pips(wins: int, goal: int, style: str) -> Line:
    if goal > _MOST_PIPS:
        return []
    return text("★" * wins, style) + text("☆" * (goal - wins), "faint") + text(" ")


def _tug_of_war(
    scene: Scene, players: tuple[str, str], won: Counter[str], goal: int, width: int
) -> Line:
    """The knot is pulled towards whoever leads."""
    (left, right), room = players, max(width // 5, 8)
    start = label(scene, left, room) + text(f" {won[left]} ", "strong hot")
    end = text(f" {won[right]} ", "strong cold") + label(scene, right, room)
    if width - width_of(start + end) - 2 * (goal + 1) >= _SHORTEST_ROPE:
        start += _pips(won[left], goal, "hot")
        end = _pips(won[right], goal, "cold")[::-1] + end
    half = max(width - width_of(start + end) - 1, 0) // 2
    pull = round(half * (won[left] - won[right]) / goal)
    rope = text("━" * (half - pull), "hot") + text("◆", "strong")
    return start + rope + text("━" * (half + pull), "cold") + end


def _leaders(scene: Scene, won: Counter[str], goal: int, width: int) -> Line:
    players = commentary.leaders(scene.state, won)[: max(width // _LEADER_WIDTH, 3)]
    if scene.me in scene.state.seats and scene.me not in players:
        players[-1] = scene.me
    line = text(f"First to {goal}", "faint")
    others = len(scene.state.seats) - len(players)
    rest = text(f"  +{others}" * bool(others), "faint")
    room = (width - width_of(line + rest)) // len(players) - len("  ★00 ")
    for player in players:
        line += text(f"  ★{won[player]} ", "strong warm") + label(scene, player, max(room, 8))
    return line + rest
