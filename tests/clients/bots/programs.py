"""Bots as real processes."""

import asyncio
from pathlib import Path
from subprocess import PIPE

from tests.support.processes import HOTCOLD, require

EXAMPLES = Path(__file__).parents[3] / "clients" / "examples"


async def program(*words):
    return await asyncio.create_subprocess_exec(*map(str, words), stdout=PIPE, stderr=PIPE)


async def hotcold(*words):
    return await program(HOTCOLD, *words)


async def script(file, *words):
    """A JavaScript program. Node 22 needs neither flag; with them, Node 20 runs it too."""
    return await program(require("node"), "--experimental-websocket", "--no-warnings", file, *words)


async def finished(process):
    """The exit status, stdout and stderr."""
    try:
        out, errors = await asyncio.wait_for(process.communicate(), 90)
    finally:
        if process.returncode is None:
            process.kill()
    return process.returncode, out.decode(), errors.decode()
