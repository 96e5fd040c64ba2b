import copy
import json
import re
from typing import get_args

import pytest
from msgspec.structs import replace

from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.game import rounds
from hotcold_protocol.rules.identity.names import FORGOTTEN
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire import vocabulary as words
from hotcold_protocol.wire.codec import decode_event
from tests.protocol.analysis.matches import FINISHED, classroom, race, random_match, sealed_daily
from tests.support.games import table

every_kind = pytest.mark.parametrize("play", FINISHED.values(), ids=FINISHED)

# What the rules work out. All else is what somebody chose: settings, names, guesses, moments.
JUDGED = {
    "photo_finish": "round until",
    "win_claimed": "player absent",
    "match_created": "version",
    "host_called": "until",
    "round_scheduled": "round starts_at",
    "round_started": "round commitment deadline",
    "clue": "round guesses status attempts_left direction temperature trend possible",
    "player_resigned": "round",
    "computer_guessed": "round value guesses possible",
    "player_answered": "round value",
    "round_stopped": "round",
    "round_ended": "round winners results secret salt outcome",
    "match_ended": "reason winners standings",
}
CHOICES = [
    get_args(kind)
    for kind in (words.Direction, words.Temperature, words.Trend, words.Status, words.Outcome)
] + [get_args(words.Reason)]
ADDED = {
    "deadline": 5, "attempts_left": 3, "direction": "too_low", "temperature": "hot",
    "trend": "same", "secret": 3, "salt": "a" * 32, "outcome": "found", "commitment": "a" * 64,
}  # fmt: skip


def changes(value):
    """Values that differ from this one in one place, and still have its type."""
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int):
        yield from (value + 1, value - 1)
    elif isinstance(value, str):
        others = [word for choice in CHOICES if value in choice for word in choice if word != value]
        yield from others or [value[:-1] + ("2" if value[-1] != "2" else "3")]
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from ({**value, key: changed} for changed in changes(inner))
            yield {name: kept for name, kept in value.items() if name != key}
    else:
        for index, inner in enumerate(value):
            yield from ([*value[:index], new, *value[index + 1 :]] for new in changes(inner))
        yield value[1:] if value else ["ana"]


def forgeries(event):
    for field in ["match", "seq", *JUDGED.get(event["type"], "").split()]:
        if field in event:
            yield from ((field, {**event, field: new}) for new in changes(event[field]))
            yield field, {name: kept for name, kept in event.items() if name != field}
        elif field in ADDED:
            yield field, {**event, field: ADDED[field]}


def renumbered(events):
    return [replace(event, seq=seq) for seq, event in enumerate(events, start=1)]


@every_kind
def test_every_kind_of_match_verifies(play):
    game = play()
    result = verify(read_log(game.export().decode()).events, whole=True)
    assert (result.ok, result.seq) == (True, None), result.message
    assert result.rounds == (0 if play is sealed_daily else len(game.state.rounds))


def test_those_kinds_hold_every_type_of_event():
    seen = {type(event) for play in FINISHED.values() for event in play().events}
    # The tests of tournaments verify those two.
    assert seen == set(get_args(e.Event)) - {e.TableDecided, e.SealLifted}


def test_whatever_the_rules_allow_verifies_for_any_viewer_at_any_moment():
    checked = 0
    for seed in range(250):
        for game in random_match(seed):
            result = verify(game.seen_by([None, "ana", "bo"][checked % 3]))
            assert result.ok, (seed, result.message)
            checked += 1
    assert checked > 1500


@pytest.mark.parametrize("kind", [kind for kind in FINISHED if kind != "sealed_daily"])
def test_any_one_judged_value_changed_names_its_event(kind):
    game = FINISHED[kind]()
    events, tried = game.seen_by(None), 0
    for index, line in enumerate(game.export().splitlines()):
        for field, forged in forgeries(json.loads(line)):
            try:
                changed = decode_event(json.dumps(forged))
            except ValueError:
                continue  # The reader stops at these, which its own tests show.
            result = verify([*events[:index], changed, *events[index + 1 :]], whole=True)
            assert not result.ok, forged
            # A commitment and its salt cannot say which of them moved, so both events are named.
            assert result.seq == index + 1 or field == "commitment", (forged, result.message)
            assert re.search(rf"[Ee]vent {index + 1}\b", result.message), (forged, result.message)
            tried += 1
    assert tried >= 4 * len(events) - 1


@every_kind
def test_a_dropped_doubled_or_swapped_event_is_named(play):
    events = play().seen_by(None)
    for index, event in enumerate(events):
        before, after = events[:index], events[index + 1 :]
        if not isinstance(event, e.RematchOffered):
            assert verify([*before, *after], whole=True).seq == index + 1
        assert verify([*before, event, event, *after], whole=True).seq == index + 2
        if after:
            assert verify([*before, after[0], event, *after[1:]], whole=True).seq == index + 1


@pytest.mark.parametrize("kind", ["classic", "warmcold", "sprint", "reverse", "deadline"])
def test_renumbering_does_not_hide_a_dropped_or_doubled_event(kind):
    events = FINISHED[kind]().seen_by(None)
    for index, event in enumerate(events):
        before, after = events[:index], events[index + 1 :]
        assert verify(renumbered([*before, event, event, *after]), whole=True).seq == index + 2
        # A sprint ends the same without a resignation, so that would be another true log.
        if not (kind == "sprint" and isinstance(event, e.PlayerResigned)):
            assert not verify(renumbered([*before, *after]), whole=True).ok, event


def test_the_message_gives_the_field_and_both_values():
    game = table("ana")
    game.guess("ana", 50, 25, 37)
    log = read_log(game.export().decode().replace('"score":870', '"score":900'))
    assert verify(log.events).message == (
        "Event 7 (round_ended) is wrong: results[0].score is 900, but the rules give 870."
    )


def test_a_server_that_moves_the_secret_is_caught():
    game = table("ana", secret=37)
    game.guess("ana", 50)
    started = game.state.round.started
    moved = replace(game.state.round, started=replace(started, secret=30))
    game.state = replace(game.state, round=moved)
    game.guess("ana", 30)
    result = verify(game.seen_by(None))
    assert result.seq == 6
    assert "commitment of event 3" in result.message


def test_a_server_that_commits_to_a_secret_outside_the_range_is_caught(monkeypatch):
    monkeypatch.setattr(rounds, "draw_secret", lambda settings, draw: 101)
    game = table("ana", mode="expert")
    game.guess("ana", *range(94, 101))
    assert "secret is outside the range" in verify(game.seen_by(None)).message


def test_a_guess_at_the_deadline_is_late():
    game = table("ana", round_seconds=10)
    game.now += 9_999
    game.guess("ana", 37)
    late = [replace(x, at=x.at + 1) if x.seq >= 4 else x for x in game.seen_by(None)]
    assert verify(late).message == "Event 4 (clue) is wrong: the rules give round_ended here."


def test_time_never_runs_backwards():
    events = race("classic").seen_by(None)
    events[6] = replace(events[6], at=events[5].at - 1)
    assert verify(events).seq == 7


def test_only_a_whole_log_verifies_as_whole():
    events = race("classic").seen_by(None)
    for length in range(1, len(events)):
        assert verify(events[:length]).ok
        assert verify(events[:length], whole=True).seq == length + 1
    assert not verify([]).ok


def test_an_open_round_has_its_counts_checked_and_says_what_is_not():
    game = table("ana", "bo", rounds=2)
    game.guess("ana", 37)
    game.guess("bo", 37)
    game.guess("ana", 1, 2)
    events = game.seen_by(None)
    result = verify(events)
    assert (result.ok, result.rounds) == (True, 1)
    assert "Round 2 is still open, so its clues cannot be checked yet." in result.message
    assert verify([*events[:-1], replace(events[-1], attempts_left=9)]).seq == len(events)


def test_a_sealed_daily_has_its_score_checked_and_says_what_is_not():
    game = sealed_daily()
    assert "sealed until its day ends" in verify(game.seen_by(None)).message
    assert verify(game.seen_by("ana")).rounds == 1
    forged = game.export().decode().replace('"score":870', '"score":1090')
    assert verify(read_log(forged).events).seq == 7


def test_a_finished_round_cannot_pass_as_sealed_or_in_part():
    events = race("classic").seen_by(None)
    assert verify([replace(events[0], sealed_until=2**50), *events[1:]]).seq == 1
    events[5] = replace(events[5], value=None)
    assert "its guess is left out" in verify(events).message


def test_a_log_saved_as_it_was_played_fails_and_says_to_export_again():
    game = table("ana", "bo")
    game.guess("ana", 50, 37)
    followed = game.seen_by(None)
    game.guess("bo", 37)
    result = verify([*followed, *game.seen_by(None)[len(followed) :]], whole=True)
    assert not result.ok
    assert "Export the match again" in result.message and "wrong" not in result.message


def test_an_unknown_event_anywhere_is_passed_over():
    events = classroom().seen_by(None)
    for index, event in enumerate(events, start=1):
        unknown = e.UnknownEvent("cheered", event.match, 0, event.at)
        result = verify(renumbered([*events[:index], unknown, *events[index:]]), whole=True)
        assert result.ok, result.message
        assert "Passed over 1 event" in result.message


def test_a_log_with_its_names_erased_verifies():
    events = classroom().seen_by(None)
    assert verify([replace(x, name=FORGOTTEN) if hasattr(x, "name") else x for x in events]).ok


def test_a_stored_log_verifies_too_and_is_not_changed():
    events = race("both").events
    before = copy.deepcopy(events)
    assert verify(events, whole=True).ok
    assert events == before
