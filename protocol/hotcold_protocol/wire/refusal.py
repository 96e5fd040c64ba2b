"""How a command is refused. It imports nothing, so code that knows no game can refuse too."""

from typing import Literal, cast

ErrorCode = Literal[
    "rate_limited",
    "bad_message",
    "hello_first",
    "bad_settings",
    "no_such_match",
    "no_such_tournament",
    "match_full",
    "not_invited",
    "not_host",
    "not_organiser",
    "not_a_player",
    "round_not_open",
    "already_finished",
    "out_of_range",
    "not_ended",
    "sealed",
    "not_allowed",
    "limit_reached",
    "cancelled",
    "damaged",
    "unavailable",
]

ERROR_MEANINGS: dict[ErrorCode, str] = {
    "rate_limited": "Too many commands, or too many unknown codes. Wait, then send it again.",
    "bad_message": "Not a valid command, or one that this mode does not have.",
    "hello_first": "The socket has not said `hello`.",
    "bad_settings": "A setting is past its limit, or the settings do not go together.",
    "no_such_match": "No match has that code.",
    "no_such_tournament": "No tournament has that code.",
    "match_full": "No seat for you: the match is full, locked, started or over.",
    "not_invited": "The invitation or view link is missing or wrong, or the host removed you.",
    "not_host": "Only the host may do that.",
    "not_organiser": "Only the tournament's organiser may do that.",
    "not_a_player": "That needs a seat in the match.",
    "round_not_open": "That round has not begun, or is over.",
    "already_finished": "You have found the number, are out, or resigned.",
    "out_of_range": "The number is outside the range, or is not the one asked about. No cost.",
    "not_ended": "The round or match must end first.",
    "sealed": "A number stays hidden until its day ends, or its own-pace race closes.",
    "not_allowed": "This match does not allow that, or not now. The message says why.",
    "limit_reached": "A stated limit was reached. The message names it.",
    "cancelled": "You stopped waiting for a quick match.",
    "damaged": "This match's stored log cannot be read.",
    "unavailable": "The store did not answer. The outcome is unknown: send it again.",
}


LocalCode = Literal["code_taken", "not_found"]
"""Codes that no socket carries: one inside the server, and one of its HTTP routes."""


class Refusal(Exception):
    """A command that was not carried out: an error code, and a sentence for a person."""

    def __init__(self, code: ErrorCode | LocalCode, message: str) -> None:
        super().__init__(code, message)
        self.code: str = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def relayed_refusal(code: str, message: str) -> Refusal:
    """Passes on a code that was given elsewhere. A newer server's may be unknown here."""
    return Refusal(cast(ErrorCode, code), message)
