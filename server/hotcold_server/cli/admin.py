"""The command admin."""

import typer

app = typer.Typer()
