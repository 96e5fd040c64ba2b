"""The one filter between the log and every way out.

An outgoing event is built from the fields that are allowed, never by striking some out, so a
new field stays hidden until somebody names it here.
"""

from collections.abc import Iterable
from typing import Literal, TypeVar, assert_never

from msgspec.structs import replace

from hotcold_protocol.rules.state import Match, Round
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire.replies import Refusal

Audience = Literal["guesser", "rival", "host", "spectator"]
"""All viewers of one audience get the same bytes, so an event is encoded once for each."""

_E = TypeVar("_E", bound=e.Event)


def audience(event: e.Event, viewer: str | None, state: Match) -> Audience:
    """What this viewer is to this event. A viewer of None is anyone at all."""
    if type(event) is e.Clue and event.player == viewer:
        return "guesser"
    if viewer in state.seats or viewer in state.departures:
        return "rival"
    if viewer is None or viewer != state.created.host:
        return "spectator"
    # A host for whom a seat is held will play, and so must not see the others' clues.
    return "spectator" if viewer in state.members and state.members[viewer].held else "host"


def sees_as_host(state: Match, viewer: str) -> bool:
    """Whether this is the host who opened the match and never sat, and so sees every clue."""
    return audience(state.created, viewer, state) == "host"


def link_in_force(link: e.ViewKey | None, viewer: str | None, state: Match) -> bool:
    """Whether this view link shows this viewer anything. It never does if they have had a seat."""
    if link is None or state.views.get(link.player) != link:
        return False
    return not (state.ever_seated(viewer) or viewer in state.members)


def linked_audience(
    event: e.Event, viewer: str | None, link: e.ViewKey | None, state: Match
) -> Audience:
    """As `audience`, for a viewer who may hold a view link. They see its clues as a host does."""
    if link and type(event) is e.Clue and link_in_force(link, viewer, state):
        shown = event.player == link.player or sees_as_host(state, link.player)
        return "host" if shown else audience(event, viewer, state)
    return audience(event, viewer, state)


def is_sealed(state: Match, to: Audience, now: int) -> bool:
    """Whether a daily or own-pace number is still kept from all but the match's one player."""
    until = state.created.sealed_until
    return until is not None and now < until and to not in ("guesser", "rival")


def has_finished_number(state: Match, number: int) -> bool:
    """Whether an own-pace table's player is done with it, and did not just have it cut short."""
    round = state.round_numbered(number)
    hunts = round.hunts.values() if round and round.ended else ()
    return any(hunt.status != "playing" for hunt in hunts)


def _to_the_secret(ended: e.RoundEnded, to: Audience, state: Match) -> Audience:
    """An entrant whose table is closed under them learns no more than a stranger."""
    return "spectator" if state.own_pace and not has_finished_number(state, ended.round) else to


def view(event: e.Event, to: Audience, state: Match, now: int) -> e.Event:
    """The event as this audience may see it, as of `state`."""
    match event:
        case e.Clue():
            return _clue(event, to, state, now)
        case e.MatchCreated():
            allowed = "version settings host kind sealed_until tally revision room guests table"
            return _only(event, f"{allowed} practice")
        case e.PlayerJoined():
            return _only(event, "player name bot level ghost guest round_trip_ms")
        case e.PlayerLeft():
            return _only(event, "player removed stays_host forfeits")
        case e.PlayerAway() | e.PlayerBack():
            return _only(event, "player")
        case e.WinClaimed():
            return _only(event, "player absent")
        case e.PlayerReadmitted():
            return _only(event, "player held")
        case e.PlayerRenamed():
            return _only(event, "player name by_host")
        case e.RoomLocked():
            return _only(event, "locked")
        case e.RoomChanged():
            return _only(event, "seats late_join reactions")
        case e.RaceChanged():
            return _only(event, "settings")
        case e.ViewShared():
            return _only(event, "player everyone")
        case e.ViewWithdrawn():
            return _only(event, "player")
        case e.HostArrived() | e.StartHeld() | e.SealLifted():
            return _only(event, "")
        case e.HostCalled():
            return _only(event, "player until")
        case e.HostChanged():
            return _only(event, "host")
        case e.RoundScheduled():
            return _only(event, "round starts_at")
        case e.RoundStarted():
            return _only(event, "round commitment deadline")
        case e.PhotoFinish():
            return _only(event, "round until")
        case e.PlayerResigned():
            return _only(event, "round player")
        case e.ComputerGuessed():
            return _only(event, "round value guesses possible")
        case e.PlayerAnswered():
            return _only(event, "round value direction")
        case e.RoundStopped():
            return _only(event, "round forfeits")
        case e.MatchStopped():
            return _only(event, "forfeits")
        case e.RoundEnded() if is_sealed(state, _to_the_secret(event, to, state), now):
            results = [
                e.Result(r.player, r.found, r.guesses, r.rank, r.score) for r in event.results
            ]
            return _only(replace(event, results=tuple(results)), "round winners results")
        case e.RoundEnded():
            return _only(event, "round winners results secret salt outcome")
        case e.MatchEnded():
            return _only(event, "reason winners standings walkover")
        case e.RematchOffered():
            return _only(event, "next")
        case e.TableDecided():
            return _only(event, "how as_of winner")
        case _:
            assert_never(event)


def view_log(
    events: Iterable[e.Event],
    viewer: str | None,
    state: Match,
    now: int,
    link: e.ViewKey | None = None,
) -> list[e.Event]:
    """Stored events as one viewer may see them, as of `state`."""
    return [
        view(event, linked_audience(event, viewer, link, state), state, now) for event in events
    ]


def revealed_round(state: Match, number: int, viewer: str | None, now: int) -> tuple[Round, int]:
    """A round and its secret, or a refusal if `view` would not show this viewer that secret."""
    round = state.round_numbered(number)
    if not 1 <= number <= state.settings.rounds or (state.ended and not (round and round.ended)):
        raise Refusal("round_not_open", f"This match has no round {number}.")
    if state.settings.rules.reverse:
        raise Refusal("not_allowed", "A reverse round has no secret and no player's guesses.")
    if round is None or round.ended is None:
        raise Refusal("not_ended", f"Round {number} has not ended yet.")
    shown = view(round.ended, audience(round.ended, viewer, state), state, now)
    if not isinstance(shown, e.RoundEnded) or shown.secret is None:
        raise Refusal("sealed", f"{why_sealed(state)}.")
    return round, shown.secret


def why_sealed(state: Match) -> str:
    if state.own_pace:
        return "This table is sealed until its race closes"
    return "This daily number is sealed until its day ends (UTC)"


def _only(event: _E, allowed: str) -> _E:
    fields = {name: getattr(event, name) for name in ("match", "seq", "at", *allowed.split())}
    return type(event)(**fields)


def _clue(clue: e.Clue, to: Audience, state: Match, now: int) -> e.Clue:
    round = state.round
    still_open = round is not None and round.number == clue.round and round.ended is None
    if to == "guesser":
        level, still_open = "everything", False
    elif is_sealed(state, to, now):
        level = "progress"
    elif to == "host" or not still_open:
        level = "everything"
    else:
        level = state.settings.rivals_see if to == "rival" else state.settings.spectators_see
    heat, whole = level != "progress", level == "everything"
    # A correct guess's number is the secret itself, so it stays hidden while the round is open.
    numbers = whole and not (still_open and clue.status == "found")
    return e.Clue(
        clue.match,
        clue.seq,
        clue.at,
        clue.round,
        clue.player,
        clue.guesses,
        clue.status,
        clue.attempts_left,
        clue.value if numbers else None,
        clue.direction if whole else None,
        clue.temperature if heat else None,
        clue.trend if heat else None,
        clue.possible if numbers else None,
        clue.round_trip_ms,
        clue.credit_ms,
    )
