"""Plays a tournament's log again through the rules, and objects to the first event that they
would not give. It takes each table's result on trust: `verify.py` checks those against the matches.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat, takewhile
from typing import assert_never

from msgspec.structs import replace

from hotcold_protocol.analysis.checking.difference import difference
from hotcold_protocol.analysis.checking.referee import Objection
from hotcold_protocol.analysis.tournaments.logfile import heading_fault
from hotcold_protocol.rules.decide import NOBODY
from hotcold_protocol.rules.game.fairness import Draw, commitment
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments import decide as d
from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.systems.swiss import best_pairs, field_to_pair, total_cost
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_protocol.wire.tournaments import events as e

Events = Sequence[e.TournamentEvent]


def replayed(events: Events) -> Iterator[tuple[Tournament | None, e.TournamentEvent]]:
    """Each event that is right, with the state before it. Raises `Objection` at a wrong one."""
    state: Tournament | None = None
    place = 0
    while place < len(events):
        for ruled in _decision(state, events, place):
            if place == len(events):
                raise Objection(place + 1, "the log stops in the middle of a decision")
            event = events[place]
            if isinstance(event, e.PlayerEntered) and isinstance(ruled, e.PlayerEntered):
                ruled = replace(ruled, name=event.name)
            if isinstance(event, e.TournamentCreated) and isinstance(ruled, e.TournamentCreated):
                # An export has the version of its format and no origin, and a dump has both.
                ruled = replace(ruled, version=event.version, origin=event.origin)
                ruled = replace(ruled, numbers=event.numbers)
            if why := difference(event, ruled):
                raise Objection(place + 1, why)
            yield state, event
            state, place = evolve(state, event), place + 1


def _decision(state: Tournament | None, events: Events, place: int) -> Events:
    """The decision that the event at this place begins. As always, what is overdue comes first."""
    event = events[place]
    causes = [(NOBODY, d.Tick()), *_causes(state, events, place)] if state else [_opening(event)]
    why = "nothing that came before leads to it"
    for sender, command in causes:
        draw = _draw(state, events[place : place + 3])
        decision = d.decide(state, sender, command, event.at, draw)
        if isinstance(decision, Refusal):
            why = f"the rules refuse it ({decision.message.removesuffix('.')})"
        elif decision:
            return decision
    raise Objection(place + 1, why)


def _opening(created: e.TournamentEvent) -> tuple[Player, d.Decidable]:
    if not isinstance(created, e.TournamentCreated):
        raise Objection(1, "a log begins with tournament_created")
    if fault := heading_fault(created):
        raise Objection(1, fault)
    for place, number in enumerate(created.numbers, start=1):
        secret, salt = number.secret, number.salt or ""
        if secret is not None and commitment(salt, secret) != number.commitment:
            raise Objection(1, f"the secret and salt of number {place} do not give its commitment")
    code, settings = created.tournament, created.settings
    opening = d.OpenTournament(code, "", settings, created.revision, created.name, created.run)
    return Player(created.organiser, ""), opening


def _causes(state: Tournament, events: Events, place: int) -> list[tuple[Player, d.Decidable]]:
    """The command, other than time passing, whose first event this could be."""
    code, organiser, event = state.code, Player(state.organiser, ""), events[place]
    match event:
        case e.PlayerEntered():
            # Erasure can make two names in a row alike, and entering again under the same name
            # gives no event. So the rules are given a name that is always new.
            return [(Player(event.player, f"Name {event.seq}\0", event.bot), c.Enter(code))]
        case e.PlayerWithdrew() if event.why == "removed":
            return [(organiser, c.RemoveEntrant(code, event.player))]
        case e.PlayerWithdrew():
            return [(Player(event.player, ""), c.Withdraw(code))]
        case e.TournamentStarted():
            return [(organiser, c.StartTournament(code))]
        case e.ChallengeMade():
            return [(Player(event.player, ""), c.Challenge(code, event.rival))]
        case e.ChallengeDropped():
            made = state.challenges.get(event.player)
            sender = made.rival if made and event.why == "declined" else event.player
            return [(Player(sender or "", ""), c.CancelChallenge(code, event.player))]
        case e.TableOpened() | e.TableEnded() | e.TableRuled():
            return _table_causes(state, event)
        case e.NumbersSeen():
            return [(organiser, c.SeeNumbers(code))]
        case e.RaceClosed():
            return [(organiser, c.EndTournament(code))]
        case e.NextOpened():
            return [(NOBODY, d.PointToNext(event.next))]
        case e.TournamentEnded() if event.reason == "stopped":
            return [(organiser, c.EndTournament(code))]
        case e.PlayersPaired() | e.TournamentEnded():
            return _swiss_round(state, events, place)
        case e.TournamentCreated() | e.PairingCancelled() | e.TableCalled() | e.PairingDecided():
            return []
        case _:
            assert_never(event)


def _table_causes(
    state: Tournament, event: e.TableOpened | e.TableEnded | e.TableRuled
) -> list[tuple[Player, d.Decidable]]:
    if (table := state.tables.get(event.table)) is None:
        return []
    if isinstance(event, e.TableOpened):
        return [(NOBODY, d.ReportOpened(table, event.code, event.closes_at))]
    if isinstance(event, e.TableEnded):
        named = {event.result.winner, *event.result.absent, *event.result.idle} - {None}
        return [(NOBODY, d.ReportEnded(table, event.result))] if named <= {*table.players} else []
    organiser, match = Player(state.organiser, ""), table.code or ""
    if event.ruling == "award":
        return [(organiser, c.AwardTable(state.code, match, event.winner))]
    return [(organiser, c.ReplayTable(state.code, match))]


def _swiss_round(state: Tournament, events: Events, place: int) -> list[tuple[Player, d.Decidable]]:
    """Several pairings can be equally good, so the log's own is checked to be one of the best."""
    if (field := field_to_pair(state)) is None:
        return []
    run = takewhile(lambda event: isinstance(event, e.PlayersPaired), events[place:])
    pairs = tuple(event.players for event in run if isinstance(event, e.PlayersPaired))
    cost, least = total_cost(field, pairs), total_cost(field, best_pairs(field))
    if least is not None and not pairs:
        raise Objection(place + 1, f"round {field.round} could still have been paired")
    if cost is not None and cost != least:
        better = "a lower-placed bye or " * (len(field.players) % 2) + "closer scores"
        raise Objection(place + 1, f"round {field.round} has a pairing with {better}")
    return [(NOBODY, d.PairRound(field, pairs))]


def _draw(state: Tournament | None, coming: Events) -> Draw:
    """Draws the lots that the coming events record, and zeros where none do."""
    numbers = chain(_lots(state, coming) if state else (), repeat(0))
    return lambda below: next(numbers) % below


def _lots(state: Tournament, coming: Events) -> Iterator[int]:
    for event in coming:
        if isinstance(event, e.TournamentStarted):
            hat = state.remaining
            for seed in takewhile(hat.__contains__, event.seeds):
                yield hat.index(seed)
                hat.remove(seed)
        elif isinstance(event, e.PairingDecided) and event.how == "lot":
            pairing = state.pairings.get(event.pairing)
            yield int(pairing is not None and pairing.players[0] != event.winner)
        elif isinstance(event, e.PlayerEntered):
            state = evolve(state, event)
