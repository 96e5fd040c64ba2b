"""Where the accuracy of each judged match is kept. That is outside the records' generations, so
a rebuild leaves it."""

from collections.abc import Collection

from hotcold_server.redis import keys
from hotcold_server.redis.scan import every_key
from hotcold_server.redis.shards import Shards


def marks_key(code: str | None, ended_at: int) -> str:
    return keys.key(keys.RECORDS, "accuracy", code, ended_at)


async def delete_marks(shards: Shards, codes: Collection[str]) -> None:
    if not codes:
        return
    for key in await every_key(shards, keys.key(keys.RECORDS, "accuracy", "*")):
        if key.decode().split(":")[-2] in codes:
            await shards.write(keys.RECORDS, ("UNLINK", key))
