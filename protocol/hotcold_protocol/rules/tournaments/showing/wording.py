"""A tournament in sentences. The server words them, so that every client says the same."""

from collections.abc import Mapping, Sequence
from typing import assert_never

from hotcold_protocol.rules.tournaments.running.entering import why_no_entry
from hotcold_protocol.rules.tournaments.state import Act, Pairing, Tournament
from hotcold_protocol.rules.tournaments.verdicts import MEANS
from hotcold_protocol.wire.tournaments.reports import EntrantStatus

Names = Mapping[str, str]

_WITHDRAWN: dict[EntrantStatus | None, str] = {
    "away": "You missed two tables, so you are withdrawn until you return.",
    "left": "You have withdrawn.",
    "removed": "The organiser has removed you.",
}


def headline(state: Tournament, names: Names, rounds: Sequence[str]) -> str:
    """Where the tournament stands."""
    if ended := state.ended:
        if ended.champion:
            return f"{names[ended.champion]} is the champion{', by lot' * ended.by_lot}"
        if ended.reason == "completed":
            return _why_no_champion(state)
        if ended.reason == "stopped":
            return "The organiser has ended it"
        return "It closed after a long time with no play"
    count, wanted = len(state.remaining), state.settings.entrants
    if not state.started:
        return f"{count} of {wanted} entered" if wanted else f"{count} entered"
    if not rounds:
        return "Open for challenges"
    undecided = [pairing.round for pairing in state.undecided]
    return rounds[min(undecided) - 1] if undecided else "Pairing the next round"


def act(done: Act, names: Names) -> str:
    who = " v ".join(names[player] for player in done.players)
    match done.kind:
        case "start":
            return "The organiser started the tournament."
        case "remove":
            return f"The organiser removed {who}."
        case "award" if done.winner:
            return f"The organiser awarded {who} to {names[done.winner]}."
        case "award":
            return f"The organiser ruled {who} a draw."
        case "replay":
            return f"The organiser had {who} played again."
        case "end":
            return "The organiser ended the tournament."
        case "see":
            return "The organiser has asked to see the numbers, and has given up playing."
        case _:
            assert_never(done.kind)


def waiting(
    state: Tournament, names: Names, player: str, status: EntrantStatus | None, last: Pairing | None
) -> str:
    """The note for somebody who has no table to go to."""
    if status is None:
        return why_no_entry(state) or "You have not entered."
    if status in _WITHDRAWN:
        return _WITHDRAWN[status]
    if not state.started:
        wanted = state.settings.entrants
        full = f"{wanted} have entered, or when " if wanted else ""
        return f"You are in. It starts when {full}the organiser says."
    result = _result(last, player, names) if last else "You are in."
    return f"{result} {_outlook(state, names, player, status)}"


def farewell(state: Tournament, names: Names, player: str, rank: int | None) -> str:
    assert state.ended
    if player == state.ended.champion:
        return f"You are the champion{', by lot' * state.ended.by_lot}!"
    said = f"{headline(state, names, ())}."
    vacant = rank == 1 and state.ended.reason == "completed" and not state.ended.champion
    if rank is None or vacant or not state.started:
        return said
    shared = "joint " * (sum(row.rank == rank for row in state.ended.ranks) > 1)
    return f"{said} You came {shared}{ordinal(rank)} of {len(state.ended.ranks)}."


def _why_no_champion(state: Tournament) -> str:
    if not state.remaining:
        return "Nobody stayed to the end"
    if state.settings.system == "knockout":
        final = state.pairings[state.pairings_made]
        if not state.remains(final.winner or ""):
            return "No champion: nobody won the final"
    return "No champion: no leader has played a table"


def _result(pairing: Pairing, player: str, names: Names) -> str:
    assert pairing.decided
    if pairing.decided.how == "bye":
        return "You have a bye."
    rival = names[pairing.rival_of(player)]
    verb = "drew with" if pairing.drawn else "beat" if pairing.winner == player else "lost to"
    if pairing.decided.unrated:
        return f"Your table with {rival} was not played out, so it is not rated."
    how = MEANS.get(pairing.decided.how, "")
    if not pairing.drawn and pairing.winner is None:
        return f"You and {rival} both lost{how}."
    return f"You {verb} {rival}{how}."


def _outlook(state: Tournament, names: Names, player: str, status: EntrantStatus) -> str:
    if status == "playing":
        return "Your next table is being opened."
    if status == "out":
        return "You are out, and can watch the rest."
    if state.settings.system != "ladder":
        return "Waiting for the other tables." if state.undecided else "Pairing the next round."
    if made := state.challenges.get(player):
        return f"Waiting for {f'{names[made.rival]} to accept' if made.rival else 'a rival'}."
    if len(state.remaining) < 2:
        return "Nobody else is on the ladder now."
    return "Challenge someone, or play whoever is free."


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{'th' if 11 <= number % 100 <= 13 else ending}"
