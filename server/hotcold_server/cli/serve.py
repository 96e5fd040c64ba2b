"""The command serve."""

import typer

app = typer.Typer()
