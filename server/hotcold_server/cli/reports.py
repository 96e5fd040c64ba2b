"""The commands export, verify, review, stats and leaderboard."""

import typer

app = typer.Typer()
