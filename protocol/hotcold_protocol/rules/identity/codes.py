"""Codes and ids. All are derived by hashing, so no node needs a table or a key to make one."""

import unicodedata
from hashlib import sha256

# No 0 or O, and no 1, I or L.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
CODE_LENGTH = 6
_LONGEST_TYPED = 200
"""Longer text is no code, and normalising it could take a second."""


def digest(*parts: object) -> str:
    """A hex hash of the parts. The first one says what it is for."""
    return sha256("\0".join(map(str, parts)).encode()).hexdigest()


def _spell(hex_digest: str, length: int) -> str:
    number = int(hex_digest, 16)
    base = len(ALPHABET)
    return "".join(ALPHABET[number // base**place % base] for place in range(length))


def player_id(token: str) -> str:
    return digest("player", token)[:20]


def match_code(origin: str, attempt: int) -> str:
    """The code for a new match. If another match has it, the next `attempt` gives another."""
    return _spell(digest("match", origin, attempt), CODE_LENGTH)


def read_code(text: str) -> str:
    """A code or an invitation as typed, in the form in which it is stored."""
    text = unicodedata.normalize("NFKC", text.strip()[:_LONGEST_TYPED])
    return "".join(text.split()).rstrip(".,").upper()


def is_code(text: str) -> bool:
    return len(text) == CODE_LENGTH and all(letter in ALPHABET for letter in text)


def invitation(token: str, salt: str) -> str:
    return _spell(digest("invitation", token, salt), 10)


def invitation_digest(text: str) -> str:
    return digest("invited", read_code(text))


def view_link(token: str, salt: str) -> str:
    return _spell(digest("view", token, salt), 16)


def view_digest(text: str) -> str:
    return digest("viewing", read_code(text))
