"""Choosing a race, its connections and absences, and the questions before giving one up."""

from types import SimpleNamespace

import pytest

from hotcold_protocol.rules.decide import NOBODY, NoteAway
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.room import openings
from hotcold_protocol.terminal.commands.typed import read_action
from hotcold_protocol.terminal.screen.notes import situation
from hotcold_protocol.terminal.session.session import PlayOptions, PlaySession
from hotcold_protocol.terminal.text import commentary, connections, outcomes, words
from hotcold_protocol.terminal.views.scene import Scene
from hotcold_protocol.wire import commands as c
from tests.support.games import START, Table, person, table
from tests.support.terminal import CTRL_C, ENTER

CLASS = [f"pupil {number}" for number in range(30)]


def session_of(game, me):
    client = SimpleNamespace(player=me, online=True, now=lambda: game.now)
    followed = SimpleNamespace(state=game.state, room=None, turn=True)
    return PlaySession(client, followed, None, PlayOptions())


def note(game, me):
    return situation(session_of(game, me), Scene(game.state, me, game.now))


def asks(game, me, line):
    session = session_of(game, me)
    action, argument = read_action(session, line)
    return action.warning(session, argument) is not None


def test_the_host_chooses_the_race_in_the_lobby_and_for_a_rematch(piped, rival):
    host = piped("play", "--seats", 2, "--name", "Oz", "--countdown-seconds", 0)
    code, ben = host.hear(r"Match (\w{6})")[1], rival()
    host.send("race RUSH 1", "spectators on", "race 999", "race sideways")
    host.hear("Add rush or duel")
    ben.send("join", match=code)
    ben.find_the_number(code)
    host.hear("Ben wins the match")
    host.send("race duel 2")
    following = host.hear(r"(?s)Match (\w{6}).*changed the race")[1]
    ben.send("rematch", match=code)
    ben.send("watch", match=following)
    changes = [event["settings"] for event in ben.events if event["type"] == "race_changed"]
    assert [(one["format"], one["rounds"], one["spectators_see"]) for one in changes] == [
        ("sprint", 25, "progress"),
        ("sprint", 25, "everything"),
        ("duel", 2, "everything"),
    ]
    assert [e["type"] for e in ben.events if e.get("match") == following and "at" in e][
        -1
    ] == "player_joined"
    host.send("start")
    host.hear("Round 1 of 2 is open")


def test_a_solo_game_with_a_guess_is_given_up_only_after_a_yes(terminal, piped):
    ana = terminal("play", "--mode", "hilo", "--high", 10**9)
    code = ana.see(r"hotcold  (\w{6})")[1]
    ana.guess(1)
    ana.type("/quit" + ENTER)
    ana.see(r"\(y/n\)")
    ana.type(CTRL_C)
    assert ana.finish() == 0
    ana = terminal("play", code)
    ana.see("Your guess")
    ana.type("/quit" + ENTER)
    ana.see(r"\(y/n\)")
    ana.type("y")
    assert ana.finish() == 0
    ana.see("The number was")


def test_a_question_comes_only_where_something_would_be_lost():
    solo, race = table("ana"), table("ana", "bo", "cy")
    daily = Table(openings.daily(person("ana"), "token", START // DAY_MS, 64))
    assert [asks(solo, "ana", line) for line in ("/quit", "/leave", "/resign")] == [False] * 3
    assert [asks(daily, "ana", line) for line in ("/quit", "/leave", "/resign")] == [0, 1, 1]
    assert [asks(race, "bo", line) for line in ("/quit", "/leave")] == [False, True]
    race.guess("bo", 37)
    assert not asks(race, "bo", "/leave")


@pytest.mark.parametrize(
    ("players", "clock", "offered"), [(2, 30, True), (2, 0, False), (3, 30, False)]
)
def test_an_absent_rival_is_named_and_the_claim_offered_only_where_it_works(
    players, clock, offered
):
    game = table(*["ana", "bo", "cy"][:players], round_seconds=clock)
    assert "Bo" not in note(game, "ana")
    game.send(NOBODY, NoteAway("bo"))
    assert "Bo" in note(game, "ana")
    assert ("/claim" in note(game, "ana")) == session_of(game, "ana").may_claim == offered
    assert (game.refusal("ana", c.ClaimWin) is None) == offered


@pytest.mark.parametrize(("round_trip", "announced"), [(40, False), (250, True)])
def test_a_photo_finish_is_announced_only_if_it_can_be_noticed(round_trip, announced):
    game = table("ana", "bo", format="sprint", round_trips={"bo": round_trip})
    game.wait(1_000)
    game.guess("ana", 37)
    assert game.state.round.photo_finish
    assert ("Photo finish" in note(game, "bo")) == announced


def test_a_ghost_is_offered_only_once_a_round_was_played_out():
    def offered():
        session = session_of(game, "ana")
        return bool(read_action(session, "/ghost")[0].offered(session))

    game = table("ana", "bo", format="sprint", first_to=3)
    game.guess("ana", 50)
    game.guess("bo", 37)
    assert not offered()
    game.guess("ana", 37)
    game.guess("bo", 37)
    assert offered()


def test_connections_are_graded_for_people_in_a_race_only():
    def graded(game, me="ana"):
        return connections.of_race(game.state, me, frozenset())

    assert "poor (900 ms)" in graded(table("ana", "bo", round_trips={"bo": 900}))
    assert "28 good, 1 fair" in graded(table(*CLASS, round_trips={CLASS[9]: 200}), CLASS[0])
    assert graded(table("ana")) == graded(table("ana", "bo", revision=2)) == ""


def test_a_crowd_that_shares_a_place_is_counted_with_the_reader_first():
    game = table(*CLASS, format="sprint", first_to=2, rounds=6)
    for pupil in CLASS[:6]:
        game.guess(pupil, 37)
    point = commentary.match_point(game.state, commentary.wins(game.state), CLASS[3])
    assert point.endswith("you and 5 others")
    assert outcomes.winners(game.state, game.state.ended, CLASS[3]).startswith("You and 5 others")


@pytest.mark.parametrize(
    ("settings", "qualified"),
    [
        ({}, True),
        ({"mode": "warmcold"}, True),
        ({"assist": True}, False),
        ({"mode": "hilo"}, False),
    ],
)
def test_still_possible_says_when_it_leaves_the_temperature_out(settings, qualified):
    game = table("ana", **settings)
    game.guess("ana", 50)
    hunt = game.state.round.hunts["ana"]
    said = words.possible_for(game.state.settings, hunt)
    assert (said != words.still_possible(hunt.possible)) == qualified
