import multiprocessing
from pathlib import Path

import pytest

from hotcold_clients.bots import arena, process, strategy
from hotcold_clients.bots.arena import MOST_TIMEOUTS, Row, choose_secrets, compete
from hotcold_clients.bots.process import StrategyProcess
from hotcold_clients.bots.strategy import textbook
from hotcold_protocol.rules.game.modes import resolve_settings
from hotcold_protocol.wire.commands import Create
from tests.clients.bots.programs import finished, hotcold

CLASSIC = resolve_settings(Create())


def upwards(turn):
    return turn.possible[0][0]


def downwards(turn):
    return turn.possible[0][1]


def test_a_small_range_is_played_whole_and_a_large_one_sampled_by_the_seed():
    secrets = choose_secrets(CLASSIC, 1000, seed=0)
    assert secrets != sorted(secrets) == list(range(1, 101))
    wide = resolve_settings(Create("hilo", -(10**12), 10**12))
    assert choose_secrets(wide, 5, 1) == choose_secrets(wide, 5, 1) != choose_secrets(wide, 5, 2)


def test_wins_ties_and_misses():
    games = []
    settings = resolve_settings(Create("hilo", 1, 5, challenge=True))
    rows = compete([upwards, downwards], settings, [1, 2, 3, 4], lambda: games.append(1))
    assert rows == [
        Row(2.5, worst=4, wins=2, ties=1, missed=1, forfeits=0, first_forfeit=None, beats=(0, 2)),
        Row(3.25, worst=4, wins=1, ties=1, missed=2, forfeits=0, first_forfeit=None, beats=(1, 0)),
    ]
    assert len(games) == 8


def test_forfeits_count_and_cost_only_their_own_game():
    def quitter(turn):
        return 50 if not turn.clues else 1 // 0

    forfeiting, steady = compete([quitter, textbook("steady")], CLASSIC, [25, 50, 75])
    assert (forfeiting.forfeits, forfeiting.worst, forfeiting.mean) == (2, 11, 23 / 3)
    assert forfeiting.first_forfeit.startswith("on secret 25 it raised ZeroDivisionError")
    assert (forfeiting.wins, steady.wins, steady.ties) == (0, 2, 1)


def test_a_strategy_that_keeps_hanging_forfeits_the_rest_unplayed(monkeypatch):
    calls = []

    def endless(turn):
        calls.append(turn)
        while True:
            pass

    monkeypatch.setattr(strategy, "MOST_SECONDS", 0.1)
    (row,) = compete([endless], CLASSIC, range(1, 101))
    assert (row.forfeits, row.ties) == (100, 0)
    assert len(calls) <= MOST_TIMEOUTS


DEAF_LOOP = """
import signal
def guess(turn):
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    while True: pass
"""


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("def guess(turn:", "it cannot be loaded: it raised SyntaxError"),
        ("import time; time.sleep(600)", "it was still loading after 0.5 s"),
        ("import os; os._exit(3)", "it ended its process as it loaded"),
        ("import os\ndef guess(turn): os._exit(3)", "on secret 25 it ended its process"),
        (DEAF_LOOP, "on secret 25 it gave no guess within"),
    ],
)
def test_a_file_that_breaks_its_process_forfeits_and_the_rest_play_on(
    tmp_path, monkeypatch, source, why
):
    (file := tmp_path / "broken.py").write_text(source)
    monkeypatch.setattr(arena, "MOST_TIMEOUTS", 1)
    if "within" in why:
        monkeypatch.setattr(process, "GRACE_SECONDS", 0.2 - strategy.MOST_SECONDS)
    if "still loading" in why:
        monkeypatch.setattr(process, "LOAD_SECONDS", 0.5)
    broken, steady = compete([StrategyProcess(file, ""), textbook("steady")], CLASSIC, [25, 75])
    assert broken.first_forfeit.startswith(why)
    assert (broken.forfeits, steady.wins, steady.beats) == (2, 2, (2, 0))
    assert not multiprocessing.active_children()


def test_a_file_is_started_again_after_a_crash_and_cannot_touch_the_rules(tmp_path):
    (file := tmp_path / "meddler.py").write_text(
        "import os, hotcold_clients.bots.arena as arena\n"
        "arena.penalty = lambda settings: 0\n"
        "def guess(turn): return os._exit(1) if turn.clues else 50\n"
    )
    (row,) = compete([StrategyProcess(file, "")], CLASSIC, [25, 50])
    assert (row.forfeits, row.mean) == (1, 6)


async def test_the_command_repeats_a_sampled_run_and_reports_a_forfeit(tmp_path):
    (tmp_path / "stuck.py").write_text("def guess(turn): return 7")
    words = "arena", "easy", tmp_path / "stuck.py", "--mode=both", "--high=1000000", "--games=20"
    status, out, errors = await finished(await hotcold(*words))
    assert (status, errors) == (0, "")
    assert out == (await finished(await hotcold(*words)))[1]
    assert out.startswith("both 1 to 1,000,000: 20 secrets, seed 0\n")
    assert out.splitlines()[3].split()[1:] == ["1001.00", "1001", "0", "0", "0", "20"]
    assert "was already tried" in out


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["stedy"], 2, "The levels are easy, steady, perfect"),
        (["steady", "--high", "1000"], 2, "always 1–100"),
        (["steady", "--mode", "reverse"], 2, "reverse"),
        (["empty.py"], 1, "no function guess"),
    ],
)
async def test_the_command_names_what_is_wrong(tmp_path, monkeypatch, words, status, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.py").touch()
    given, out, errors = await finished(await hotcold("arena", *words))
    assert (given, out) == (status, "")
    assert cause in errors
    assert "Traceback" not in errors


def test_what_a_file_prints_is_labelled_and_kept_off_stdout(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (file := Path("chatty.py")).write_text(
        "print('hello')\n"
        "def guess(turn): return input('number? ') if turn.clues else print('a', 1) or 50\n"
    )
    compete([StrategyProcess(file, "")], CLASSIC, [25])
    assert capfd.readouterr() == (
        "",
        "[chatty.py, loading] hello\n[chatty.py, guess 1] a 1\n[chatty.py, guess 2] number? \n",
    )
