"""Other processes for solving and reviewing, so that thinking never stalls a game.

A thread would not do: it would hold the interpreter's lock against the event loop.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar, TypeVarTuple

from hotcold_protocol.wire.replies import Refusal
from hotcold_server import limits

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")


def _serve_the_node() -> None:
    """Runs in each worker: it gives way to the node, and goes when the node does."""

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


class Workers:
    """The processes start with the first job, so a node that has none pays nothing."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._waiting = 0

    async def run(self, job: Callable[[*_Arguments], _T], *arguments: *_Arguments) -> _T:
        if self._waiting >= limits.WAITING_JOBS:
            raise Refusal("rate_limited", "The server has too much to work out. Try again soon.")
        if self._pool is None:
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(2, context, _serve_the_node)
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, job, *arguments)
        except BrokenExecutor:
            self._pool = None
            raise Refusal("unavailable", "The server's worker stopped. Try again.") from None
        finally:
            self._waiting -= 1

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
