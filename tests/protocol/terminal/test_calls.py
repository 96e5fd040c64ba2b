"""Calls reach a player who is doing something else in the terminal."""

import json

from tests.support.processes import ServerProcess, wait_for
from tests.support.terminal import ENTER, Piped, Terminal

GAME = {"countdown_seconds": 0}


def ladder_with_ana(piped, ben):
    code = ben.send("create_tournament", system="ladder", name="Office", game=GAME)["tournament"]
    ben.send("enter", tournament=code)
    board = piped("play", code, "--name", "Ana")
    board.hear(r"(?s)Office, Ladder.*You are in")
    ben.send("watch_tournament", tournament=code)
    shown = [message for message in ben.events if "standings" in message][-1]
    return code, board, next(row["player"] for row in shown["standings"] if row["name"] == "Ana")


def test_a_challenge_and_its_table_reach_a_solo_game_on_the_full_screen(terminal, piped, rival):
    ben = rival()
    code, board, ana = ladder_with_ana(piped, ben)
    ben.send("challenge", tournament=code, player=ana)
    screen = terminal("play", "--name", "Ana")
    screen.see(r"Office: Ben challenges you\. \d+:\d\d left\. Type /go to accept")
    screen.type("/dismiss" + ENTER)
    wait_for(lambda: "challenges you" not in screen.text)
    board.send("challenge Ben")
    board.hear("Waiting for Ben to accept")
    ben.send("cancel_challenge", tournament=code, player=ana)
    board.hear("Ben declined your challenge")
    screen.see("Ben declined your challenge")
    board.kill()

    ben.send("challenge", tournament=code, player=ana)
    piped("matches", "--name", "Ana").hear(rf"(?s)challenges you.*you have entered.*/t/{code}")
    row = piped("matches", "--name", "Ana", "--tournaments", "--json").hear(r"\{.*\}")[0]
    assert json.loads(row)["tournament"] == code
    screen.see("Ben challenges you")
    screen.type("/go" + ENTER)
    screen.see("Waiting for both players")
    assert "Your table is ready" not in screen.text

    ben.send("withdraw", tournament=code)
    screen.see("For the tournament's board, press r")
    screen.type("r")
    screen.see("Won-drawn-lost")

    ben.send("end_tournament", tournament=code)
    piped("stats", "--name", "Ana").hear(rf"Office · place 1 of 1\n.*/t/{code}")


def test_calls_reach_somebody_who_waits_for_a_stranger(tmp_path, running, rival):
    node = running(ServerProcess(tmp_path, "--memory"))
    ben = rival("Ben", node.url)

    def piped(*words):
        return running(Piped(*words, "--server", node.url))

    code, board, ana = ladder_with_ana(piped, ben)
    board.kill()
    lines = piped("play", "--quick", "--name", "Ana")
    lines.hear("Looking for a rival")
    ben.send("challenge", tournament=code, player=ana)
    lines.hear("Ben challenges you.*Type go to accept")
    lines.send("dismiss")
    lines.hear("Looking for a rival")
    first = ben.send("create_tournament", system="own_pace")["tournament"]
    piped("play", first, "--name", "Ana").hear("Type a number")
    second = ben.send("race_again", tournament=first)["tournament"]
    lines.hear("race 2 is open")
    lines.send("go")
    lines.hear(rf"(?s)Play any time {second}.*Type a number")
    lines.kill()

    screen = running(Terminal("play", "--quick", "--name", "Ana", "--server", node.url))
    screen.see("Looking for a rival")
    assert "challenges you" not in screen.text
    ben.send("challenge", tournament=code, player=ana)
    screen.see(r"(?s)Office: Ben challenges you\. \d+:\d\d left.*g go  d dismiss")
    screen.type("g")
    screen.see("Waiting for both players")


def test_the_link_of_a_lobby_leads_to_the_race_that_replaced_it(piped, rival):
    ben = rival()
    lobby = ben.create(seats=2)
    race = ben.send("create_tournament", system="own_pace", name="Ours")["tournament"]
    ben.send("end_match", match=lobby, moved_to=race)
    piped("play", lobby, "--name", "Ana").hear("(?s)Ours.*Type a number")
    piped("watch", lobby).hear("Ours")


def test_go_leads_from_a_table_a_board_and_a_match_to_the_next_race(piped, rival):
    ben = rival()

    def again(race):
        return ben.send("race_again", tournament=race)["tournament"]

    def go(ana, number, race):
        ana.hear(rf"race {number} is open, with new numbers. 7 days left")
        ana.send("go")
        ana.hear(rf"(?s)Play any time {race}.*Type a number")

    game = {"mode": "hilo", "high": 10**12}
    first = ben.send("create_tournament", system="own_pace", game=game)["tournament"]
    ana = piped("play", first, "--name", "Ana")
    ana.hear("Type a number")
    go(ana, 2, second := again(first))

    ana.send("1")
    ana.hear("1 is too low")
    ben.send("end_tournament", tournament=second)
    said = ana.hear(r"(?s).*The numbers that you found count")[0]
    assert "Score: 0" not in said and "NOT be confirmed" not in said
    ana.hear("closed with no winner")
    third = again(second)
    ana.hear("race 3 is open")
    ana.send("matches")
    ana.hear(f"/t/{third} --name Ana")
    ana.send("go")
    ana.hear(rf"(?s)Play any time {third}.*Type a number")
    ana.kill()

    solo = piped("play", "--name", "Ana")
    go(solo, 4, again(third))
