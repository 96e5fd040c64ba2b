"""Bots as real processes."""

import asyncio
from pathlib import Path
from subprocess import PIPE

from tests.support.processes import HOTCOLD

EXAMPLES = Path(__file__).parents[3] / "clients" / "examples"


async def program(*words):
    return await asyncio.create_subprocess_exec(*map(str, words), stdout=PIPE, stderr=PIPE)


async def hotcold(*words):
    return await program(HOTCOLD, *words)


async def finished(process):
    """The exit status, stdout and stderr."""
    try:
        out, errors = await asyncio.wait_for(process.communicate(), 90)
    finally:
        if process.returncode is None:
            process.kill()
    return process.returncode, out.decode(), errors.decode()
