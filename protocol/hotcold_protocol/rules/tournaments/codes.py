"""A tournament's code is a `T` and then six characters, so it is never taken for a match's."""

from hotcold_protocol.rules.identity.codes import is_code, match_code
from hotcold_protocol.wire.replies import Refusal


def tournament_code(origin: str, attempt: int) -> str:
    """If another tournament has this code, the next `attempt` gives another."""
    return "T" + match_code(origin, attempt)


def is_tournament_code(text: str) -> bool:
    return text.startswith("T") and is_code(text[1:])


def no_such_tournament() -> Refusal:
    return Refusal(
        "no_such_tournament", "No tournament has that code. Check it with whoever gave it to you."
    )
