import pytest

from hotcold_clients.bots import strategy
from hotcold_clients.bots.arena import MOST_TIMEOUTS, Row, choose_secrets, compete
from hotcold_clients.bots.strategy import textbook
from hotcold_protocol.rules.modes import resolve_settings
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
        Row(mean=2.5, worst=4, wins=2, ties=1, missed=1, forfeits=0, first_forfeit=None),
        Row(mean=3.25, worst=4, wins=1, ties=1, missed=2, forfeits=0, first_forfeit=None),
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
