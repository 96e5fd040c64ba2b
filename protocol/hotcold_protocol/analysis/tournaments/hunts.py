"""One number of an own-pace race as a stage's script: several tables, as if they had raced.

Time counts for nothing there, and a hunt may have taken days. So the lanes guess in turn.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from hotcold_protocol.analysis.stage.script import MOST_MOVES, Ending, Move, Script
from hotcold_protocol.rules.state import Hunt, Match
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.view import view
from hotcold_protocol.wire.events import Clue, Standing

MOST_LANES = 8
TURN_MS = 1200


def hunts_script(race: Tournament, number: int, secret: int, tables: Sequence[Match]) -> Script:
    """For a viewer to whom the `secret` is revealed. At each table that round has ended."""
    most, moves = MOST_MOVES // MOST_LANES, []
    so_far: dict[str, list[Hunt]] = {}
    for table in tables:
        (player,) = table.seats
        so_far[player] = [round.hunts[player] for round in table.rounds[:number]]
        hunt = so_far[player][-1]
        for clue in (*hunt.clues[:most], *hunt.clues[most:][-1:]):
            seen = view(clue, "guesser", table, 0)
            assert isinstance(seen, Clue)
            moves.append(Move(clue.guesses * TURN_MS, player, clue.guesses, seen))
        if hunt.status == "resigned":
            made = len(hunt.clues)
            moves.append(Move((made + 1) * TURN_MS, player, made, None, "gave up"))
    moves.sort(key=lambda move: move.ms)
    finds = {one: len(all[-1].clues) for one, all in so_far.items() if all[-1].status == "found"}
    winners = tuple(player for player in finds if finds[player] == min(finds.values()))
    ms = moves[-1].ms if moves else 0
    rows, everybody = _standings(so_far), so_far.keys() == race.entrants.keys()
    ending = Ending(ms, secret, winners, rows, None, true_times=False, whole_field=everybody)
    return Script(race.code, number, race.settings.game, tuple(so_far), tuple(moves), ending)


def _standings(hunts: dict[str, list[Hunt]]) -> tuple[Standing, ...]:
    """Among these lanes, after this number. Later ones may still be sealed to the viewer."""
    rows = []
    for player, own in hunts.items():
        finds = [len(hunt.clues) for hunt in own if hunt.status == "found"]
        rows.append(Standing(player, 0, len(finds), 0, sum(finds), 0))

    def merit(row: Standing) -> tuple[int, int]:
        return -row.rounds_found, row.guesses

    merits = sorted(map(merit, rows))
    return tuple(replace(row, rank=merits.index(merit(row)) + 1) for row in sorted(rows, key=merit))
