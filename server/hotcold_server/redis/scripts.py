"""Lua scripts. Each is a file beside the module that calls it.

Removing from a key. Redis deletes a key that becomes empty, and while a cluster moves a slot it
refuses any command on a key that is not there. A script that emptied a key and then touched it
would stop half done. So a script removes from each key once, as the last thing it does to it.
"""

from collections.abc import Sequence
from hashlib import sha1
from importlib.resources import files

Word = bytes | str | int | float
RedisCommand = Sequence[Word]

SOURCES: dict[Word, bytes] = {}
"""Each script by its hash, for loading it when Redis says that it has none such."""


class Script:
    def __init__(self, module: str, name: str) -> None:
        self.source = files(module.rpartition(".")[0]).joinpath(f"{name}.lua").read_bytes()
        self._hash = sha1(self.source, usedforsecurity=False).hexdigest()
        SOURCES[self._hash] = self.source

    def __call__(self, keys: Sequence[str], *arguments: Word) -> RedisCommand:
        return ("EVALSHA", self._hash, len(keys), *keys, *arguments)
