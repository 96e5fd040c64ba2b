"""The node's log output. It names matches and faults, never a secret, a token or a name."""

import asyncio
import logging
import sys
from typing import Any

import structlog

log = structlog.get_logger()


def log_to_stderr() -> None:
    """JSON Lines, or `key=value` for a person at a terminal."""
    render = structlog.processors
    structlog.configure(
        processors=[
            render.add_log_level,
            render.TimeStamper(fmt="iso"),
            # A plain traceback: one with local variables would print secrets.
            render.format_exc_info,
            render.LogfmtRenderer(key_order=["timestamp", "level", "event"])
            if sys.stderr.isatty()
            else render.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )


def log_nothing() -> None:
    """For a node inside a program that owns the screen."""
    structlog.configure(processors=[], logger_factory=structlog.ReturnLoggerFactory())


def log_loop_error(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Stands in for asyncio's handler, which prints a failed callback's arguments."""
    error = context.get("exception")
    # asyncio keeps a broken connection's error in a future, and reports it if that is collected
    # before its stream. It was never raised, and the store has logged the outage itself.
    if not (isinstance(error, ConnectionError) and error.__traceback__ is None):
        log.error("unexpected_error", exc_info=error)
