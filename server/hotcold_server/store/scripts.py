"""The Lua scripts, which are in `lua/`."""

from collections.abc import Sequence
from hashlib import sha1
from importlib.resources import files

Word = bytes | str | int | float
RedisCommand = Sequence[Word]

SOURCES: dict[Word, bytes] = {}
"""Each script by its hash, for loading it when Redis says that it has none such."""


class Script:
    def __init__(self, name: str) -> None:
        source = files("hotcold_server.store").joinpath("lua", f"{name}.lua").read_bytes()
        self._hash = sha1(source, usedforsecurity=False).hexdigest()
        SOURCES[self._hash] = source

    def __call__(self, keys: Sequence[str], *arguments: Word) -> RedisCommand:
        return ("EVALSHA", self._hash, len(keys), *keys, *arguments)
