"""What holds after any sequence of commands."""

import copy
from collections import Counter
from itertools import pairwise
from typing import get_args

import pytest

from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.evolve import evolve, fold
from hotcold_protocol.rules.game.clock import DAY_MS, next_deadline
from hotcold_protocol.rules.game.clues import hint
from hotcold_protocol.rules.room.succession import PATIENCE_MS
from hotcold_protocol.rules.view import audience, view, view_log
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import decode_event, encode
from hotcold_protocol.wire.events import Event, SealLifted, TableDecided
from tests.protocol.rules.fuzzing import PEOPLE, fuzzed_matches
from tests.support.games import types

VIEWERS = [*PEOPLE, None]


@pytest.fixture
def games():
    return fuzzed_matches()


def test_the_fuzzed_matches_reach_every_kind_of_event(games):
    seen = Counter(type(event) for game in games for event in game.events)
    assert all(seen[kind] >= 10 for kind in {*get_args(Event)} - {TableDecided, SealLifted}), seen


def hunts_with_secrets(games):
    for game in games:
        for round in game.state.rounds:
            for hunt in round.hunts.values():
                yield game.state.settings, round.started.secret, hunt


def test_possible_holds_the_secret_and_is_exactly_what_the_clues_leave(games):
    for settings, secret, hunt in hunts_with_secrets(games):
        numbers, previous = range(settings.low, settings.high + 1), None
        for clue in hunt.clues:
            truth = hint(settings, secret, clue.value, previous)
            hints = {n: hint(settings, n, clue.value, previous) for n in numbers}
            if settings.assist:
                numbers = [n for n in numbers if hints[n] == truth]
            elif truth.direction:
                numbers = [n for n in numbers if hints[n].direction == truth.direction]
            assert [n for low, high in clue.possible for n in range(low, high + 1)] == [*numbers]
            assert secret in numbers
            assert all(left[1] + 1 < right[0] for left, right in pairwise(clue.possible))
            previous = clue.value


def test_folding_the_stored_log_gives_the_live_state(games):
    for game in games:
        assert fold(decode_event(encode(event)) for event in game.events) == game.state


def test_a_state_is_never_changed_by_what_follows(games):
    for game in games:
        *_, earlier = game.accepted[len(game.accepted) // 2]
        assert earlier == fold(game.events[: earlier.seq])


def test_seq_has_no_gap_and_time_never_goes_back(games):
    for game in games:
        assert [event.seq for event in game.events] == list(range(1, len(game.events) + 1))
        assert all(one.at <= other.at for one, other in pairwise(game.events))


def outline(state):
    hunts = [
        {player: (hunt.status, len(hunt.clues), hunt.attempts_left) for player, hunt in hunts}
        for hunts in (round.hunts.items() for round in state.rounds)
    ]
    return state.seq, state.host, state.call, state.seats, state.ended, hunts


def test_a_filtered_log_folds_whether_followed_live_or_read_later(games):
    for number, game in enumerate(games):
        viewer, state, live = VIEWERS[number % len(VIEWERS)], None, []
        for event in game.events:
            state = evolve(state, event)
            live.append(view(event, audience(event, viewer, state), state, event.at))
        for log in (live, game.seen_by(viewer)):
            assert outline(fold(decode_event(encode(event)) for event in log)) == outline(state)


def test_nothing_is_left_overdue_or_waiting_for_nobody(games):
    for game in games:
        for *_, state in game.accepted:
            assert next_deadline(state) is None or next_deadline(state) > state.at
            assert len(state.present) + len(state.held) <= state.settings.seats
            if state.round and state.round.open:
                assert any(hunt.status == "playing" for hunt in state.round.hunts.values())


def assert_ended_in_order(game):
    kinds = types(game.events)
    afterwards = {"rematch_offered", "player_renamed", "player_left", "room_changed"}
    assert set(kinds[kinds.index("match_ended") + 1 :]) <= afterwards
    assert kinds.count("round_started") == kinds.count("round_ended")
    assert {row.player for row in game.state.ended.standings} == set(game.state.seats)


def test_every_match_ends_if_it_is_left_alone(games):
    for game in map(copy.deepcopy, games):
        game.now = game.state.at
        game.wait(DAY_MS)
        assert_ended_in_order(game)


def test_whatever_the_rules_allowed_verifies(games):
    for game in games:
        if game.state.ended:
            verification = verify(view_log(game.events, None, game.state, game.now + 2 * DAY_MS))
            assert verification.ok, verification.message


def test_any_one_player_can_see_a_match_through_when_all_the_others_walk_away(games):
    """They need no more than patience, and `take_over`."""
    completed = 0
    for game in map(copy.deepcopy, games):
        people = [seat.id for seat in game.state.present if not seat.automatic]
        if game.state.ended or not people:
            continue
        game.now, player = game.state.at, people[-1]
        for _ in range(60):
            number = len(game.state.rounds)
            for act in ((c.TakeOver,), (c.Resign, number), (c.EndRound, number)):
                game.refusal(player, *act)
            game.refusal(player, c.Start, number + 1)
            game.wait(PATIENCE_MS)
            if game.state.ended:
                break
        assert_ended_in_order(game)
        completed += game.state.ended.reason == "completed"
    assert completed > 50
