"""The full screen, through a pseudo-terminal."""

import os
import re
from functools import partial
from itertools import count

import pytest

from tests.support.processes import RedisProcess, ServerProcess, wait_for
from tests.support.terminal import CTRL_C, CTRL_D, DOWN, ENTER, ESCAPE, UP, Piped, Terminal

HUGE = ("--mode", "both", "--high", "1000000000000")
NOW = ("--countdown-seconds", 0)
CODE = r"hotcold  (\w{6})"


def colours(terminal):
    return {cell.fg for row in terminal.screen.buffer.values() for cell in row.values()}


def test_a_solo_game_from_the_first_guess_to_the_next_game(terminal):
    ana = terminal("play")
    code = ana.see(CODE)[1]
    ana.see("(?s)●{10} 10 left.*Your guess")
    assert len(colours(ana)) > 5
    ana.type("abc" + ENTER)
    ana.see("Type one whole number")
    ana.type("?")
    ana.see("The score falls from 1090")
    ana.type(ESCAPE)
    ana.see("●{10} 10 left")
    guesses = ana.find_the_number()
    ana.see(f"You found it in {len(guesses)} guess")
    ana.see("✓ Fair play verified")
    ana.see("streak 1")
    for key, page in (("v", "Verdict"), ("c", "🎯"), ("g", r"hotcold play \S+/m/")):
        ana.type(key)
        ana.see(page)
    ana.type("r")
    ana.see(rf"hotcold  (?!{code})")
    ana.see("●{10} 10 left")
    ana.type(CTRL_C)
    assert ana.finish() == 0
    ana.see("You left the game")


def test_without_colour_the_words_remain(terminal):
    ana = terminal("play", *HUGE, env={"NO_COLOR": "1"})
    ana.see("Your guess")
    assert ana.guess(1) == "low"
    ana.see("█+░* (BOILING|HOT|WARM|COOL|COLD|FREEZING)")
    assert colours(ana) == {"default"}
    ana.type(CTRL_D)
    assert ana.finish() == 0


def test_a_rivals_moves_leave_half_typed_input_alone(terminal, rival):
    ben = rival("\x1b[2J[red]<b>小明")
    code = ben.create(seats=2, mode="hilo", high=10**12)
    ana = terminal("play", code)
    ana.see("Your guess")
    ana.type("\x1b[200~4\n\x1b[201~")  # Pasted, with its line's end.
    ana.see("Your guess › 4\n")
    for value in (1, 2):
        ben.send("guess", match=code, round=1, value=value)
    ana.see(re.escape("[2J[red]<b>小明") + " +2 guesses")
    ana.see(r"\d:\d\d +● online")
    ana.type("2" + ENTER)
    ana.see("42 is too low")
    ana.type(CTRL_C)
    assert ana.finish() == 0
    ana.see("Your seat is kept")


def test_two_race_while_a_third_watches_and_follows_the_rematch(terminal):
    ana = terminal("play", "--seats", 2, "--name", "Ana", *NOW)
    link = ana.see(r"hotcold play (\S+)")[1]
    watcher, ben = terminal("watch", link), terminal("play", link, "--name", "Ben")
    ana.see("Your guess")
    secret = ana.find_the_number()[-1]
    ana.see("You found it! Waiting")
    for viewer in (ben, watcher):
        viewer.see(r"Ana +found in \d")
        assert not re.search("[▲▼]", viewer.text)
    wrong = 1 if secret > 1 else 2
    ben.guess(wrong)
    ana.see(rf"Ben +{wrong} is too \w+, \w+ +(best|good|loose)")
    ben.type("/resign" + ENTER)
    watcher.see("Round 1, as it was played")
    watcher.type(" ")
    for viewer in (ana, ben, watcher):
        viewer.see(f"{secret}✓")
        viewer.see("Fair play verified")
    ana.see("(?s)You win the match!.*Ana won by finding")
    ben.type("r")
    ben.see(r"(?s)Matches won: Ana 1 · Ben 0.*Ana \(held\)")
    for viewer in (ana, watcher):
        viewer.see("A rematch is waiting, with Ben")
    ana.type("r")
    watcher.see("2 playing")
    watcher.type("q")
    assert watcher.finish() == 0


def test_the_host_leads_by_keys(terminal, rival):
    host = terminal("play", "--no-seat", "--seats", 30, "--manual-start", "--rounds", 2, *NOW)
    code = host.see(CODE)[1]
    ben, cy = rival(), rival("Cy")
    for pupil in (ben, cy):
        pupil.send("join", match=code)
    for keys, shown in (
        ("/rename ben Benjamin" + ENTER, "1 Benjamin"),
        ("/remove Cy" + ENTER, "1 of 30 seats"),
        ("b", r"\(bot\)"),
        ("l", "· locked"),
        ("s", "round 1/2"),
    ):
        host.type(keys)
        host.see(shown)
    secret = ben.find_the_number(code)
    host.see("found in")
    host.type("e")
    host.see(f"The number was {secret}")
    host.see("Press s to start the next round")
    host.type("h")
    host.see("Histogram")
    host.type(CTRL_C)
    assert host.finish() == 0
    host.see("You are still the host")


def clocks_ahead(folder, uptime):
    """Gives an environment whose programs have a wall clock, and perhaps an uptime, that is ahead
    by the size of a file in seconds; and a function that sets that size in one step."""
    ahead = folder / "seconds-ahead"
    ahead.touch()
    (folder / "sitecustomize.py").write_text(
        "import os, time\n"
        f"ahead = lambda: os.path.getsize({str(ahead)!r})\n"
        "wall, up = time.time, time.clock_gettime_ns\n"
        "time.time = lambda: wall() + ahead()\n"
        "time.time_ns = lambda: int(time.time() * 1e9)\n"
        + "time.clock_gettime_ns = lambda clock: up(clock) + ahead() * 10**9\n"
        * uptime
    )
    return {**os.environ, "PYTHONPATH": str(folder)}, partial(os.truncate, ahead)


def test_a_race_goes_on_when_the_machines_clock_is_set_back(tmp_path, terminal, rival):
    env, set_ahead = clocks_ahead(tmp_path, uptime=False)
    set_ahead(3600)
    ana = terminal("play", "--seats", 2, "--countdown-seconds", 1, *HUGE, env=env)
    code = ana.see(CODE)[1]
    ana.type("?")
    ana.see("Esc back")
    set_ahead(0)
    rival().send("join", match=code)
    ana.see(r"(?s) [12]:\d\d +● online.*Your guess")
    assert ana.guess(1) == "low"


def test_a_call_is_answered_by_a_connected_hosts_terminal_and_not_once_it_has_gone(
    tmp_path, running, rival
):
    env, set_ahead = clocks_ahead(tmp_path, uptime=True)
    minutes = count(1)

    def a_minute_passes():
        # A node takes the time from its store, and so notices the change a moment later.
        before = asker.send("ping")["now"]
        set_ahead(61 * next(minutes))
        wait_for(lambda: asker.send("ping")["now"] > before + 60_000)

    node = running(ServerProcess(tmp_path, "--memory", env=env))
    asker = rival("Cy", node.url)
    host = running(Terminal("play", "--seats", 3, "--server", node.url, env=env))
    link = host.see(r"hotcold play (\S+)")[1]
    ben = running(Terminal("play", link, "--name", "Ben", env=env))
    watcher = running(Piped("watch", link))
    ben.see("Waiting for the host")
    for answers in (True, False):
        a_minute_passes()
        ben.see("Press t to take over")
        ben.type("t" if answers else "/takeover" + ENTER)
        watcher.hear("Ben called the host")
        if answers:
            watcher.hear("The host is still here")
            host.kill()
            ben.see("Waiting for the host, who is not connected")
    a_minute_passes()
    ben.type("/start" + ENTER)
    watcher.hear("Ben leads the match now")
    watcher.hear("Round 1 starts")


def test_reverse_takes_the_arrows_and_enter_and_a_double_press_once(terminal):
    ana = terminal("play", "--mode", "reverse")
    for asked, key in ((50, UP + UP), (75, "lower" + ENTER * 2), (62, DOWN), (56, ENTER)):
        ana.see(rf"Is your number {asked}\?")
        ana.type(key)
    ana.see("The computer found it in 4 guesses")


def test_a_quick_match_takes_a_bot_on_one_key(tmp_path, running):
    node = running(ServerProcess(tmp_path, "--memory"))
    ana = running(Terminal("play", "--quick", "--server", node.url))
    ana.see("Looking for a rival")
    ana.type("b")
    ana.see(r"\(bot\)")


def test_a_guess_made_while_the_server_is_away_arrives(tmp_path, running):
    store = running(RedisProcess(tmp_path / "redis"))
    node = running(ServerProcess(tmp_path, "--redis", store.url))
    ana = running(Terminal("play", "--server", node.url, *HUGE))
    ana.see("● online")
    node.kill()
    ana.see("○ reconnecting")
    ana.type("7" + ENTER)
    node.start()
    ana.see("7 is too low")
    ana.see("● online")


@pytest.mark.parametrize(("columns", "rows"), [(40, 12), (200, 60)])
def test_other_sizes_are_playable(terminal, columns, rows):
    ana = terminal("play", "--bots", 1, *HUGE, *NOW, columns=columns, rows=rows)
    ana.see("Your guess")
    assert ana.guess(3) == "low"


def test_a_long_note_is_shown_whole(terminal):
    ana = terminal("play", *HUGE)
    ana.see("Your guess")
    ana.guess(1)
    ana.guess(2)
    ana.type("2" + ENTER)
    ana.see(r"(?s)Already tried.*away\),\s+warmer\s+than\s+before\.\s+Your guess")


def test_after_the_daily_number_again_is_an_ordinary_game(terminal, piped):
    ana = terminal("play", "--daily")
    ana.see("Your guess")
    ana.type("/resign" + ENTER)
    ana.see("ends your streak")
    ana.type("y")
    ana.see("r ordinary game")
    piped("play", "--daily").hear("again starts an ordinary game")
