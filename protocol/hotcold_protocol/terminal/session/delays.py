"""Says why a match or a tournament is slow to open, while there is no screen to show it on."""

import asyncio
import sys
from collections.abc import Awaitable
from typing import TypeVar

from hotcold_protocol.client import Client
from hotcold_protocol.rules.identity.names import harmless

_T = TypeVar("_T")


async def explaining_delay(client: Client, opening: Awaitable[_T]) -> _T:
    async def explain() -> None:
        while True:
            await asyncio.sleep(1)
            if why := client.delayed_by:
                print(f"hotcold: {harmless(why)}\nStill trying. Ctrl-C quits.", file=sys.stderr)
                return

    explaining = asyncio.create_task(explain())
    try:
        return await opening
    finally:
        explaining.cancel()
