"""The network decides nothing: credits, a player's time, and the photo finish."""

import pytest
from msgspec.structs import replace

from bench import skill
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.decide import NOBODY, NoteAway
from hotcold_protocol.rules.game import timing
from hotcold_protocol.rules.game.clock import next_deadline
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.events import Clue
from tests.support.games import CODE, START, table, types

TRIPS = {"near": 20, "far": 250}


def race(*players, round_trips=TRIPS, **settings):
    return table(*players or ("near", "far"), round_trips=round_trips, **settings)


def rush(*players, **settings):
    return race(*players, format="sprint", first_to=5, **settings)


def at(game, ms, player, value):
    """A guess that reaches the server `ms` into the round. Gives its events."""
    game.now = game.state.round.starts_at + ms
    return game.do(player, c.Guess, game.state.round.number, value)


def credits(game):
    return [event.credit_ms for event in game.events if isinstance(event, Clue)]


def test_a_credit_is_the_round_trip_up_to_its_three_limits():
    game = race(round_trips={"far": 900})
    for value, ms in enumerate((1000, 1150, 1150, 2000, 3000, 4000, 5000, 6000), start=1):
        at(game, ms, "far", value)
    assert credits(game) == [400, 150, 0, 400, 400, 400, 250, 0]
    assert timing.clue_times(game.state.round, "far")[:4] == [600, 600, 600, 1050]
    assert timing.round_trip(game.state, "far") == 900


def test_nobody_is_credited_alone_as_a_bot_on_one_network_or_under_revision_2():
    alone, old = race("far"), race(revision=2)
    nearby, with_bot = race(round_trips={"far": 9}), race("near", seats=2)
    with_bot.join(Player("far", "Far", bot=True))
    for game in (alone, old, nearby, with_bot):
        (clue,) = at(game, 1000, "far", 50)
        assert (clue.round_trip_ms, clue.credit_ms) == (0, 0)


def test_a_duel_between_equal_guesses_goes_to_the_better_time():
    game = race()
    at(game, 1000, "near", 37)
    at(game, 1200, "far", 37)
    standings = game.state.ended.standings
    assert [(row.player, row.time_ms) for row in standings] == [("far", 950), ("near", 980)]
    assert game.state.round.ended.winners == game.state.ended.winners == ("far",)


def test_the_time_of_a_player_who_never_finished_runs_to_their_leaving_or_the_end():
    game = race("near", "far", "cy", round_seconds=10)
    at(game, 1000, "far", 50)
    game.wait(1000)
    game.do("cy", c.Resign, 1)
    game.wait(8000)
    times = [timing.player_time(game.state.round, player) for player in ("far", "cy")]
    assert times == [9750, 2000]


def found_by_near(**settings):
    """Near finds it in 1,980 ms. Far has 250 ms of credit, and would get 250 more."""
    game = rush(**settings)
    game.wait(2000 * bool(settings.get("countdown_seconds")))
    at(game, 1000, "far", 50)
    _, finish = at(game, 2000, "near", 37)
    assert finish.until == next_deadline(game.state) == game.state.round.starts_at + 2480
    return game


def test_a_guess_that_was_on_its_way_wins_the_photo_finish():
    game = found_by_near()
    assert types(at(game, 2479, "far", 37))[:2] == ["clue", "round_ended"]
    assert [(row.player, row.rank) for row in game.results().values()] == [("far", 1), ("near", 2)]
    assert game.state.rounds[0].ended.winners == ("far",)


def test_a_find_stands_when_the_wait_is_over():
    game = found_by_near()
    game.now = START + 2480
    assert game.refusal("far", c.Guess, 1, 37) == "round_not_open"
    assert game.wait(0)[0].winners == ("near",)


def test_a_miss_that_is_still_ahead_of_the_find_prolongs_the_wait():
    game = found_by_near()
    _, finish = at(game, 2300, "far", 40)
    assert finish.until == START + 2730
    at(game, 2700, "far", 37)
    assert game.state.rounds[0].ended.winners == ("far",)


@pytest.mark.parametrize("order", [("far", c.Resign(CODE, 1)), (NOBODY, NoteAway("far"))])
def test_nobody_waits_for_a_rival_who_cannot_guess(order):
    game = found_by_near()
    assert game.send(*order)[1].winners == ("near",)


def test_the_finder_sees_the_find_at_once_and_nobody_else_its_number():
    game = found_by_near(rivals_see="everything")
    seen = {viewer: game.seen_by(viewer)[-2] for viewer in ("near", "far", None)}
    assert {clue.status for clue in seen.values()} == {"found"}
    assert [clue.value for clue in seen.values()] == [37, None, None]


def test_the_wait_comes_out_of_the_pause():
    game = found_by_near(countdown_seconds=2)
    found_at = game.now
    _, scheduled = game.wait(480)
    assert scheduled.starts_at == found_at + 2000


def test_the_wait_ends_with_the_clock():
    game = rush(round_seconds=2)
    assert at(game, 1900, "near", 37)[1].until == START + 2000


@pytest.mark.parametrize("round_trips", [{}, {"near": 3, "far": 8}, {"near": 90, "far": 90}])
def test_on_one_network_a_find_between_level_players_stands_at_once(round_trips):
    game = rush(round_trips=round_trips)
    assert types(at(game, 1000, "near", 37))[:2] == ["clue", "round_ended"]


def test_verify_objects_to_a_credit_or_a_wait_that_the_rules_do_not_give():
    events = found_by_near().seen_by(None)
    assert verify(events).ok
    *start, miss, find, finish = events
    assert verify([*start, replace(miss, credit_ms=251), find, finish]).seq == miss.seq
    assert verify([*start, miss, find, replace(finish, until=finish.until - 1)]).seq == finish.seq


def test_distance_no_longer_decides_a_rush():
    pair = skill.DISTANCES["An equal, at 1.2 s a guess"]
    now, before = (skill.figures(skill.FORMATS["Rush"], *pair, 60, rules)[0] for rules in (3, 2))
    assert before < 0.3 < 0.35 < now < 0.65
