from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.events import Standing
from tests.support.games import table


def ranks(rows):
    return [(row.player, row.rank) for row in rows]


def test_a_duel_ranks_by_guesses_then_by_who_was_first_and_the_rest_share_last_place():
    game = table("ana", "bo", "cy", "di", "ed", secret=37)
    game.guess("bo", 1, 2, 37)
    game.guess("ed", 1, 37)
    game.guess("cy", 1, 37)
    game.guess("di", *range(1, 11))
    assert game.state.round.open
    game.do("ana", c.Resign, 1)
    ended = game.state.round.ended
    assert ranks(ended.results) == [("ed", 1), ("cy", 2), ("bo", 3), ("ana", 4), ("di", 4)]
    assert ended.winners == ("ed",)


def test_a_duel_match_ranks_by_rounds_found_then_guesses_then_time():
    game = table("ana", "bo", "cy", "di", rounds=2, secrets=[37, 62])
    game.guess("ana", 37)
    game.wait(1000)
    game.guess("di", 1, 37)
    game.guess("bo", 1, 2, 37)
    game.wait(1000)
    game.guess("cy", 1, 37)
    game.guess("ana", 1, 2, 3)
    game.do("ana", c.Resign, 2)
    game.wait(500)
    for player in ("bo", "cy", "di"):
        game.guess(player, 62)
    assert game.state.ended.standings == (
        Standing("di", 1, rounds_found=2, rounds_won=0, guesses=3, time_ms=1500),
        Standing("cy", 2, rounds_found=2, rounds_won=0, guesses=3, time_ms=2500),
        Standing("bo", 3, rounds_found=2, rounds_won=1, guesses=4, time_ms=1500),
        Standing("ana", 4, rounds_found=1, rounds_won=1, guesses=1, time_ms=0),
    )
    assert game.state.ended.winners == ("di",)


def test_time_runs_from_the_end_of_the_countdown():
    game = table(countdown_seconds=3)
    game.wait(3000)
    game.wait(700)
    game.guess("ana", 37)
    assert game.state.ended.standings[0].time_ms == 700


def test_the_first_correct_guess_ends_a_sprint_round():
    game = table("ana", "bo", format="sprint", secret=37)
    game.guess("ana", 36)
    game.guess("bo", 1, 2, 3, 37)
    assert ranks(game.state.round.ended.results) == [("bo", 1), ("ana", 2)]
    assert game.refusal("ana", c.Guess, 1, 37) == "round_not_open"


def test_equal_counts_of_sprints_share_a_place():
    game = table("ana", "bo", "cy", format="sprint", rounds=2, secret=37)
    game.guess("cy", 37)
    game.wait(5000)
    game.guess("bo", 1, 2, 37)
    assert ranks(game.state.ended.standings) == [("bo", 1), ("cy", 1), ("ana", 3)]
    assert game.state.ended.winners == ("bo", "cy")


def test_a_match_that_nobody_finds_has_no_winner():
    game = table("ana", "bo")
    game.wait(120_000)
    assert game.state.round.ended.winners == game.state.ended.winners == ()
    assert ranks(game.state.ended.standings) == [("ana", 1), ("bo", 1)]
