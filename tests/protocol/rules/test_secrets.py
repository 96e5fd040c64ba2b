"""Two open rounds that differ only in what is hidden from a viewer give them the same bytes.

That covers all that a subscription can be sent: its events, the stage and the room.
"""

import random
from collections import Counter

from msgspec.structs import replace

from hotcold_protocol.analysis.stage.script import finished_script, live_script, live_sight
from hotcold_protocol.analysis.stage.stage import stage
from hotcold_protocol.rules.game.clues import hint
from hotcold_protocol.rules.room.room_view import RoomView
from hotcold_protocol.rules.view import audience, view_log
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Clue, RoundStarted, ViewShared
from tests.protocol.rules.fuzzing import PEOPLE, fuzzed_matches
from tests.support.games import Table

STRANGER = "zoe"


def level_for(viewer, link, clue, state):
    """The table of who sees what, written out a second time so that `view` is not its own judge."""
    if clue.player == viewer:
        return "own"
    if viewer in state.seats or viewer in state.departures:
        return state.settings.rivals_see
    to_play = [m.player for m in state.created.room.members if m.held] if state.members else []
    if viewer and viewer == state.created.host and viewer not in to_play:
        return "everything"
    if link in state.views.values() and link and viewer not in state.members:
        sat = link.player in state.seats or link.player in state.held
        if link.player == clue.player or not sat:
            return "everything"
    return state.settings.spectators_see


def shown(level, settings, secret, value, previous):
    """All that a viewer at this level may learn from a guess."""
    told = hint(settings, secret, value, previous)
    if level == "progress" or (value == secret and level != "own"):
        return value == secret
    return (told.temperature, told.trend) if level == "heat" else (value, told)


def disguise(state, viewer, link, other_secret, chance):
    """Guesses that look the same to the viewer under another secret; None if there are none."""
    settings, secret, swaps = state.settings, state.round.started.secret, {}
    numbers = chance.sample(range(settings.low, settings.high + 1), settings.size)
    for player, hunt in state.round.hunts.items():
        previous, used = None, [None]
        for clue in hunt.clues:
            level = level_for(viewer, link, clue, state)
            wanted = shown(level, settings, secret, clue.value, previous)
            alike = (
                value
                for value in (*numbers, clue.value)
                if value not in used
                and shown(level, settings, other_secret, value, used[-1]) == wanted
            )
            if (value := next(alike, None)) is None:
                return None
            swaps[player, clue.value], previous = value, clue.value
            used.append(value)
    return swaps


def twin_of(game, state, other_secret, swaps):
    """The match up to `state`, played again with another secret, salt and guesses."""
    number = state.round.number
    twin = Table(
        game.opening, [*game.secrets[: number - 1], other_secret], round_trips=game.round_trips
    )
    for twin.now, sender, command, after in game.accepted[1:]:
        if after.seq > state.seq:
            break
        if isinstance(command, c.Guess) and command.round == number:
            command = replace(command, value=swaps[sender, command.value])
        twin.send(sender, command)
    first = state.round.started.seq - 1
    twin.events[first] = replace(twin.events[first], salt="another salt")
    return twin


def sent(events, viewer, link, state):
    now = state.at
    messages = [
        replace(event, commitment=None) if isinstance(event, RoundStarted) else event
        for event in view_log(events, viewer, state, now, link)
    ]
    messages.append(RoomView(state.code, state.code, state, set()).seen_by(viewer, None))
    # A stage is a function of its script, so the solver is run only where a script can differ.
    messages += [finished_script(state, round.number, now) for round in state.earlier_rounds]
    if sight := live_sight(state, viewer, link):
        script = live_script(state, sight, now)
        messages += [script, stage(script) if state.settings.rules.fixed_range else None]
    return list(map(encode, messages))


def open_rounds(chance):
    """A moment in an open round of each fuzzed match, and one more each while it has a view link
    and during a photo finish."""
    for game in fuzzed_matches():
        states = [state for *_, state in game.accepted if state.round and state.round.open]
        if game.state.settings.mode != "reverse" and not game.opening.hidden.secret:
            linked = [state for state in states if state.views]
            for among in (states, linked, [state for state in states if state.round.photo_finish]):
                if among:
                    yield game, chance.choice(among)


def test_open_rounds_that_differ_only_in_what_is_hidden_give_the_same_bytes():
    chance, compared, staged, photo_finishes = random.Random(0), Counter(), Counter(), Counter()
    for game, state in open_rounds(chance):
        events, secret = game.events[: state.seq], state.round.started.secret
        near = range(max(state.settings.low, secret - 4), min(state.settings.high, secret + 4) + 1)
        # Links that have ended are tried too, and by those who have had a seat.
        links = [event.key for event in events if isinstance(event, ViewShared)]
        viewers = [(viewer, None) for viewer in (*PEOPLE, STRANGER)]
        viewers += [
            (viewer, link) for link in links for viewer in (chance.choice(PEOPLE), STRANGER)
        ]
        for viewer, link in viewers:
            other = chance.choice([number for number in near if number != secret])
            if (swaps := disguise(state, viewer, link, other, chance)) is None:
                continue
            twin = twin_of(game, state, other, swaps)
            assert twin.state.round.started.secret == other
            assert sent(twin.events, viewer, link, twin.state) == sent(events, viewer, link, state)
            clues = [clue for clue in events[state.round.first_seq :] if isinstance(clue, Clue)]
            compared.update(
                (audience(clue, viewer, state), level_for(viewer, link, clue, state))
                for clue in clues
            )
            if state.round.photo_finish:
                photo_finishes[audience(state.created, viewer, state)] += 1
            if (sight := live_sight(state, viewer, link)) and clues:
                linked = sight != live_sight(state, viewer)
                who = audience(state.created, viewer, state)
                staged["one's link" if sight.only else "a host's link" if linked else who] += 1
    assert len(compared) == 8
    assert min(photo_finishes[who] for who in ("rival", "spectator", "host")) >= 5, photo_finishes
    assert min(compared.values()) >= 10, compared
    assert staged.keys() == {"spectator", "host", "one's link", "a host's link"}
    assert min(staged.values()) >= 5, staged


def test_of_those_who_have_had_a_seat_only_a_finder_has_a_live_stage():
    """A finder knows the secret, so all that is hidden from them is the salt."""
    finders = 0
    for game, state in open_rounds(random.Random(1)):
        for player in (*state.seats, *state.departures):
            hunt = state.round.hunts.get(player)
            for link in (None, *state.views.values()):
                sight = live_sight(state, player, link)
                assert bool(sight) == bool(hunt and hunt.status == "found")
            if sight:
                finders += 1
                messages = b"".join(sent(game.events[: state.seq], player, None, state))
                assert state.round.started.salt.encode() not in messages
    assert finders >= 20
