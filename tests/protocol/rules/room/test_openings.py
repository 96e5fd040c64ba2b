import pytest

from hotcold_protocol.rules.decide import SeatPlayer, StopWaiting
from hotcold_protocol.rules.game.clock import DAY_MS, next_deadline, quick_lobby_ms
from hotcold_protocol.rules.game.ghosts import GHOST_HURRY_MS
from hotcold_protocol.rules.room import openings
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Clue, RoundEnded, Tally
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import START, Table, person, table, types

TODAY = START // DAY_MS


def refusal(opening, *arguments):
    with pytest.raises(Refusal) as refused:
        opening(*arguments)
    return refused.value.code


def test_a_quick_match_is_a_series_that_begins_when_both_are_there():
    game = Table(openings.quick("pair", None))
    game.send("ana", SeatPlayer())
    assert types(game.send("bo", SeatPlayer())) == ["player_joined", "round_scheduled"]
    assert game.state.settings.rounds == 3


def test_the_first_of_a_pair_stops_waiting_only_while_the_match_has_not_begun():
    alone, paired = Table(openings.quick("pair", None)), Table(openings.quick("pair", None))
    for game, player in ((alone, "ana"), (paired, "ana"), (paired, "bo")):
        game.send(player, SeatPlayer())
    assert types(alone.send("ana", StopWaiting())) == ["player_left", "match_ended"]
    assert paired.send("ana", StopWaiting()) == []


def test_a_quick_match_does_not_wait_for_somebody_who_has_gone():
    game = Table(openings.quick("pair", None))
    game.send("ana", SeatPlayer())
    assert game.wait(quick_lobby_ms(game.state))[0].reason == "abandoned"
    with pytest.raises(Refusal, match="over"):
        game.send("bo", SeatPlayer())


def won_by(winner, game):
    for player in sorted(game.state.round.hunts, key=lambda player: player != winner):
        game.guess(player, *([37] if player == winner else [50, 37]))
    return game


def again(game, *players):
    following = Table(openings.rematch(game.state, players[0]), code="NEXT22")
    for player in players:
        following.send(player, SeatPlayer())
    return following


def test_both_who_ask_for_a_rematch_open_the_same_match():
    game = won_by("bo", table("ana", "bo"))
    assert openings.rematch(game.state, "ana") == openings.rematch(game.state, "bo")
    assert openings.rematch(game.state, "ana").settings == game.state.settings


def test_the_tally_runs_over_rematches():
    first = won_by("bo", table("ana", "bo"))
    second = won_by("ana", again(first, "ana", "bo"))
    third = won_by("bo", again(second, "bo", "ana"))
    assert set(again(third, "ana").events[0].tally) == {Tally("ana", 1), Tally("bo", 2)}
    assert len({game.state.created.hidden.origin for game in (first, second, third)}) == 3


def test_a_rematch_keeps_the_bots_the_invitation_and_the_removals():
    game = table(seats=4, invite_only=True)
    invitation = openings.invitation_for(game.state, "token of ana")
    bot = game.do("ana", c.AddBot)[0].player
    game.join("bo", invitation=invitation)
    game.join("cy", invitation=invitation)
    assert refusal(openings.rematch, game.state, "bo") == "not_ended"
    game.do("ana", c.Remove, "cy")
    game.do("ana", c.EndRound, 1)
    assert refusal(openings.rematch, game.state, "cy") == "not_a_player"
    assert refusal(openings.rematch, game.state, "zed") == "not_a_player"
    following = again(game, "bo")
    assert (list(following.state.seats), following.state.host) == ([bot, "bo"], "ana")
    assert following.refusal("zed", c.Join) == "not_invited"
    assert following.refusal("cy", c.Join, invitation=invitation) == "not_invited"
    assert following.refusal("zed", c.Join, invitation=invitation) is None


def daily(player="ana", secret=37, day=TODAY):
    return Table(openings.daily(person(player), f"token of {player}", day, secret), secrets=[1])


def test_the_daily_number_is_one_match_for_each_player_and_day():
    games = [daily(), daily(), daily("bo"), daily(day=TODAY + 1)]
    first, *others = [game.state.created.hidden.origin for game in games]
    assert [origin == first for origin in others] == [True, False, False]
    games[0].guess("ana", 37)
    assert games[0].state.ended.winners == ("ana",)
    assert refusal(openings.rematch, games[0].state, "ana") == "not_allowed"


def test_a_daily_number_is_sealed_to_others_until_its_day_ends():
    game, twin = daily(secret=37), daily(secret=90)
    for played, values in ((game, (50, 25)), (twin, (1, 89))):
        played.guess("ana", *values)
        played.do("ana", c.Resign, 1)
        played.now = (TODAY + 1) * DAY_MS - 1
    commitments = [played.state.round.started.commitment.encode() for played in (game, twin)]
    assert game.export().replace(*commitments) == twin.export()
    assert game.seen_by("bo") == game.seen_by(None)
    assert game.seen_by("ana")[-2].secret == 37
    offer = game.state, "ana", c.OfferGhost(game.code)
    assert refusal(openings.ghost_offer, *offer, game.now) == "sealed"

    game.now += 1
    shown = game.seen_by(None)
    assert [event.value for event in shown if isinstance(event, Clue)] == [50, 25]
    assert [event.secret for event in shown if isinstance(event, RoundEnded)] == [37]
    assert openings.ghost_offer(*offer, game.now).kind == "ghost_offer"


def test_a_daily_round_closes_as_the_others_are_unsealed():
    game = daily()
    game.now = game.state.created.sealed_until
    assert game.refusal("ana", c.Guess, 1, 37) == "round_not_open"


def ghost_of(source, asker="ana", **fields):
    command = c.OfferGhost(source.code, **fields)
    return Table(openings.ghost_offer(source.state, asker, command, source.now), code="OFFER2")


def race_against(offer):
    race = Table(openings.ghost_race(offer.state, person("bo"), "token of bo"), [1], "RACE22")
    race.wait(3000)
    return race, next(iter(offer.state.seats))


def played(*values, **settings):
    """Ana's round, at a guess every two seconds."""
    source = table(**settings)
    for value in values:
        source.wait(2000)
        source.guess("ana", value)
    return source


def test_a_ghost_hunts_the_same_secret_at_its_own_pace():
    race, ghost = race_against(ghost_of(played(50, 25, 37)))
    assert race.wait(1999) == []
    assert [(clue.player, clue.value) for clue in race.wait(1)] == [(ghost, 50)]
    race.guess("bo", 60, 20, 30)
    assert [clue.value for clue in race.wait(4000)] == [25, 37]
    race.guess("bo", 37)
    assert race.state.ended.winners == (ghost,)
    assert (race.state.created.kind, race.state.label(ghost)) == ("ghost_race", "Ana")
    assert refusal(openings.rematch, race.state, "bo") == "not_allowed"


def test_a_ghost_hurries_once_its_rival_is_done_and_gives_up_where_its_player_did():
    source = played(50, 25)
    source.do("ana", c.Resign, 1)
    race, _ = race_against(ghost_of(source))
    race.guess("bo", 37)
    assert next_deadline(race.state) == race.now + GHOST_HURRY_MS
    race.wait(GHOST_HURRY_MS)
    ending = ["clue", "player_resigned", "round_ended", "match_ended"]
    assert types(race.wait(GHOST_HURRY_MS)) == ending


def test_neither_an_offer_nor_an_open_race_spoils_the_secret_or_names_its_source():
    source = played(123_456_789, 987_654_321, mode="hilo", high=10**9, secret=987_654_321)
    offer = ghost_of(source)
    race, _ = race_against(offer)
    race.wait(10_000)
    assert types(offer.events) == ["match_created", "player_joined", "match_ended"]
    assert offer.refusal("bo", c.Join) == "match_full"
    for game, viewer in ((offer, None), (offer, "ana"), (race, None), (race, "bo")):
        sent = encode(game.seen_by(viewer)).decode()
        for spoiler in ("987654321", "123456789", source.code, '"ana"', source.events[-2].salt):
            assert spoiler not in sent


def test_whose_ghost_is_offered():
    source = table("ana", "bo", "cy")
    source.guess("bo", 50)
    source.guess("cy", 60)
    assert refusal(ghost_of, source, "bo") == "not_ended"
    for player in ("ana", "bo", "cy"):
        source.do(player, c.Resign, 1)

    def haunted(asker, **fields):
        return ghost_of(source, asker, **fields).state.created.hidden.ghost.player

    assert [haunted("cy"), haunted("zed"), haunted("ana", player="cy")] == ["cy", "bo", "cy"]
    assert refusal(ghost_of, source, "ana") == "not_a_player"
    assert refusal(openings.ghost_race, source.state, person("bo"), "token") == "not_allowed"


def test_a_snatched_round_makes_no_ghost():
    source = table("ana", "cy", format="sprint")
    source.guess("ana", 50)
    source.guess("cy", 37)
    assert refusal(ghost_of, source, "ana") == "not_allowed"


def test_a_ghost_is_raced_neither_by_its_player_nor_by_its_maker():
    source = table("ana", "cy", format="sprint")
    source.guess("cy", 37)
    offer = ghost_of(source, "zed").state
    for player in ("cy", "zed"):
        assert refusal(openings.ghost_race, offer, person(player), "token") == "not_allowed"


def test_a_hurried_ghost_keeps_its_recorded_time():
    race, ghost = race_against(ghost_of(played(50, 25, 37)))
    race.wait(500)
    race.guess("bo", 60, 20, 37)
    while not race.state.ended:
        race.wait(GHOST_HURRY_MS)
    times = {row.player: row.time_ms for row in race.state.ended.standings}
    assert times == {"bo": 500, ghost: 6000}
