"""What the stage is made from: a round's moves, as one audience may see them.

The stage is a function of its script alone, and a script's clues have been through `view`. So
nothing that the solver adds can tell a viewer more than the clues that they are allowed.
"""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from hotcold_protocol.analysis.stage.outlook import outlook
from hotcold_protocol.analysis.wording import has_true_times
from hotcold_protocol.rules.game import ranking
from hotcold_protocol.rules.game.timing import clue_times, player_time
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


Exit = Literal["gave up", "left", "removed", "recording over"]


class Move(Struct, frozen=True, gc=False):
    """A guess, `ms` into the player's own time. With no `clue`, the `exit` ends their round."""

    ms: int
    player: str
    guesses: int
    clue: Clue | None
    exit: Exit | None = None


class Ending(Struct, frozen=True):
    ms: int
    secret: int
    winners: tuple[str, ...]
    standings: tuple[Standing, ...]
    outlook: str | None
    true_times: bool
    """Whether the finders' times can be set against each other."""
    whole_field: bool = True
    """False if others hunted the number too, who are not on this stage."""


class Script(Struct, frozen=True):
    code: str
    round: int
    settings: Settings
    players: tuple[str, ...]
    moves: tuple[Move, ...]
    ending: Ending | None = None


class Sight(Struct, frozen=True):
    """How much of an open round a viewer sees: the clues of `only` one player, or of all. A
    correct guess shows its number only to a viewer who has `found` it too."""

    only: str | None = None
    found: bool = False


def live_sight(state: Match, viewer: str | None, link: ViewKey | None = None) -> Sight | None:
    """What this viewer sees of the open round on the stage. Most see nothing until it ends."""
    round = state.round
    if not (round and round.open) or state.settings.rules.reverse or state.created.sealed_until:
        return None
    who = audience(state.created, viewer, state)
    if viewer and who == "rival":
        # A player who is still guessing gets no stage, even with `rivals_see: everything`,
        # because it would work out for them which numbers still fit.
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
    table = ranking.standings(_as_after(state, round, round.ended.seq))
    last = state.ended and not any(later.started for later in state.rounds[number:])
    ending = Ending(
        round.ended.at - round.starts_at,
        secret,
        round.ended.winners,
        table,
        None if last else outlook(state.settings, table, number),
        all(has_true_times(state, player) for player in round.hunts),
    )
    return replace(_script(state, round, lambda _: "spectator", now), ending=ending)


def _as_after(state: Match, round: Round, seq: int) -> Match:
    """The match as it stood at this round's end, as far as the standings depend on it."""
    rounds = (*state.earlier_rounds[: round.number - 1], round)
    played = {player for each in rounds for player in each.hunts}
    gone_since = {player for player, left in state.departures.items() if left.seq > seq}
    return replace(
        state,
        round=round,
        earlier_rounds=rounds[:-1],
        seats={player: seat for player, seat in state.seats.items() if player in played},
        departures={p: left for p, left in state.departures.items() if p not in gone_since},
        barred=state.barred - gone_since,
        forfeited={host: at for host, at in state.forfeited.items() if at <= round.number},
    )


def _script(state: Match, round: Round, audience_of: Callable[[str], Audience], now: int) -> Script:
    most = MOST_MOVES // max(len(round.hunts), 1)
    moves: dict[int, Move] = {}
    for player, hunt in round.hunts.items():
        timed = list(zip(clue_times(round, player), hunt.clues, strict=True))
        last = [(ms, clue) for ms, clue in timed[most:][-1:] if clue.status != "playing"]
        for ms, clue in (*timed[:most], *last):
            seen = view(clue, audience_of(player), state, now)
            assert isinstance(seen, Clue)
            moves[clue.seq] = Move(ms, player, clue.guesses, seen)
        if hunt.given_up:
            seq, exit = hunt.given_up[0], exit_of(state, round, player)
            moves[seq] = Move(player_time(round, player), player, len(hunt.clues), None, exit)
    in_order = tuple(moves[seq] for seq in sorted(moves))
    return Script(state.code, round.number, state.settings, tuple(round.hunts), in_order)


def exit_of(state: Match, round: Round, player: str) -> Exit:
    """Why a player stopped guessing before they had finished."""
    if state.seats[player].ghost:
        return "recording over"
    if round.hunts[player].resigned_seq:
        return "gave up"
    return "removed" if state.removed(player) else "left"
