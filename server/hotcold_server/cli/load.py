"""The commands load."""

import typer

app = typer.Typer()
