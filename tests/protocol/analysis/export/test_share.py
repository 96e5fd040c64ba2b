from hotcold_protocol.analysis.export.share import share_link, share_text
from tests.protocol.analysis import matches
from tests.support.games import table


def shared(*values, **settings):
    game = table("ana", **settings)
    game.guess("ana", *values)
    return share_text(game.state, "ana")


def test_a_round_is_a_row_of_temperatures():
    assert shared(50, 25, 37) == "hotcold · classic 1–100\n🟨🟧🎯 3/10"


def test_two_secrets_with_the_same_temperatures_give_the_same_text():
    assert shared(50, 25, 37) == shared(60, 90, 80, secret=80)


def test_a_race_has_the_place_and_each_round():
    assert share_text(matches.race("classic").state, "bo") == (
        "hotcold · classic 1–100 · place 2 of 3\n🟨🟨🎯 3/10\n🟦🟧🎯 3/10"
    )


def test_a_miss_a_daily_and_reverse():
    assert share_text(matches.out_of_attempts().state, "ana").endswith("-5 to 4\n⬜⬜⬜⬜ X/4")
    assert share_text(matches.sealed_daily().state, "ana").startswith("hotcold daily · classic")
    assert share_text(matches.reverse("too_low", "correct").state, "ana").endswith("⬜🎯 2 guesses")


def test_a_long_round_fits_in_a_line():
    assert shared(*range(1, 38), mode="hilo").endswith(f"\n{'⬜' * 10}…{'⬜' * 9}🎯 37 guesses")


def test_a_round_in_play_is_left_out():
    assert shared(50) == "hotcold · classic 1–100"


def test_a_rush_has_its_score_and_a_snatched_round_is_no_failure():
    heading, *rows = share_text(matches.rush().state, "bo").splitlines()
    assert heading == "hotcold Rush · classic 1–100 · 1–2 · place 2 of 2"
    assert ["X" in row for row in rows] == [False] * 3
    crowd = table("ana", "bo", "cy", format="sprint", first_to=1)
    crowd.guess("cy", 37)
    assert "1 round won · place 1 of 3" in share_text(crowd.state, "cy")


def test_the_link_leads_to_the_replay_unless_others_still_hunt_that_number():
    rush = matches.rush().state
    assert share_link(rush, "https://here") == f"https://here/m/{rush.code}"
    assert share_link(matches.sealed_daily().state, "https://here") == "https://here/#daily"
