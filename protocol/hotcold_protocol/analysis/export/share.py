"""A result to paste into a chat. It holds no guess, direction or code, so it spoils nothing."""

from hotcold_protocol.analysis.wording import counted, game_name
from hotcold_protocol.rules.game.modes import attempts
from hotcold_protocol.rules.state import Match, Round
from hotcold_protocol.wire.vocabulary import Temperature

SQUARES: dict[Temperature | None, str] = {
    "boiling": "🟥",
    "hot": "🟧",
    "warm": "🟨",
    "cool": "🟩",
    "cold": "🟦",
    "freezing": "🟪",
    None: "⬜",
}
FOUND = "🎯"
LONGEST_ROW = 20

_KINDS = {"daily": " daily", "ghost_race": " ghost race"}


def share_text(state: Match, player: str) -> str:
    """A heading, then a row of squares for each round that is over for this player."""
    settings = state.settings
    game = game_name(settings.mode, settings.low, settings.high)
    heading = f"hotcold{_KINDS.get(state.created.kind or '', '')} · {game}"
    standings = state.ended.standings if state.ended and not state.closed_early else ()
    for standing in standings:
        if standing.player == player and len(standings) > 1 and standing.rounds_found:
            heading += f" · place {standing.rank} of {len(standings)}"
    rows = [
        _row(state, round, player)
        for round in state.rounds
        if player in round.hunts and (round.ended or round.hunts[player].status != "playing")
    ]
    return "\n".join([heading, *rows])


def _row(state: Match, round: Round, player: str) -> str:
    steps = [(clue.direction, clue.temperature) for clue in round.hunts[player].clues]
    steps += [(answer.direction, None) for answer in round.answers]
    squares = [FOUND if direction == "correct" else SQUARES[heat] for direction, heat in steps]
    found = round.hunts[player].status == "found" or FOUND in squares
    if len(squares) > LONGEST_ROW:
        squares[LONGEST_ROW // 2 : -LONGEST_ROW // 2] = "…"
    if limit := attempts(state.settings):
        result = f"{len(steps) if found else 'X'}/{limit}"
    else:
        result = counted(len(steps), "guess") if found else "not found"
    return f"{''.join(squares)} {result}".strip()
