"""The flags that say where the log lives, which `serve` and `admin` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from hotcold_server.store.config import StoreConfig

RedisOption = Annotated[
    str | None,
    typer.Option(
        "--redis",
        envvar="HOTCOLD_REDIS",
        metavar="URL",
        help="Use this Redis or Valkey: a single server, or any node of a cluster.",
    ),
]
DataDirOption = Annotated[
    Path | None,
    typer.Option(
        "--data-dir",
        envvar="HOTCOLD_DATA_DIR",
        metavar="DIR",
        file_okay=False,
        help="Keep games here, in a private Redis. Default: your user's data folder.",
    ),
]


def chosen_store(redis: str | None, data_dir: Path | None, memory: bool = False) -> "StoreConfig":
    from hotcold_server.store.config import StoreConfig

    if sum(map(bool, (redis, data_dir, memory))) > 1:
        raise typer.BadParameter("give only one of --redis, --data-dir and --memory.")
    return StoreConfig(redis, data_dir and data_dir.expanduser(), memory)
