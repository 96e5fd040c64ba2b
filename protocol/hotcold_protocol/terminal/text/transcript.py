"""A log as lines of text, for pipes and screen readers."""

from typing import assert_never

from hotcold_protocol.analysis.verify import Verification
from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.room.absence import AWAY_SECONDS
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments import verdicts
from hotcold_protocol.terminal.text import briefing, commentary, connections, outcomes, words
from hotcold_protocol.terminal.text.words import name, who
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire.vocabulary import Settings

_RECENT = 10


def describe(event: e.AnyEvent, before: Match | None, state: Match, me: str | None) -> list[str]:
    """The lines for one event. `state` is the match after it."""
    match event:
        case e.MatchCreated():
            return [f"Match {harmless(event.match)}"]
        case e.PlayerJoined():
            taken = f" {len(state.present)} of {state.settings.seats} seats are taken."
            return [f"{who(state, event.player, me)} joined.{taken * (state.settings.seats > 2)}"]
        case e.PlayerLeft():
            return _left(event, before or state, me)
        case e.PlayerReadmitted():
            held = ", and a seat is held for them" * event.held
            return [f"The host let {who(state, event.player, me)} back in{held}."]
        case e.RoomChanged():
            late = "may" if event.late_join else "may not"
            quiet = "" if event.reactions else " Reactions are off."
            return [f"The room has {event.seats} seats now, and latecomers {late} sit.{quiet}"]
        case e.ViewShared():
            whose = "everyone's" if event.everyone else "their"
            return [f"{who(state, event.player, me)} made a view link, which shows {whose} clues."]
        case e.ViewWithdrawn():
            return [f"{name(state, event.player)}'s view link has ended."]
        case e.HostArrived():
            return ["The host is here."]
        case e.MatchStopped():
            return ["The host ended the match.", *_forfeit(event.forfeits, state, me)]
        case e.PlayerRenamed():
            return [f"{who(before or state, event.player, me)} is now {name(state, event.player)}."]
        case e.RoomLocked():
            return [f"The host {'locked' if event.locked else 'unlocked'} the room."]
        case e.HostCalled():
            wait = words.clock(event.until - event.at)
            return [f"{name(state, event.player)} called the host, and takes over in {wait}."]
        case e.HostChanged() if before and before.host == event.host:
            return ["The host is still here."]
        case e.HostChanged():
            return [f"{who(state, event.host, me)} leads the match now."]
        case e.RoundScheduled():
            seconds = round((event.starts_at - event.at) / 1000, 1)
            return [f"Round {event.round} starts in {seconds:g} s."]
        case e.RoundStarted():
            limit = f" {words.clock(event.deadline - event.at)} to go." if event.deadline else ""
            of = "" if state.settings.goal else f" of {state.settings.rounds}"
            return [f"Round {event.round}{of} is open.{limit}"]
        case e.Clue():
            return _clue(event, state, me)
        case e.PlayerResigned() if state.seats[event.player].ghost:
            return [f"{who(state, event.player, me)} has no more guesses recorded."]
        case e.PlayerResigned():
            return [f"{who(state, event.player, me)} gave up the round."]
        case e.ComputerGuessed():
            possible = words.still_possible(event.possible)
            return [f"Guess {event.guesses}: is it {event.value:,}? {possible}."]
        case e.PlayerAnswered():
            return [f"{event.value:,} is {words.DIRECTIONS[event.direction]}."]
        case e.RoundStopped():
            return ["The host ended the round.", *_forfeit(event.forfeits, state, me)]
        case e.RoundEnded():
            return _round_ended(event, state, me)
        case e.MatchEnded():
            return _match_ended(event, state, me)
        case e.RematchOffered():
            return [f"A rematch is on offer: {harmless(event.next)}."] if me else []
        case e.SealLifted():
            return ["The race has closed, so this table is open to everybody."]
        case e.TableDecided():
            return [verdicts.sentence(event, lambda player: name(state, player))]
        case e.PlayerAway():
            return [f"{who(state, event.player, me)} has been away for {AWAY_SECONDS} seconds."]
        case e.PlayerBack():
            return [f"{who(state, event.player, me)} came back."]
        case e.WinClaimed():
            return [f"{who(state, event.player, me)} claimed the win."]
        case e.RaceChanged():
            return ["The host changed the race.", *briefing.settings_lines(state)]
        case e.PhotoFinish():
            repeated = before and before.round and before.round.photo_finish
            return [] if repeated else list(filter(None, [connections.photo_finish(event)]))
        case e.StartHeld():
            return ["This race starts when its host says so."]
        case e.UnknownEvent():
            return []
        case _:
            assert_never(event)


def describe_in_full(
    event: e.AnyEvent,
    before: Match | None,
    state: Match,
    latest: Match,
    me: str | None,
    check: Verification | None,
) -> list[str]:
    """An event's lines, with the settings (from the `latest` state) and the verdict of `verify`."""
    if isinstance(event, e.MatchEnded) and latest.verdict and latest.ended:
        # The tournament has ruled on this table since, and a table has only one result.
        event, state = latest.ended, latest
    if isinstance(event, e.RaceChanged) and _race(event.settings) != _race(latest.settings):
        # It has been changed again since.
        return []
    lines = describe(event, before, state, me)
    if isinstance(event, e.MatchCreated):
        lines += briefing.settings_lines(latest)
    if isinstance(event, e.RoundEnded) and (fair := outcomes.fair_play(event, check)):
        lines.append(fair)
    return lines


def _race(settings: Settings) -> tuple[object, ...]:
    return settings.format, settings.goal, settings.rounds, settings.spectators_see


def _left(left: e.PlayerLeft, before: Match, me: str | None) -> list[str]:
    player = who(before, left.player, me)
    if left.removed:
        return [f"{player} was removed by the host.", *_forfeit(left.forfeits, before, me)]
    if before.claim and before.claim.absent == left.player:
        return []
    if left.stays_host:
        return [f"{player} gave up their seat, and stays the host."]
    if left.player in before.held:
        return [f"No seat is held for {player} any more."]
    return [f"{player} left."]


def _forfeit(host: str | None, state: Match, me: str | None) -> list[str]:
    return [f"That cut a rival short, so {who(state, host, me)} cannot win."] if host else []


def _clue(clue: e.Clue, state: Match, me: str | None) -> list[str]:
    told = words.clue_text(state.settings, clue)
    if clue.status == "out":
        told += " No attempts left."
    elif clue.status == "playing" and clue.attempts_left is not None:
        told += f" {counted(clue.attempts_left, 'attempt')} left."
    if clue.player != me:
        return [f"{who(state, clue.player)}: {told}"]
    if clue.status != "playing" or state.round is None:
        return [told]
    hunt, deadline = state.round.hunts[clue.player], state.round.deadline
    tried = _numbers(hunt.values)
    time = f" {words.clock(deadline - clue.at)} to go." if deadline else ""
    return [told, f"{words.possible_for(state.settings, hunt)}. Tried: {tried}.{time}"]


def _numbers(values: tuple[int | None, ...]) -> str:
    recent = [f"{value:,}" for value in values[-_RECENT:] if value is not None]
    return "… " * (len(values) > _RECENT) + "; ".join(recent)


def _round_ended(ended: e.RoundEnded, state: Match, me: str | None) -> list[str]:
    own = outcomes.own_result(state, ended, me)
    lines = list(filter(None, [outcomes.reveal(state, ended), own]))
    if ended.outcome or (own and len(ended.results) == 1):
        return lines
    for row in ended.results:
        hunt = state.round.hunts.get(row.player) if state.round else None
        path = (
            f" ({_numbers(hunt.values)})"
            if hunt and hunt.values and ended.secret is not None
            else ""
        )
        said = outcomes.result(state, ended, row)
        lines.append(f"  {row.rank}. {who(state, row.player, me)}: {said}{path}")
    # A duel is decided by its totals, so there a round's winner would mislead.
    if state.settings.rounds > 1 and state.settings.format == "sprint":
        lines.append(outcomes.winners(state, ended, me))
    if state.settings.goal:
        lines.append(f"{commentary.score(state)}.")
    elif ended.round < state.settings.rounds and (standing := outcomes.own_standing(state, me)):
        lines.append(standing)
    return lines


def table(state: Match, me: str | None) -> list[str]:
    return [
        f"  {row.rank}. {who(state, row.player, me)}: {outcomes.standing(state, row)}"
        for row in outcomes.table(state)
    ]


def _match_ended(ended: e.MatchEnded, state: Match, me: str | None) -> list[str]:
    if state.created.kind == "ghost_offer":
        return []
    alone = state.settings.seats == 1
    lines = ["Standings:", *table(state, me)] if state.round and not alone else []
    if ended.reason == "abandoned" or not alone:
        lines.append(outcomes.winners(state, ended, me))
    own = outcomes.own_standing(state, me) if state.round else None
    return list(filter(None, [*lines, own, outcomes.tally(state)])) or ["The game is over."]
