"""The commands bot and arena."""

import typer

app = typer.Typer()
