"""A result to paste into a chat. It holds no guess or direction, so it spoils nothing."""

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
    kind = " Rush" if settings.goal else _KINDS.get(state.created.kind or "", "")
    heading = " · ".join([f"hotcold{kind}", game, *_outcome(state, player)])
    rows = [
        _row(state, round, player)
        for round in state.rounds
        if player in round.hunts and (round.ended or round.hunts[player].status != "playing")
    ]
    return "\n".join([heading, *rows])


def share_link(state: Match, server: str) -> str:
    """The link that goes with a result. It leads to the replay, unless others may still hunt the
    same number: then it leads to where they can play."""
    created = state.created
    if created.table and created.sealed_until:
        return f"{server}/t/{created.table.tournament}"
    paths = {"daily": "#daily", "ghost_race": ""}
    return f"{server}/{paths.get(created.kind or '', f'm/{state.code}')}"


def _outcome(state: Match, player: str) -> list[str]:
    """A finished race's score, if it was a sprint, and the player's place in it."""
    table = state.ended.standings if state.ended and not state.closed_early else ()
    own = next((row for row in table if row.player == player), None)
    if own is None or len(table) == 1:
        return []
    place = f"place {own.rank} of {len(table)}"
    if state.settings.format != "sprint":
        return [place] * bool(own.rounds_found)
    others = [row.rounds_won for row in table if row is not own]
    if len(others) == 1:
        return [f"{own.rounds_won}–{others[0]}", place]
    return [f"{counted(own.rounds_won, 'round')} won", place]


def _row(state: Match, round: Round, player: str) -> str:
    steps = [(clue.direction, clue.temperature) for clue in round.hunts[player].clues]
    steps += [(answer.direction, None) for answer in round.answers]
    squares = [FOUND if direction == "correct" else SQUARES[heat] for direction, heat in steps]
    found = round.hunts[player].status == "found" or FOUND in squares
    if len(squares) > LONGEST_ROW:
        squares[LONGEST_ROW // 2 : -LONGEST_ROW // 2] = "…"
    winners = round.ended.winners if round.ended and state.settings.format == "sprint" else ()
    if winners and player not in winners and round.hunts[player].status in ("playing", "found"):
        result = "beaten to it"
    elif limit := attempts(state.settings):
        result = f"{len(steps) if found else 'X'}/{limit}"
    else:
        result = counted(len(steps), "guess") if found else "not found"
    return f"{''.join(squares)} {result}".strip()
