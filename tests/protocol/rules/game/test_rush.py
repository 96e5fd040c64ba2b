"""A sprint that ends when somebody has won `first_to` rounds."""

import pytest

from bench import skill
from hotcold_protocol.analysis.export.tables import rounds_csv
from hotcold_protocol.analysis.review.review import review
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.game.modes import resolve_settings
from hotcold_protocol.rules.room import openings
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import decode_event, encode
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import CODE, Table, person, table


def rush(*players, **settings):
    return table(*players or ("ana", "bo"), **{"format": "sprint", "first_to": 3, **settings})


def test_a_rush_has_its_own_defaults_and_other_matches_keep_theirs():
    settings = resolve_settings(c.Create(seats=2, format="sprint", first_to=5))
    assert (settings.rounds, settings.countdown_seconds, settings.round_seconds) == (25, 2, 30)
    sprint = resolve_settings(c.Create(seats=2, format="sprint"))
    assert (sprint.rounds, sprint.countdown_seconds, sprint.round_seconds) == (1, 3, 120)
    assert b"first_to" not in encode(sprint) and b"reactions" not in encode(sprint)


@pytest.mark.parametrize(
    ("asked", "why"),
    [
        ({"format": "duel"}, "needs the format sprint"),
        ({"first_to": 0}, "from 1 to 25, not 0"),
        ({"first_to": 26}, "from 1 to 25, not 26"),
        ({"rounds": 1}, "from 1 to 1, not 3"),
    ],
)
def test_a_goal_that_cannot_be_reached_is_refused(asked, why):
    with pytest.raises(Refusal, match=why):
        rush(**asked)


def test_the_first_to_the_goal_wins_and_a_round_that_nobody_wins_does_not_count():
    game = rush()
    for winner in ("ana", "bo", "bo", None, "ana"):
        game.guess(winner, 37) if winner else game.wait(30_000)
    assert game.state.ended is None
    game.guess("bo", 37)
    assert (game.state.ended.reason, game.state.ended.winners) == ("completed", ("bo",))
    assert [row.rounds_won for row in game.state.ended.standings] == [3, 2]
    assert game.rematch("ana", "bo").state.settings.goal == 3


def test_a_guess_for_a_number_that_was_snatched_is_not_spent_on_the_next():
    game = rush()
    game.guess("ana", 37)
    assert game.refusal("bo", c.Guess, 1, 50) == "round_not_open"
    assert game.state.round.hunts["bo"].clues == ()


def test_at_the_limit_of_rounds_the_most_wins_decide():
    game = rush(rounds=3)
    game.guess("bo", 37)
    game.wait(30_000)
    game.wait(30_000)
    assert game.state.ended.winners == ("bo",)


def test_a_host_who_has_forfeited_does_not_end_the_race_for_the_others():
    game = rush(first_to=1)
    game.do("ana", c.EndRound, 1)
    game.guess("ana", 37)
    assert game.state.ended is None
    game.guess("bo", 37)
    assert game.state.ended.winners == ("bo",)


def test_a_rush_is_verified_reviewed_tabled_and_raced_as_a_ghost():
    game = rush(first_to=2, secrets=[37, 80])
    for secret in (37, 80):
        game.guess("bo", 60)
        game.guess("ana", 50, secret)
    log = game.seen_by()
    assert (verify(log).ok, verify(log).rounds) == (True, 2)
    assert [player.found for player in review(log, 2).players] == [True, False]
    assert len(rounds_csv(log).splitlines()) == 5
    with pytest.raises(Refusal, match="no round 3"):
        review(log, 3)

    offer = Table(openings.ghost_offer(game.state, "ana", c.OfferGhost(CODE, 2), game.now))
    race = Table(openings.ghost_race(offer.state, person("cy"), "token"))
    race.wait(3000)
    race.guess("cy", 80)
    race.wait(1000)
    assert race.state.ended.winners == ("cy",)


def test_a_log_that_goes_on_past_the_goal_does_not_verify():
    game = rush()
    for _ in range(3):
        game.guess("ana", 37)
    forged = game.export().replace(b'"first_to":3', b'"first_to":2')
    assert not verify([decode_event(line) for line in forged.splitlines()]).ok


def wins(format, first, second):
    return skill.figures(skill.FORMATS[format], first, second, matches=60)[0]


def test_pace_decides_a_rush_and_hardly_a_duel():
    quicker = skill.Person(skill.READER.seconds * 0.75)
    assert wins("Duel", quicker, skill.READER) < 0.75 < 0.85 < wins("Rush", quicker, skill.READER)


def test_the_bots_are_easy_fair_and_hard_at_it():
    easy, fair, hard = (
        wins("Rush", skill.READER, skill.Bot(one)) for one in ("easy", "steady", "perfect")
    )
    assert easy > 0.9 and 0.35 < fair < 0.7 and hard < 0.3
