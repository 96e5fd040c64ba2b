"""Whole numbers as people type and paste them. What could mean two things is refused.

The page reads numbers by the same steps, and both readers pass one list of cases.
"""

import re
import unicodedata

LARGEST = 2**53 - 1

_FULL_WIDTH = range(0xFF01, 0xFF5F)
_DASHES = "\u2010\u2011\u2012\u2013\u2212"
_WHOLE = re.compile(
    r"""(?P<sign>[+-]?)\ ?
    (?P<digits>
        [0-9]+
      | [1-9][0-9]{0,2} (?P<gap>[,_'\ ]) [0-9]{3} (?:(?P=gap)[0-9]{3})*  # 1,000,000
      | [1-9][0-9]? (?:,[0-9]{2})+ ,[0-9]{3}                             # 10,00,000
    )""",
    re.VERBOSE,
)
_FRACTION = re.compile(r"[+-]? ?[0-9, ]*[.,][0-9.]*")


def _ascii(letter: str) -> str:
    # Not NFKC, which would read 4² as 42.
    category = unicodedata.category(letter)
    if category == "Nd":
        return str(unicodedata.decimal(letter))
    if category == "Cf":
        return ""
    if ord(letter) in _FULL_WIDTH:
        return chr(ord(letter) - 0xFEE0)
    return "-" if letter in _DASHES else "'" if letter == "’" else letter


def read_number(typed: str) -> int:
    """The number that was typed. Anything else raises ValueError with a hint for the player."""
    text = " ".join("".join(map(_ascii, typed)).split())
    whole = _WHOLE.fullmatch(text)
    if whole is None:
        if _FRACTION.fullmatch(text):
            raise ValueError("Whole numbers only, such as 42 or 1000.")
        raise ValueError("Type one whole number in digits, such as 42.")
    digits = re.sub("[^0-9]", "", whole["digits"]).lstrip("0") or "0"
    if len(digits) > len(str(LARGEST)) or int(digits) > LARGEST:
        raise ValueError("That number is far too large for any range.")
    return int(whole["sign"] + digits)
