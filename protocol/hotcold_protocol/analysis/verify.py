"""Checks a match from its log alone: its order, commitments, clues, scores and ranks."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from hotcold_protocol.analysis.checking.difference import type_of
from hotcold_protocol.analysis.checking.referee import GuessLeftOut, Objection, Referee
from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.view import why_sealed
from hotcold_protocol.wire.events import AnyEvent, RoundEnded, UnknownEvent


class Verification(Struct, frozen=True):
    """`rounds` counts the finished rounds that were checked in full, and `seq` is the first event
    that is wrong or missing. `message` says either outcome in words."""

    ok: bool
    rounds: int
    seq: int | None
    message: str


def verify(events: Sequence[AnyEvent], *, whole: bool = False) -> Verification:
    """Whether the rules give exactly these events, as a viewer is sent them.

    A log that stops anywhere before the end is right if it is right so far. With `whole` it
    must reach the match's end, because nothing else tells it from a file that was cut short.
    """
    if not events:
        return Verification(False, 0, 1, "Event 1 is missing: the log is empty.")
    code = Counter(event.match for event in events[:3]).most_common(1)[0][0]
    rounds, at, referee = 0, events[0].at, None
    for seq, event in enumerate(events, start=1):
        if event.seq != seq:
            message = f"Event {seq} is missing or out of order: event {event.seq} is in its place."
            return Verification(False, rounds, seq, message)
        try:
            if event.match != code:
                raise Objection(seq, "it belongs to another match")
            if event.at < at:
                raise Objection(seq, f"its time is before that of event {seq - 1}")
            if referee is None:
                referee = Referee(events)
            else:
                referee.check(event)
        except Objection as objection:
            return Verification(False, rounds, objection.seq, _complaint(events, objection))
        at = event.at
        if isinstance(event, RoundEnded):
            rounds += event.secret is not None or event.outcome is not None
    assert referee
    if whole and (referee.due or not referee.state.ended):
        missing = len(events) + 1
        message = (
            f"Event {missing} is missing: the log stops before the match's end. It was cut off, "
            "or saved while the match was going on. Nothing before that is wrong."
        )
        return Verification(False, rounds, missing, message)
    return Verification(True, rounds, None, _summary(events, referee, rounds))


def _complaint(events: Sequence[AnyEvent], objection: Objection) -> str:
    seq, why = objection.seq, harmless(objection.why).removesuffix(".")
    wrong = next(event for event in events if event.seq == seq)
    if isinstance(objection, GuessLeftOut):
        return (
            f"Event {seq} ({type_of(wrong)}) cannot be checked: {why}. A log saved while its round "
            "was open, as by export --follow, lacks guesses. Export the match again."
        )
    said = f"Event {seq} ({type_of(wrong)}) is wrong: {why}."
    if unknown := [event.seq for event in events[: seq - 1] if isinstance(event, UnknownEvent)]:
        said += f" The cause may be event {unknown[-1]}, whose type this hotcold does not know."
    return said


def _summary(events: Sequence[AnyEvent], referee: Referee, rounds: int) -> str:
    state = referee.state
    judged = "guess, result" if state.settings.rules.reverse else "commitment, clue, score"
    scope = f"{counted(len(events), 'event')} of match {harmless(state.code)[:16]}"
    said = [f"Verified: {scope} follow the rules."]
    if rounds:
        said.append(f"Every {judged} and rank of {counted(rounds, 'finished round')} is right.")
    if state.round and state.round.open:
        secret = "" if state.settings.rules.reverse else ", so its clues cannot be checked yet"
        said.append(f"Round {state.round.number} is still open{secret}.")
    elif rounds < sum(round.ended is not None for round in state.rounds):
        said.append(f"{why_sealed(state)}, so its commitment and clues cannot be checked yet.")
    elif not state.ended:
        said.append("The match has not ended yet.")
    if unknown := sum(isinstance(event, UnknownEvent) for event in events):
        said.append(f"Passed over {counted(unknown, 'event')} that this hotcold does not know.")
    return " ".join(said)
