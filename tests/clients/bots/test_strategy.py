import sys
from itertools import chain, repeat

import numpy
import pytest

from hotcold_clients.bots import strategy
from hotcold_clients.bots.strategy import Forfeit, OutOfTime, ask, load
from hotcold_protocol.client.game import turn_of
from tests.clients.bots.programs import EXAMPLES
from tests.support.games import table


def turn_after(*values, **settings):
    game = table(**settings)
    game.guess("ana", *values)
    return turn_of(game.state, "ana")


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda: 1 // 0, r"raised ZeroDivisionError.*test_strategy.py, line \d+"),
        (lambda: sys.exit(3), "raised SystemExit"),
        (lambda: None, "returned None, which is not an integer"),
        (lambda: 25.0, "returned 25.0"),
        (lambda: True, "returned True"),
        (lambda: "25", "returned '25'"),
        (lambda: 10**5000, "beyond"),
        (lambda: 50, "100 useless numbers in a row .*50, was already tried"),
        (lambda: 101, "100 useless numbers in a row .*101, was out of range"),
    ],
)
def test_a_forfeit_says_what_the_strategy_did(answer, reason):
    with pytest.raises(Forfeit, match=reason):
        ask(lambda _: answer(), turn_after(50))


def test_some_repeats_are_free_as_they_are_for_a_person():
    answers = chain(repeat(50, 98), [0, 25])
    assert ask(lambda _: next(answers), turn_after(50)) == 25


def test_what_the_rules_would_count_is_a_guess():
    assert ask(lambda _: 101, turn_after(50, mode="hilo")) == 101
    assert type(ask(lambda _: numpy.int64(25), turn_after(50))) is int


def test_a_strategy_that_never_returns_is_stopped(monkeypatch):
    def stubborn(_):
        while True:
            try:
                sum(range(100))
            except Exception:
                continue

    monkeypatch.setattr(strategy, "MOST_SECONDS", 0.02)
    with pytest.raises(OutOfTime, match=r"within 0\.02 s"):
        ask(stubborn, turn_after(50))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "argv", ["hotcold", "arena", "bot.py"])
    return tmp_path


def test_a_file_loads_as_python_would_run_it_but_for_its_main_part(folder):
    (folder / "favourite_number.py").write_text("NUMBER = 7")
    source = (
        "from favourite_number import NUMBER\r\n"
        "def guess(turn): return NUMBER\r\n"
        "if __name__ == '__main__': raise SystemExit\r\n"
    )
    (folder / "my bot.py").write_bytes(source.encode("utf-8-sig"))
    assert ask(load(folder / "my bot.py"), turn_after(50)) == 7


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("", r"no function guess\(turn\)"),
        ("guess = 5", r"no function guess\(turn\)"),
        ("\ndef guess(:", r"SyntaxError.*bot.py, line 2"),
        ("\n\nimport no_such_module", r"no_such_module.*bot.py, line 3"),
    ],
)
def test_a_file_that_is_no_strategy_says_why(folder, source, reason):
    (folder / "bot.py").write_text(source)
    with pytest.raises(ValueError, match=reason):
        load(folder / "bot.py")


def test_a_file_never_sees_the_programs_arguments(folder):
    source = (
        "import sys\nloaded = len(sys.argv)\ndef guess(turn): return 10 * loaded + len(sys.argv)"
    )
    (folder / "bot.py").write_text(source)
    assert ask(load(folder / "bot.py"), turn_after(50)) == 11


def test_the_whole_bot_is_no_strategy_and_does_not_run_as_one(folder):
    with pytest.raises(ValueError, match=r"no function guess\(turn\)"):
        load(EXAMPLES / "halver.py")
