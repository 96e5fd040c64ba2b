import re
import secrets
from hashlib import sha256

from hotcold_protocol.rules.game.fairness import draw_salt, draw_secret
from hotcold_protocol.rules.game.modes import resolve_settings
from hotcold_protocol.wire.commands import Create
from tests.support.games import table


def test_each_number_of_the_range_comes_from_exactly_one_draw():
    settings, asked = resolve_settings(Create(mode="hilo", low=-3, high=3)), []
    draw_secret(settings, lambda below: asked.append(below) or 0)
    drawn = [draw_secret(settings, lambda _, n=n: n) for n in range(asked[0])]
    assert drawn == [-3, -2, -1, 0, 1, 2, 3]


def test_both_ends_of_a_range_get_drawn():
    settings = resolve_settings(Create(mode="hilo", high=3))
    assert {draw_secret(settings, secrets.randbelow) for _ in range(300)} == {1, 2, 3}


def test_a_salt_is_32_hex_digits_even_when_it_is_small():
    assert draw_salt(lambda _: 0) == "0" * 32
    assert draw_salt(lambda below: below - 1) == "f" * 32


def test_the_end_of_a_round_opens_its_commitment():
    game = table(mode="hilo", low=-50, rounds=2, secret=-7)
    game.guess("ana", -7)
    game.guess("ana", -7)
    for round in game.state.rounds:
        assert re.fullmatch("[0-9a-f]{32}", round.ended.salt)
        assert round.started.commitment == sha256(f"{round.ended.salt}:-7".encode()).hexdigest()
    assert len({round.started.commitment for round in game.state.rounds}) == 2
