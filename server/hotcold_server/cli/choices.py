"""Options that take one of a few words."""

from collections.abc import Iterable
from typing import Any, get_args

import typer

from hotcold_protocol.wire.modes import KNOWN_MODES


def choice(literal: object, help: str) -> Any:
    """An option for one of a `Literal`'s words, typed in any letter case."""
    return _one_of(get_args(literal), help)


def mode_choice(modes: Iterable[str], help: str) -> Any:
    """An option for one of these modes."""
    return _one_of(tuple(modes), help, " If it is a newer mode, update your client.")


def _one_of(words: tuple[str, ...], help: str, if_unknown: str = "") -> Any:
    def read(text: str) -> str:
        if (word := text.strip().lower()) not in words:
            advice = "" if word in KNOWN_MODES else if_unknown
            raise typer.BadParameter(f"{text!r} is not one of {', '.join(words)}.{advice}")
        return word

    return typer.Option(parser=read, metavar=f"<{'|'.join(words)}>", help=help)
