"""The plain interface, through pipes."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from urllib.request import urlopen

import pytest

from tests.support.processes import HOTCOLD, RedisProcess, ServerProcess, free_port, require
from tests.support.terminal import CTRL_C, CTRL_D, Piped

HUGE = ("--mode", "hilo", "--high", "1,000,000,000,000")
"""A game in which no guess of a test is right by chance."""
NOW = ("--countdown-seconds", 0)
CODE = r"Match (\w{6})"


def log_of(server, code):
    with urlopen(f"{server}/api/matches/{code}/events") as response:
        return [json.loads(line) for line in response]


def test_a_pipe_is_played_to_its_end_and_the_solo_game_is_left(server):
    typed = "\ufeff 1,000 \r\n４２\nabc\n\n4.5\n+042\n−5".encode()
    done = subprocess.run(
        [HOTCOLD, "play", "--server", server, *HUGE], input=typed, capture_output=True
    )
    said = done.stdout.decode()
    assert (done.returncode, done.stderr) == (0, b"")
    assert "1,000 is too low, go higher." in said
    assert "Still possible: 1,001–1,000,000,000,000" in said
    assert said.count("Type one whole number") == 2
    assert "Whole numbers only" in said
    assert "Already tried, so it is free: 42 is too low" in said
    log = log_of(server, re.search(CODE, said)[1])
    assert [event["value"] for event in log if event["type"] == "clue"] == [1000, 42, -5]
    assert log[-1]["reason"] == "abandoned"


def test_a_win_brings_the_score_the_proof_the_bests_and_another_game(piped):
    ana = piped("play")
    first = ana.hear(CODE)[1]
    ana.send(101)
    ana.hear("outside the range 1 to 100. It cost nothing")
    guesses = ana.find_the_number()
    score = ana.hear(rf"You found it in {len(guesses)} guess\w*! Score: (\d+)")[1]
    ana.hear("Fair play verified")
    ana.hear(f"best score {score} · fewest guesses {len(guesses)} · streak 1")
    ana.send("review", "share", "r")
    ana.hear("(?i)accuracy")
    ana.hear(f"🎯 {len(guesses)}/10")
    assert ana.hear(CODE)[1] != first
    ana.find_the_number()
    ana.hear(r"streak 2 \(best 2\)")
    assert ana.finish() == 0


def test_guesses_to_spare_end_the_program(piped):
    ana = piped("play", *HUGE, "--challenge")
    ana.send(*range(1, 60))
    assert ana.process.wait(30) == 0
    ana.hear("Not this time. Your closest guess was 40.")


def test_piped_guesses_wait_for_the_round_and_quitting_keeps_the_seat(server, piped, rival):
    ana = piped("play", *HUGE, "--seats", 2, "--name", "Ana B", "--countdown-seconds", 0.2)
    ana.send(7, 8)
    ana.process.stdin.close()
    code = ana.hear(CODE)[1]
    ana.hear("hotcold serve --host 0.0.0.0")
    rival().send("join", match=code)
    assert ana.finish() == 0
    ana.hear("8 is too low")
    back = shlex.split(ana.hear(r"Your seat is kept. To come back:\n +hotcold (.*)")[1])
    assert back == ["play", f"{server}/m/{code}", "--name", "Ana B"]
    again = piped(*back)
    again.send(9)
    again.hear("Tried: 7; 8; 9")


def test_a_race_is_watched_without_spoilers_and_has_a_rematch(piped, rival):
    ben = rival()
    code = ben.create(seats=2)
    watcher, ana = piped("watch", code.lower()), piped("play", code, "--name", "Ana")
    watcher.hear("Ben joined")
    ana.hear("Round 1 of 1 is open")
    secret = ben.find_the_number(code)
    for viewer in (watcher, ana):
        viewer.hear("Ben: Found it!")
        assert "is too" not in viewer.text and "is correct" not in viewer.text
    ana.send("give up")
    for viewer in (watcher, ana):
        viewer.hear(rf"The number was {secret}\.")
        viewer.hear(rf"1\. Ben: found in .*{secret}\)")
        viewer.hear("Fair play verified")
        viewer.hear("Ben wins the match")
    assert watcher.process.wait(30) == 0
    following = ben.send("rematch", match=code)["match"]
    ana.hear(f"A rematch is on offer: {following}")
    ana.send("again", "resign")
    ana.hear("gave up the round")
    ben.send("resign", match=following, round=1)
    ana.hear("Matches won: Ben 1 · Ana 0")


def test_a_host_without_a_seat_runs_a_class(server, piped, rival):
    host = piped(
        *("play", "--no-seat", "--seats", 30, "--rounds", 2, "--manual-start", "--invite-only"),
        *("--round-seconds", 0, *NOW),
    )
    code, invitation = host.hear(rf"hotcold play '{server}/m/(\w+)#invite=(\w+)'").groups()
    ben, rude = rival(), rival("Rude Name")
    for pupil in (ben, rude):
        pupil.send("join", match=code, invitation=invitation)
    cy = piped("play", f"{server}/m/{code}#invite={invitation}", "--name", "Cy")
    host.hear("Cy joined")
    cy.send("name Cyril", "takeover")
    host.hear("Cy is now Cyril")
    host.send("rename rude name Kind Name", "remove Nobody", "remove 2", "bot easy", "lock")
    host.hear("Rude Name is now Kind Name")
    host.hear("Give a player's whole name")
    host.hear("Kind Name was removed")
    host.hear(r"Easy \w+ \(bot\) joined")
    host.hear("locked the room")
    host.send("unlock", "start")
    host.hear("Round 1 of 2 is open")
    cy.hear("Give the host another")
    ben.find_the_number(code)
    host.hear("Ben: Found it!")
    host.send("end", "histogram", "standings", "start", "end")
    host.hear("The host ended the round")
    host.hear("Histogram:")
    host.hear("Standings:\n  1. ")
    host.hear("Round 2 of 2 is open")
    host.hear("wins the match")
    assert host.finish() == 0


def test_reverse_takes_words_and_notices_a_slip(piped):
    ana = piped("play", "--mode", "reverse", "--high", 3)
    ana.send("h", "Too_Low", "correct", "again", "lower", "too high")
    assert ana.finish() == 0
    ana.hear("is it 2")
    ana.hear("Answer too low, too high or correct.\n2 is too low")
    ana.hear("The computer found it in 2 guesses")
    ana.hear("No number fits")
    assert "Fair play" not in ana.text


def test_a_ghost_link_is_raced_for_the_same_number(piped):
    ana = piped("play", "--name", "Ana")
    secret = ana.find_the_number()[-1]
    ana.send("ghost")
    link = ana.hear(r"hotcold play (\S+)")[1]
    ben = piped("play", link, "--name", "Ben")
    ben.send(secret)
    ben.hear("It counts for no leaderboard")
    ben.hear(r"Ana \(ghost\) joined")
    ben.hear(f"{secret} is correct")
    ben.hear("Fair play verified")


def test_the_daily_number_survives_a_quit_and_gives_a_streak(piped):
    ana = piped("play", "--daily")
    code = ana.hear(CODE)[1]
    ana.hear("A second identity can look")
    assert ana.finish() == 0
    ana = piped("play", "--daily")
    assert ana.hear(CODE)[1] == code
    ana.find_the_number()
    ana.hear("Daily streak: 1 day")


def test_bots_take_their_seats_and_guess(piped):
    ana = piped("play", "--bots", 2, "--level", "perfect", *NOW)
    for _ in range(2):
        ana.hear(r"Perfect .* \(bot\) joined")
    ana.hear(r"\(bot\): (Guess 1 missed|Found it)")


def test_two_strangers_are_paired_and_one_alone_is_offered_a_bot(tmp_path, running):
    node = running(ServerProcess(tmp_path, "--memory"))
    ana, ben = (running(Piped("play", "--quick", "--server", node.url, "--name", n)) for n in "AB")
    assert ana.hear(CODE)[1] == ben.hear(CODE)[1]
    cy = running(Piped("play", "--quick", "--server", node.url, "--level", "easy"))
    cy.hear("Type bot to race a bot")
    cy.send("bot")
    cy.hear(r"Easy \w+ \(bot\) joined")


def test_a_game_goes_on_through_a_restart_and_a_rollback(tmp_path, running):
    store = running(RedisProcess(tmp_path / "redis"))
    node = running(ServerProcess(tmp_path, "--redis", store.url))
    ana = running(Piped("play", "--server", node.url, *HUGE))
    assert ana.guess(1) == "low"
    backup = {key: store.client.dump(key) for key in store.client.scan_iter()}
    node.kill()
    ana.hear("Connection lost")
    ana.send(2)
    node.start()
    ana.hear("Connected again")
    ana.hear("Tried: 1; 2.")
    node.kill()
    for key, value in backup.items():
        if value:
            store.client.restore(key, 0, value, replace=True)
    node.start()
    ana.hear("The server lost its latest moves")
    ana.hear("Tried: 1.")
    ana.send(3)
    ana.hear("Tried: 1; 3.")


def test_a_match_that_the_server_has_lost_is_not_said_to_be_kept(tmp_path, running):
    node = running(ServerProcess(tmp_path, "--memory"))
    ana = running(Piped("play", "--seats", 2, "--server", node.url))
    ana.hear("You can type")
    node.kill()
    node.start()
    assert ana.process.wait(30) == 1
    ana.hear("hotcold: The server no longer has this match")
    assert "kept" not in ana.text


@pytest.mark.parametrize("key", [CTRL_C, CTRL_D])
def test_at_a_terminal_it_leaves_cleanly(terminal, key):
    ana = terminal("play", "--plain")
    ana.see("Type a number")
    ana.type(key)
    assert ana.finish() == 0
    assert "You left the game. The number was" in ana.text
    assert b"\x1b" not in ana.raw


def test_an_interrupted_watcher_leaves_cleanly(piped, rival):
    watcher = piped("watch", rival().create(seats=2))
    watcher.hear("Ben joined")
    watcher.process.send_signal(signal.SIGINT)
    assert watcher.finish() == 0


def test_a_plain_game_starts_without_the_screen_libraries(piped):
    ana = piped("play", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert ana.finish() == 0
    ana.hear("hotcold_protocol.terminal.plain.live")
    assert not re.search(r"\| +(prompt_toolkit|redis)\b", ana.text)


def on_its_own_server(*flags, typed, **options):
    program = f"""
from hotcold_protocol.client import address
address.DEFAULT_PORT = {free_port()}
address.DEFAULT_SERVER = f"http://127.0.0.1:{{address.DEFAULT_PORT}}"
from hotcold_server.cli.main import main
main()"""
    command = [sys.executable, "-c", program, "play", *map(str, flags)]
    done = subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stderr + done.stdout


def test_with_no_server_it_runs_its_own_and_tells_the_host():
    require("redis-server")
    said = on_its_own_server("--seats", 2, *NOW, *HUGE, typed="start\n5\n")
    assert "For the home network, quit this game first" in said
    assert re.search(r"hotcold play \w{6}\n", said)
    assert "5 is too low" in said
    assert "the match is saved" in said


def test_its_own_server_without_redis_promises_no_seat():
    said = on_its_own_server("--seats", 2, typed="quit\n", env={**os.environ, "PATH": ""})
    assert "the match is gone" in said
    assert "To come back" not in said


def unwritable(tmp_path, *kinds):
    """Folders under a plain file, which not even root can make."""
    (tmp_path / "file").touch()
    return {f"XDG_{kind}_HOME": str(tmp_path / "file" / kind) for kind in kinds}


@pytest.mark.parametrize("kinds", [["DATA"], ["CONFIG"], ["DATA", "CONFIG"]])
def test_with_folders_that_cannot_be_written_it_warns_and_plays_and_promises_nothing(
    tmp_path, kinds
):
    require("redis-server")
    env = {**os.environ, **unwritable(tmp_path, *kinds)}
    said = on_its_own_server("--seats", 2, *NOW, *HUGE, typed="start\n5\n", env=env)
    assert "5 is too low" in said
    assert ("hotcold: Cannot keep your identity in" in said) == ("CONFIG" in kinds)
    assert ("hotcold: Cannot keep games in" in said) == ("DATA" in kinds)
    assert ("already there are out of reach" in said) == ("DATA" in kinds)
    assert "To come back" not in said


def test_a_player_who_cannot_come_back_is_not_waited_for(terminal, rival, tmp_path):
    ben = rival()
    code = ben.create(seats=2)
    ana = terminal("play", code, env=unwritable(tmp_path, "CONFIG"))
    ana.see("this game is not saved")
    ana.type(CTRL_C)
    assert ana.finish() == 0
    ben.send("watch", match=code)
    assert "player_left" in [event["type"] for event in ben.events]


def test_a_quick_match_on_its_own_server_says_who_can_come():
    assert "Only this machine can join" in on_its_own_server("--quick", typed="quit\n")


@pytest.mark.parametrize(("flags", "warned"), [((), True), (("--name", "Ana"), False)])
def test_a_host_without_a_name_is_told_that_a_friend_here_needs_one(piped, flags, warned):
    ana = piped("play", "--seats", 2, *flags)
    ana.hear("For the home network, stop that server first")
    assert ("--name NAME added, or they play as you" in ana.text) == warned


def test_a_new_name_holds_in_this_match_and_in_the_next_run(piped, rival):
    ben = rival()
    first, second = ben.create(seats=3), ben.create(seats=3)
    ana = piped("play", first, "--name", "Before")
    ana.send("/name After")
    ana.hear("You are After now")
    ana.hear("is now After")
    piped("play", second, "--name", "Before").hear("Ben")
    ben.send("watch", match=second)
    seats = [event for event in ben.events if event["type"] == "player_joined"]
    assert (seats[-1]["match"], seats[-1]["name"]) == (second, "After")


def test_a_latecomer_is_given_the_command_to_watch(server, piped, rival):
    code = rival().create()
    late = piped("play", code, "--name", "Cy")
    assert late.finish() == 1
    late.hear(f"already started.*another --name.*: hotcold watch {server}/m/{code}\n")


def test_a_failure_is_one_line(piped):
    ana = piped("play", "222222")
    assert ana.finish() == 1
    assert re.fullmatch("hotcold: No match has that code.*\n", ana.text)
