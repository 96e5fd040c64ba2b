"""A tournament's calls, and its row in a player's list. A table's call comes from its match, which
knows who has sat down."""

from msgspec.structs import replace

from hotcold_protocol.rules.calls import Called
from hotcold_protocol.rules.identity.names import shown_name, shown_title
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.systems import SYSTEMS
from hotcold_protocol.rules.tournaments.systems.ladder import CHALLENGE_MS
from hotcold_protocol.wire.calls import Call, OwnTournament
from hotcold_protocol.wire.tournaments.events import ChallengeMade, TournamentCreated


def title(created: TournamentCreated) -> str:
    return shown_title(created.name) or SYSTEMS[created.settings.system].title


def tournament_calls(state: Tournament) -> Called:
    yield from _challenges(state)
    yield from _unmet_challenges(state)
    yield from _to_the_next_race(state)


def in_tournament(call: Call, state: Tournament, rival: str) -> Call:
    """A call from one of this tournament's tables, with the names that only it knows."""
    text = call.text
    if call.kind == "table" and (name := state.labels().get(rival)):
        text = f"You missed your table with {name}." if call.over else f"{text} You face {name}."
    return replace(call, text=f"{title(state.created)}: {text}")


def _challenges(state: Tournament) -> Called:
    for made in state.challenges.values():
        # Two who have challenged each other are only waiting for one of them to come free.
        answer = state.challenges.get(made.rival or "")
        if made.rival and not (answer and answer.rival == made.player):
            call = _call(state, made, f"{_name(state, made.player)} challenges you.", made.at)
            until = made.at + CHALLENGE_MS
            yield made.rival, replace(call, until=until, player=made.player, needs_answer=True)


def _unmet_challenges(state: Tournament) -> Called:
    for unmet in state.unmet:
        made = unmet.challenge
        if made.rival is None:
            told = {made.player: "Nobody took up your challenge."}
        elif unmet.why == "lapsed":
            told = {
                made.player: f"{_name(state, made.rival)} did not answer your challenge.",
                made.rival: f"You missed a challenge from {_name(state, made.player)}.",
            }
        else:
            told = {made.player: f"{_name(state, made.rival)} declined your challenge."}
        for player, text in told.items():
            yield player, replace(_call(state, made, text, unmet.at), over=True)


def _to_the_next_race(state: Tournament) -> Called:
    created, run = state.created, state.created.run
    if run is None:
        return
    text = f"{title(created)}: race {run.number} is open, with new numbers."
    call = Call(f"{state.code}-race", "race", text, created.at, state.closes_at, None, state.code)
    if state.closed:
        text = f"{title(created)}: you missed race {run.number}."
        call = replace(call, text=text, at=state.closed.at, until=None, over=True)
    yield from ((one, call) for one in run.called if one not in state.entrants)


def _call(state: Tournament, made: ChallengeMade, text: str, at: int) -> Call:
    id = f"{state.code}-challenge-{made.seq}"
    return Call(id, "challenge", f"{title(state.created)}: {text}", at, tournament=state.code)


def _name(state: Tournament, player: str) -> str:
    return shown_name(state.entrants[player].name, player)


def takes_part(state: Tournament, player: str) -> bool:
    """One who is only away, after missing tables, still needs the way back."""
    entrant = state.entrants.get(player)
    return entrant is not None and entrant.withdrawn in (None, "away")


def own_tournament(created: TournamentCreated, player: str, at: int) -> OwnTournament:
    """As much of a player's row as the first event gives."""
    name, system = shown_title(created.name), created.settings.system
    organiser = player == created.organiser
    numbered = f"{title(created)}, race {created.run.number}" if created.run else title(created)
    return OwnTournament(created.tournament, at, system, numbered, name, organiser)


def open_tournament(state: Tournament, player: str) -> OwnTournament | None:
    """The tournament as a row of this player's unfinished ones, if it is one."""
    entered = takes_part(state, player)
    if state.ended or not (entered or player == state.organiser):
        return None
    row = own_tournament(state.created, player, state.at)
    return replace(row, entered=entered, started=state.started)
