"""What the stage is made from: a round's moves, as one audience may see them.

The stage is a function of its script alone, and a script's clues have been through `view`. So
nothing that the solver adds can tell a viewer more than the clues that they are allowed.
"""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from hotcold_protocol.analysis.stage.outlook import outlook
from hotcold_protocol.rules.game import ranking
from hotcold_protocol.rules.state import Match, Round
from hotcold_protocol.rules.view import (
    Audience,
    audience,
    link_in_force,
    revealed_round,
    sees_as_host,
    view,
)
from hotcold_protocol.wire.events import Clue, Standing, ViewKey
from hotcold_protocol.wire.vocabulary import Settings

MOST_MOVES = 1200
"""Shared evenly among a round's players. Of a longer hunt, the start and the end are shown."""


class Move(Struct, frozen=True, gc=False):
    """A guess, or with no `clue` a player giving up."""

    ms: int
    player: str
    guesses: int
    clue: Clue | None


class Ending(Struct, frozen=True):
    ms: int
    secret: int
    winners: tuple[str, ...]
    standings: tuple[Standing, ...]
    outlook: str | None


class Script(Struct, frozen=True):
    code: str
    round: int
    settings: Settings
    players: tuple[str, ...]
    moves: tuple[Move, ...]
    ending: Ending | None = None


class Sight(Struct, frozen=True):
    """How much of an open round a viewer sees: the clues of `only` one player, or of all. The
    number of a correct guess is shown only to one who has `found` it too."""

    only: str | None = None
    found: bool = False


def live_sight(state: Match, viewer: str | None, link: ViewKey | None = None) -> Sight | None:
    """What this viewer sees of the open round on the stage. Most see nothing until it ends."""
    round = state.round
    if not (round and round.open) or state.settings.rules.reverse or state.created.sealed_until:
        return None
    who = audience(state.created, viewer, state)
    if viewer and who == "rival":
        # Even with `rivals_see: everything`: the numbers that still fit would be an assist.
        hunt = round.hunts.get(viewer)
        return Sight(found=True) if hunt and hunt.status == "found" else None
    if who == "host" or state.settings.spectators_see == "everything":
        return Sight()
    if link and link_in_force(link, viewer, state):
        return Sight() if sees_as_host(state, link.player) else Sight(only=link.player)
    return None


def live_script(state: Match, sight: Sight, now: int) -> Script:
    def audience_of(player: str) -> Audience:
        return "guesser" if sight.found else "host" if sight.only in (None, player) else "spectator"

    assert state.round
    return _script(state, state.round, audience_of, now)


def finished_script(state: Match, number: int, now: int) -> Script:
    """A finished round as anybody may see it. A sealed one is refused, even to its player."""
    round, secret = revealed_round(state, number, None, now)
    assert round.ended
    then = replace(state, round=round, earlier_rounds=state.earlier_rounds[: number - 1])
    played = {player for each in then.rounds for player in each.hunts}
    table = ranking.standings(
        replace(then, seats={p: s for p, s in state.seats.items() if p in played})
    )
    last = state.ended and not any(later.started for later in state.rounds[number:])
    ending = Ending(
        round.ended.at - round.starts_at,
        secret,
        round.ended.winners,
        table,
        None if last else outlook(state.settings, table, number),
    )
    return replace(_script(state, round, lambda _: "spectator", now), ending=ending)


def _script(state: Match, round: Round, audience_of: Callable[[str], Audience], now: int) -> Script:
    most = MOST_MOVES // max(len(round.hunts), 1)
    moves: dict[int, Move] = {}
    for player, hunt in round.hunts.items():
        last = [clue for clue in hunt.clues[most:][-1:] if clue.status != "playing"]
        for clue in (*hunt.clues[:most], *last):
            seen = view(clue, audience_of(player), state, now)
            assert isinstance(seen, Clue)
            moves[clue.seq] = Move(clue.at - round.starts_at, player, clue.guesses, seen)
        if hunt.given_up:
            seq, at = hunt.given_up
            moves[seq] = Move(at - round.starts_at, player, len(hunt.clues), None)
    in_order = tuple(moves[seq] for seq in sorted(moves))
    return Script(state.code, round.number, state.settings, tuple(round.hunts), in_order)
