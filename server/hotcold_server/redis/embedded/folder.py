"""A data folder's files, and whether they are all there.

Redis opens a shortened append-only file without complaint, and starts afresh over a folder with
no manifest. So the sizes that the files have reached are noted beside them, and a folder that
holds less is refused before Redis can change it.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

_MANIFEST = "appendonly.aof.manifest"
_SIZES = "sizes.json"


class GameFiles:
    def __init__(self, folder: Path) -> None:
        self._directory = folder / "appendonlydir"
        self._noted: dict[str, int] = {}

    def sizes(self) -> dict[str, int]:
        found = {}
        for file in self._directory.glob("appendonly.aof.*.*.*"):
            # A rewrite deletes the files that it replaces.
            with suppress(FileNotFoundError):
                found[file.name] = file.stat().st_size
        return found

    @property
    def portable(self) -> bool:
        """Whether any Redis or Valkey can open it. A base in RDB format is for its own build."""
        return not any(name.endswith(".rdb") for name in self.sizes())

    def note(self, sizes: dict[str, int]) -> None:
        """Records sizes that the files have had. On a full disk the last record stands."""
        if sizes != self._noted:
            with suppress(OSError):
                draft = self._directory / f"{_SIZES}.new"
                draft.write_bytes(msgspec.json.encode(sizes))
                draft.replace(self._directory / _SIZES)
                self._noted = sizes

    def require_whole(self) -> None:
        """Raises OSError if games are missing."""
        sizes, manifest = self.sizes(), self._directory / _MANIFEST
        listed = manifest.read_text(errors="replace").split() if manifest.exists() else []
        for name, size in sorted(sizes.items()):
            # A base that is not listed is left by a rewrite that was cut short, and is not needed.
            if size and name not in listed and (".incr." in name or not listed):
                raise OSError(
                    f"The games in {self._directory} cannot be opened: {_MANIFEST} is missing or "
                    f"does not list {name}. Restore the folder from a backup, or write the "
                    "manifest again as docs/operating.md shows."
                )
        for name, had in self._read_noted().items():
            if name in listed and sizes.get(name, had) < had:
                raise OSError(
                    f"Games are missing from {self._directory}: {name} had {had:,} bytes, and has "
                    f"{sizes[name]:,}. Restore the folder from a backup, or delete {_SIZES} there "
                    "to go on with what is left."
                )

    def _read_noted(self) -> dict[str, int]:
        try:
            return msgspec.json.decode((self._directory / _SIZES).read_bytes(), type=dict[str, int])
        except (OSError, msgspec.DecodeError):
            return {}
