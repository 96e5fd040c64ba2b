"""The command admin retire-replica."""

import typer

from hotcold_server.cli.common import Failure, run
from hotcold_server.cli.stores import RedisOption, chosen_store, opened

app = typer.Typer()


@app.command()
def retire_replica(redis: RedisOption = None) -> None:
    """Stop waiting for the Redis replicas that are away now."""
    from hotcold_server.redis.safety.replicas import KnownReplicas
    from hotcold_server.redis.shards import BROKEN

    if not redis:
        raise typer.BadParameter("give --redis: no other store has replicas.")

    async def work() -> list[str]:
        async with opened(chosen_store(redis, None, None)) as store:
            try:
                return await KnownReplicas(store.shards, writes=False).retire()
            except BROKEN as error:
                raise Failure(f"Cannot go on with {store.description}: {error}") from None

    if not (retired := run(work())):
        raise Failure("No replica is away. Disconnect the one to retire, then run this again.")
    print(f"Retired {' and '.join(retired)}. A replica that comes back is waited for again.")
