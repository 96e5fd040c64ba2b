import pytest

from hotcold_protocol.rules.names import LONGEST_NAME, made_up_name, read_name
from hotcold_protocol.wire.replies import Refusal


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


@pytest.mark.parametrize("typed", [None, "", "  ", "\x00", "\u200b \u200d"])
def test_a_name_that_would_not_show_is_made_up(typed):
    assert read_name(typed, "ana") == made_up_name("ana")


def test_too_long_a_name_is_refused_with_the_limit():
    with pytest.raises(Refusal, match="at most 24"):
        read_name("a" * 25, "ana")


def test_made_up_names_vary_and_fit():
    names = {made_up_name(str(player)) for player in range(200)}
    assert len(names) > 170
    assert max(map(len, names)) <= LONGEST_NAME
