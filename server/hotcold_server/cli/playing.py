"""The commands play, watch and replay."""

import typer

app = typer.Typer()
