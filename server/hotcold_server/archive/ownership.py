"""Which store an archive belongs to.

A store names its archive by the archive's id, and `admin adopt-archive` gives an archive a new one.
So only one store names it, and a node of any other store neither reads it nor writes to it.
"""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from hotcold_protocol.wire.codec import encode
from hotcold_server.archive.location import FILE_NAME, Location
from hotcold_server.archive.sql.answers import Inventory
from hotcold_server.errors import ArchiveUnavailable
from hotcold_server.redis import keys
from hotcold_server.redis.shards import Shards

MEMORY = "memory"
"""The owner of an archive that is used with `--memory`, where each start is a new store."""

ADOPT = "hotcold admin adopt-archive"

_BINDING, _STORE_ID = keys.key(keys.LOBBY, "archive"), keys.key(keys.LOBBY, "store")


class Binding(NamedTuple):
    """The archive that a store names: its id, and where it was when the store took it."""

    archive: str
    description: str


class AnotherStoresArchive(ArchiveUnavailable):
    """No node starts with such an archive."""


async def read_binding(shards: Shards) -> Binding | None:
    stored = await shards.ask(keys.LOBBY, ("GET", _BINDING))
    return msgspec.json.decode(stored, type=Binding) if stored else None


def new_id() -> str:
    return secrets.token_hex(8)


class Ownership:
    def __init__(self, location: Location, shards: Shards, owner: str) -> None:
        """`owner` is this store in words: a data folder's path, "Redis at …", or `MEMORY`."""
        self.owner, self._location, self._shards = owner, location, shards
        self.id: str | None = None
        """The archive's id, once this process has found it to be the store's own."""

    @property
    def in_own_folder(self) -> bool:
        """Whether this is a data folder's own archive, which goes wherever the folder goes."""
        file = self._location.file
        return file is not None and file.resolve() == Path(self.owner, FILE_NAME).resolve()

    async def id_for_new_archive(self) -> str:
        """Redis has it before the archive does. So nodes that start together, or a node that
        crashed as it made the tables, know that the archive is theirs."""
        id = new_id()
        earlier = await self._shards.write(keys.LOBBY, ("SET", _STORE_ID, id, "NX", "GET"))
        return earlier.decode() if earlier else id

    async def bind(self, id: str) -> None:
        binding = encode(Binding(id, self._location.description))
        await self._shards.write(keys.LOBBY, ("SET", _BINDING, binding))

    async def require(self, found: Inventory, binding: Binding | None) -> None:
        """Raises unless this store may use that archive."""
        where = self._location.description
        if binding and binding.archive != found.archive:
            raise ArchiveUnavailable(
                f"{where}: it is another archive than the one that this store has used, or another "
                f"store has adopted it. To take it over on purpose, run `{ADOPT}`"
            )
        if self._is_a_copy(found) or not (binding or await self._may_take(found)):
            whose = f" ({found.owner})" if found.owner else ""
            flag = " --memory" * (self.owner == MEMORY)
            raise AnotherStoresArchive(
                f"{where}: it belongs to another store{whose}. Give this store an archive of its "
                f"own. If that store is gone, take the archive over with `{ADOPT}{flag}`, which "
                "locks it out"
            )

    def owner_to_record(self, found: Inventory) -> str | None:
        """What the archive should now say of its owner, if that is news to it."""
        # Memory cannot show that an archive of hotcold 0.2 is its own, so it leaves it unclaimed.
        unclaimed = found.owner is None and self.owner != MEMORY
        moved = Path(self.owner).is_absolute() and found.owner != self.owner
        return self.owner if unclaimed or moved else None

    async def _may_take(self, found: Inventory) -> bool:
        """For a store that names no archive: it is new, or Redis has lost the name."""
        if self.in_own_folder or found.archive == self.id:
            return True
        if self.owner == MEMORY and found.owner in (MEMORY, None):
            return True
        return bool(
            await self._shards.ask(keys.LOBBY, ("GET", _STORE_ID)) == found.archive.encode()
        )

    def _is_a_copy(self, found: Inventory) -> bool:
        """A copy of a data folder names the same archive. The first folder keeps it for as long as
        it is there, and a folder that was moved takes it along."""
        first = Path(found.owner or "")
        if self.in_own_folder or not first.is_absolute():
            return False
        with suppress(OSError):
            same = Path(self.owner).exists() and first.samefile(self.owner)
            return not same and (first / "appendonlydir").exists()
        return False
