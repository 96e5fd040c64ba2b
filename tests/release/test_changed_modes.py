"""A match keeps the rules that it was played under, whatever the table of modes says later."""

import json

import pytest
from msgspec import UNSET
from msgspec.structs import replace

from hotcold_protocol.analysis.checking import referee
from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.export.tables import guesses_csv, rounds_csv
from hotcold_protocol.analysis.review.review import review
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.game.modes import attempts
from hotcold_protocol.rules.room import openings
from hotcold_protocol.terminal.text.briefing import how_to_play
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import decode_event, encode
from hotcold_protocol.wire.modes import FORMAT_1_RULES, MODES, ModeRules
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.records.projection import seat_records
from tests.release.test_format_1 import lines_of
from tests.support.games import Table, person, table

OTHER = ModeRules(high=60, attempts=3, temperature="relative", score_percent=300, assist=True)
CHANGES = {
    "attempts": lambda rules: replace(rules, attempts=8),
    "range": lambda rules: replace(rules, high=64),
    "assist": lambda rules: replace(rules, assist=not rules.assist),
    "score": lambda rules: replace(rules, score_percent=250),
    "everything": lambda _: OTHER,
    "deleted": None,
}


@pytest.fixture
def restored_modes():
    """Puts the table back, in its order, which monkeypatch would lose."""
    before = dict(MODES)
    yield
    MODES.clear()
    MODES.update(before)


@pytest.fixture(params=CHANGES)
def change_modes(request, restored_modes):
    def change():
        for name, row in list(MODES.items()):
            if edit := CHANGES[request.param]:
                MODES[name] = row._replace(rules=edit(row.rules))
            else:
                del MODES[name]

    return change


def played(mode):
    game = table(mode=mode)
    if game.state.settings.rules.reverse:
        game.do("ana", c.Answer, 1, 50, "correct")
    else:
        game.guess("ana", 10, 20, 30, 37)
    return game


def all_that_follows_from(export):
    log = read_log(export)
    state = fold(log.events)
    assert log.problem is None and verify(log.events, whole=True).ok
    return (
        state,
        None if state.settings.rules.reverse else review(log.events, 1),
        guesses_csv(log.events) + rounds_csv(log.events),
        how_to_play(state.settings),
        list(seat_records([state])),
    )


def test_old_and_new_logs_fold_verify_review_and_count_as_before(change_modes):
    exports = ["\n".join(lines_of(f"{mode}.jsonl")) for mode in FORMAT_1_RULES]
    exports += [played(mode).export().decode() for mode in MODES]
    before = [*map(all_that_follows_from, exports)]
    change_modes()
    assert [*map(all_that_follows_from, exports)] == before


def classic(stored):
    opening = openings.created(person("ana"), "token", c.Create(), "key")
    settings = opening.settings if stored else replace(opening.settings, mode_rules=UNSET)
    return Table(replace(opening, settings=settings))


@pytest.mark.parametrize("stored", [True, False])
def test_a_match_its_rematch_and_its_ghost_are_played_on_by_its_rules(change_modes, stored):
    game = classic(stored)
    change_modes()
    offer, player = None, "ana"
    for step in ("the match", "rematch", "ghost"):
        if step == "rematch":
            offer = Table(openings.ghost_offer(game.state, "ana", c.OfferGhost(""), game.now))
            game = Table(openings.rematch(game.state, "ana"))
            game.join("ana")
        elif step == "ghost":
            player = "bob"
            game = Table(openings.ghost_race(offer.state, person(player), "token"))
            game.wait(3000)
        assert step == "the match" or game.state.settings.mode_rules == FORMAT_1_RULES["classic"]
        clue = game.guess(player, *range(91, 100))
        assert (clue.attempts_left, clue.temperature, clue.possible) == (1, "freezing", ((1, 90),))
        game.guess(player, 37)
        game.wait(60_000)
        assert game.results()[player].score == 100
        assert verify(game.seen_by(None), whole=True).ok


def test_a_new_match_has_the_rules_of_today(monkeypatch):
    monkeypatch.setitem(MODES, "classic", MODES["classic"]._replace(rules=OTHER))
    daily = Table(openings.daily(person("ana"), "token", 30_000, secret=99))
    assert daily.state.round.started.secret <= 60
    for settings in (table().state.settings, openings.quick("", None).settings):
        assert (settings.high, attempts(settings), settings.assist) == (60, 3, True)


def test_a_deleted_mode_is_refused_with_those_on_offer(restored_modes):
    del MODES["expert"]
    with pytest.raises(
        Refusal, match=r"expert is not on offer\. The modes are casual, classic, hi"
    ):
        table(mode="expert")


def test_a_stored_event_without_rules_is_written_again_unchanged():
    for line in lines_of("dump.jsonl")[1:-1]:
        assert json.loads(encode(decode_event(line))) == json.loads(line)


@pytest.mark.parametrize("raised", ["LOG_VERSION", "REVISION"])
def test_a_later_format_or_revision_still_verifies_earlier_logs(monkeypatch, raised):
    logs = [read_log("\n".join(lines_of("classic.jsonl"))).events, played("both").seen_by(None)]
    monkeypatch.setattr(referee, raised, getattr(referee, raised) + 1)
    assert all(verify(events, whole=True).ok for events in logs)


@pytest.mark.parametrize(
    "rules",
    [
        {"high": 100},
        {"high": 100, "direction": True, "attempts": 0},
        {"high": 100, "direction": True, "attempts": 10**9},
        {"high": 100, "direction": True, "score_percent": 100},
        {"high": 100, "direction": True, "trend": True},
        {"high": 100, "temperature": "fixed", "counts_out_of_range": True},
        {"high": 100, "reverse": True, "attempts": 3},
        {"high": -1, "direction": True},
    ],
)
def test_a_file_whose_rules_cannot_be_played_is_refused(rules):
    created = json.loads(played("classic").export().splitlines()[0])
    created["settings"]["mode_rules"] = rules
    with pytest.raises(ValueError, match="rules of classic cannot be played"):
        read_log(json.dumps(created))
