import unicodedata
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from hotcold_protocol.analysis.export.tables import guesses_csv, rounds_csv
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.identity.codes import is_code, read_code
from hotcold_protocol.rules.identity.names import LONGEST_NAME, made_up_name, read_name, shown_name
from hotcold_protocol.wire.events import PlayerJoined
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import table


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("  Ana \t Lee\n", "Ana Lee"),
        ("Zoe\u0308", "Zoë"),
        ("李雷", "李雷"),
        ("👩\u200d🚀", "👩\u200d🚀"),
        ("\x1b[2JAna\x07", "[2JAna"),
        ("\u202eAna\x9b", "Ana"),
        ("<b>=1+1</b>", "<b>=1+1</b>"),
        ("é" * 24, "é" * 24),
    ],
)
def test_a_name_is_any_text_that_does_not_act_on_a_screen(typed, stored):
    assert read_name(typed, "ana") == stored


@pytest.mark.parametrize(
    "name",
    [
        "Nguyễn Thị Hường",
        "علی\u200cرضا",
        "مُحَمَّد",
        "שִׁמְעוֹן",
        "लक्ष्\u200dमी",
        "ശ്രീധരന്\u200d",
        "ศรีสุดา น้ำผึ้ง",
        "བསྒྲུབས",
        "ကျော်စွာ",
        "김민준",
        "葛\U000e0100城",
        "ᠨᠠᠷ\u180eᠠ",
        "❤\ufe0f\u200d🔥 1\ufe0f\u20e3 👍🏽 🇧🇷",
        "👨\u200d👩\u200d👧\u200d👦 🏳\ufe0f\u200d🌈",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    ],
)
def test_real_scripts_and_emoji_survive(name):
    assert read_name(name, "ana") == unicodedata.normalize("NFC", name)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("A\u200bn\xada\u2060\ufe0f\U000e0041", "Ana"),
        ("\u3164Ana\u2800\u2800Lee\uffa0", "Ana Lee"),
        ("\u0301\u200dAna", "Ana"),
        ("李" + "\u200d" * 20, "李\u200d\u200d"),
        ("e" + "\u0301" * 23, "é"),
        ("ก" + "\u0e49" * 23, "ก\u0e49"),
        ("x" + "\u0301\u200d\u034f" * 7, "x\u0301\u200d\u200d"),
        ("x" + "".join(map(chr, range(0x300, 0x315))), "x\u0300\u0301\u0302\u0303"),
    ],
)
def test_what_is_invisible_or_piled_up_is_dropped(typed, stored):
    assert read_name(typed, "ana") == stored


@given(st.text("aé李 \u0301\u0323\u0e49\u034f\u200b\u200d\ufe0f\u3164\u20e31", max_size=12))
def test_a_stored_name_is_shown_as_it_was_stored(typed):
    stored = read_name(typed, "ana")
    assert shown_name(stored, "ana") == stored


def stored_as(*names):
    """A finished race's log, with names as an earlier server might have let them in."""
    game = table(*map(str, range(len(names))))
    for player in game.state.seats:
        game.guess(player, 37)
    return [
        replace(event, name=names[int(event.player)]) if isinstance(event, PlayerJoined) else event
        for event in game.seen_by(None)
    ]


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("Ana", "Ana"),
        ("Ana", "\u0410n\u0430"),
        ("Ana", "Ａｎａ"),
        ("Ana", "Ana (bot)"),
        ("Zoë", "Zo\u0451"),
        ("Bill", "BiII"),
        ("李雷", "李\u200d雷"),
        ("❤", "❤\ufe0f"),
    ],
)
def test_names_that_look_the_same_are_numbered(name, twin):
    assert list(fold(stored_as(name, twin)).labels().values()) == [name, f"{twin} (2)"]


@pytest.mark.parametrize("names", list(permutations(["Ana", "Ana\u200b", "Ana (2)"])))
def test_a_number_cannot_be_forged(names):
    assert len(set(fold(stored_as(*names)).labels().values())) == 3


def test_an_older_log_keeps_its_names_and_verifies_and_is_shown_legibly():
    names = ["\u3164", "e" + "\u0301" * 23, "Ana", "Ána"]
    log = stored_as(*names)
    assert verify(log).ok
    assert [seat.name for seat in fold(log).seats.values()] == names
    assert list(fold(log).labels().values()) == [made_up_name("0"), "é", "Ana", "Ána"]


@pytest.mark.parametrize(
    "typed",
    [
        None,
        "",
        "  ",
        "\x00",
        "\u200b \u200d",
        "\u0301\u200d",
        *"\u3164\u115f\uffa0\u2800\ufe0f\u17b4",
    ],
)
def test_a_name_that_would_not_show_is_made_up(typed):
    assert read_name(typed, "ana") == made_up_name("ana")


def test_too_long_a_name_is_refused_with_the_limit():
    with pytest.raises(Refusal, match="at most 24"):
        read_name("a" * 25, "ana")


def test_made_up_names_vary_and_fit():
    names = {made_up_name(str(player)) for player in range(200)}
    assert len(names) > 170
    assert max(map(len, names)) <= LONGEST_NAME


def test_length_is_checked_before_the_slow_work_on_marks(monkeypatch):
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata,
        "normalize",
        lambda form, text: lengths.append(len(text)) or normalize(form, text),
    )
    piled = "a" + "\u0301" * 8000 + "\u0316" * 8000
    with pytest.raises(Refusal, match="at most 24"):
        read_name(piled, "ana")
    assert shown_name(piled, "ana") == "á" and not is_code(read_code(piled))
    assert max(lengths) <= 200


def test_a_table_tells_names_apart_as_the_screen_does():
    log = stored_as("Ana", "Ana")
    assert all(write(log).count(b'"Ana (2)"') == 1 for write in (guesses_csv, rounds_csv))
