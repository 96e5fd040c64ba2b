"""Options that take one of a few words."""

from typing import Any, get_args

import typer


def choice(literal: object, help: str) -> Any:
    """An option for one of a `Literal`'s words, typed in any letter case."""
    words: tuple[str, ...] = get_args(literal)

    def read(text: str) -> str:
        if (word := text.strip().lower()) not in words:
            raise typer.BadParameter(f"{text!r} is not one of {', '.join(words)}.")
        return word

    return typer.Option(parser=read, metavar=f"<{'|'.join(words)}>", help=help)
