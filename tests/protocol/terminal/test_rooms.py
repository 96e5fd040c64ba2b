"""Rooms, hosting, Rush and the audience, through pipes and a pseudo-terminal."""

import json
import re
import shlex
import signal

from tests.support.processes import ServerProcess, wait_for
from tests.support.terminal import CTRL_C, ENTER, Piped, Terminal

NOW = ("--countdown-seconds", 0)
HUGE = {"mode": "hilo", "high": 10**6}
CODE = r"Match (\w{6})"


def values(rival, code, round):
    rival.events.clear()
    rival.send("watch", match=code)
    clues = (event for event in rival.events if event["type"] == "clue")
    return [clue.get("value") for clue in clues if clue["round"] == round]


def test_a_host_has_every_act_of_the_desk(piped, rival):
    host = piped("play", "--seats", 3, "--rounds", 3, "--name", "Oz", *NOW)
    code, ben = host.hear(CODE)[1], rival()
    ben.send("join", match=code)
    host.hear("Ben joined")
    for line, said in (
        ("seats +27", "has 30 seats now, and latecomers may not"),
        ("seats 500", "from 2 to 100 seats"),
        ("latecomers ON", "latecomers may sit"),
        ("reactions off", "Reactions are off"),
        ("readmit ben", "was not removed"),
        ("remove ben", "Ben was removed"),
        ("readmit ben", "Ben joined"),
        ("qr", rf"Scan to open \S+/m/{code}:\n█+\n██ ▄▄▄▄▄ █"),
        ("stand", "stays the host"),
        ("sit", r"Oz \(you\) joined"),
        ("start", "Round 1 of 3 is open"),
    ):
        host.send(line)
        host.hear(said)
    assert "connected" not in host.text
    ben.send("unwatch", match=code)
    host.hear("Ben is not connected")
    ben.send("watch", match=code)
    host.hear("Ben is connected")
    ben.find_the_number(code)
    host.send("finish")
    host.hear(r"(?s)Oz \(you\) cannot win.*\(forfeited\).*Ben wins the match")
    host.send("again", "desk", "free Ben")
    host.hear("Ben · 1 win · seat held")
    host.hear("No seat is held for Ben any more")


def test_a_person_is_asked_before_an_act_that_cannot_be_undone(terminal, rival):
    host = terminal("play", "--seats", 2, "--name", "Oz", *NOW)
    code, ben = host.see(r"hotcold  (\w{6})")[1], rival()
    ben.send("join", match=code)
    host.see("Your guess")
    ben.send("unwatch", match=code)
    host.see(r"Ben \(away\)")
    host.type("/leave" + ENTER)
    host.see("hands the room to another player")
    host.type("n")
    host.see("Nothing was changed")
    host.type("/finish" + ENTER * 2)
    host.see("you cannot win")
    ben.send("watch", match=code)
    assert not {"match_ended", "player_left"} & {event["type"] for event in ben.events}
    host.type("y")
    host.see("Nobody wins the match")


def test_an_old_link_shows_its_result_and_leads_to_the_room(server, piped, rival):
    ben = rival()
    made = ben.send("create", seats=3, format="sprint", invite_only=True, countdown_seconds=0)
    old, link = made["match"], f"{server}/m/{made['match']}#invite={made['invitation']}"
    ana = piped("play", link, "--name", "Ana")
    ana.hear("Ana .* joined")
    ben.send("start", match=old)
    ben.find_the_number(old)
    assert ana.finish() == 0
    new = ben.send("rematch", match=old)["match"]

    piped("watch", old).hear(f"(?s)as it was played.*Ben wins the match.*watch {server}/m/{new}")
    outsider = piped("play", old, "--name", "Di")
    assert outsider.finish() == 1
    outsider.hear(f"(?s)Ben wins the match.*no invitation.*watch {server}/m/{new}")
    piped("play", link, "--name", "Cy").hear(
        rf"(?s)Ben wins the match.*Match {new}.*Cy \(you\) joined"
    )
    ana = piped("play", link, "--name", "Ana")
    ana.hear("(?s)Ben wins the match.*A rematch is waiting, with Ben and Cy: type again")
    ana.send("again")
    ana.hear(f"(?s)Match {new}.*Round 1 of 1 is open")


def test_open_matches_are_listed_with_the_way_back_and_can_be_left(piped):
    host = piped("play", "--no-seat", "--seats", 30, "--name", "Ms Oz")
    code = host.hear(CODE)[1]
    host.kill()
    listed = piped("matches", "--name", "Ms Oz")
    back = listed.hear(r"0 players · not started · you host · just now\n +hotcold (.*)")[1]
    piped(*shlex.split(back)).hear(f"(?s)Match {code}.*You can type: start")
    assert (
        json.loads(piped("matches", "--name", "Ms Oz", "--json").hear(".*\n")[0])["match"] == code
    )
    piped("matches", "--name", "Ms Oz", "--leave", code).hear("no unfinished match")


def test_digits_typed_for_a_snatched_number_never_reach_the_next(terminal, rival):
    ben = rival()
    code = ben.create(seats=3, format="sprint", first_to=2, manual_start=True, **HUGE)
    ana = terminal("play", code, "--name", "Ana")
    cy = terminal("play", code, "--name", "Cy", "--plain")
    ana.see("3 of 3 seats")
    ben.send("start", match=code)
    cy.see("Type a number")
    ana.see("Your guess")
    for player, shown in ((ana, "Your guess › 4\n"), (cy, "\n4\n")):
        player.type("4")
        player.see(shown)
    ben.find_the_number(code, high=10**6)
    ana.see("(?s)Match point for Ben.*Ben took it in")
    ana.type("2" + ENTER)
    ana.see("what you typed was not sent")
    cy.see("Match point for Ben")
    cy.type("2" + ENTER)
    cy.see("42 came too late for round 1")
    cy.type("9")
    cy.see("\n9\n|\n9$")
    ben.send("start", match=code, round=2)
    ana.see("Your guess")
    cy.see("(?s)Round 2 is open.*Type a number")
    for player in (ana, cy):
        assert player.guess(7) == "low"
    ben.send("end_round", match=code, round=2)
    assert values(ben, code, 2) == [7, 7]


def test_a_guess_that_the_server_does_not_answer_is_never_lost_from_sight(tmp_path, running):
    node = running(ServerProcess(tmp_path, "--memory"))
    ana = running(Terminal("play", "--server", node.url, "--mode", "hilo", "--high", 10**9))
    ana.see("Your guess")
    node.process.send_signal(signal.SIGSTOP)
    try:
        ana.type("42" + ENTER)
        ana.see("(?s)○ no answer.*Waiting for the server to take 42")
        ana.type(CTRL_C)
        assert ana.finish() == 0
    finally:
        node.process.send_signal(signal.SIGCONT)
    ana.see("never answered your guess 42")


def test_a_view_link_shows_its_makers_clues_until_it_is_withdrawn(piped, rival):
    ben = rival()
    code = ben.create(seats=2, **HUGE)
    ana = piped("play", code, "--name", "Ana")
    ana.send("view")
    link = ana.hear(r"hotcold watch '(\S+#view=\w+)'")[1]
    fan = piped("watch", link)
    fan.hear("View link shared by Ana")
    ben.send("guess", match=code, round=1, value=2)
    ana.guess(1)
    fan.hear("Ana: 1 is too low. 999,999 numbers left. Verdict: ")
    ana.send("unview")
    fan.hear("Ana's view link has ended")
    ana.guess(3)
    fan.hear("Ana: Guess 2 missed")
    assert not re.search("[23] is too", fan.text)
    piped("watch", link).hear("(?s)wrong or has ended.*Ana: Guess 1 missed")


def test_reactions_are_sent_by_key_counted_and_muted(terminal, piped, rival):
    ben = rival()
    code = ben.create(seats=3)
    fan, ana = terminal("watch", code), piped("play", code, "--name", "Ana")
    ana.hear("Waiting for the start")
    fan.see("(?s)1 watching.*x react")
    fan.type("x")
    fan.see("5 fire")
    fan.type("5")
    ana.hear("The crowd: fire")
    ana.send("mute", "clap", "react boo")
    fan.see("Ana: clap")
    ana.hear("The reactions are clap, wow")
    ben.send("leave", match=code)
    ana.hear("Ben left")
    assert "Ana: clap" not in ana.text


def test_tv_waits_then_follows_a_match_then_replays_it_until_another_is_on(
    tmp_path, running, rival
):
    node = running(ServerProcess(tmp_path, "--memory"))
    tv = running(Terminal("watch", "--server", node.url))
    tv.see("No public match is on, and there is none to replay")
    ben, cy = rival("Ben", node.url), rival("Cy", node.url)

    def public_match():
        code = ben.create(seats=2, format="sprint", public=True, **HUGE)
        cy.send("join", match=code)
        ben.send("guess", match=code, round=1, value=0)
        return code

    first = public_match()
    tv.see(f"TV · {first}")
    ben.find_the_number(first, high=10**6)
    tv.see("as it was played")
    tv.type("n")
    tv.see("so this is a replay")
    lines = running(Piped("watch", "--server", node.url))
    lines.hear("so this is a replay")
    second = public_match()
    tv.see(f"TV · {second}")
    lines.hear(f"Match {second}")
    wait_for(lambda: "replay" not in tv.text)
