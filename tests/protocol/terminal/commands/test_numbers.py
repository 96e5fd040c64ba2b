import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotcold_protocol.terminal.commands.numbers import LARGEST, read_number

CASES = json.loads((Path(__file__).parents[3] / "support/typed_numbers.json").read_text("utf-8"))
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def read_or_none(typed):
    try:
        return read_number(typed)
    except ValueError as hint:
        assert str(hint).startswith(("Whole numbers", "Type one", "That number"))
        return None


@pytest.mark.parametrize(("typed", "number"), CASES, ids=lambda value: ascii(value)[:24])
def test_the_cases_that_the_page_shares(typed, number):
    assert read_or_none(typed) == number


@pytest.mark.parametrize("typed", ["4.5", "1,5", "1.000"])
def test_a_fraction_is_told_that_numbers_are_whole(typed):
    with pytest.raises(ValueError, match="Whole numbers only"):
        read_number(typed)


def test_more_digits_than_python_converts_get_a_hint():
    with pytest.raises(ValueError, match="too large"):
        read_number("9" * 5000)


@given(
    st.integers(-LARGEST, LARGEST),
    st.sampled_from(["", ",", "_", " ", "\u202f", "'"]),
    st.sampled_from(["-", "−", "–"]),
    st.sampled_from([{}, FULL_WIDTH]),
    st.text(" \t\u00a0\u200e", max_size=3),
)
def test_every_way_to_write_a_number_reads_back(number, gap, minus, width, padding):
    typed = f"{number:,}".replace(",", gap).replace("-", minus).translate(width)
    assert read_number(padding + typed + padding) == number


@settings(max_examples=1000)
@given(st.text() | st.text("0123456789４٤²+-−,._' e", max_size=12))
def test_any_text_is_refused_or_read_as_exactly_its_digits(typed):
    number = read_or_none(typed)
    if number is not None:
        assert abs(number) == int("".join(filter(str.isdecimal, typed)))
        assert not any(unicodedata.category(letter) in ("Ll", "Lu", "No") for letter in typed)
        assert "." not in typed
