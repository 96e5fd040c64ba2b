"""Connects as a saved identity, and keeps its file in step with the name at the server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from hotcold_protocol.client import Client, Refusal, connect
from hotcold_protocol.terminal.identity import Identity, adopt, saved_identities
from hotcold_protocol.wire.commands import SetName


@asynccontextmanager
async def connect_as(
    server: str, identity: Identity | None, name: str | None, patience: float = 60
) -> AsyncIterator[Client]:
    """With no `identity`, as a new player called `name`. A --name holds for this run's seats. A
    name that was only saved gives way to the one that the server has."""
    token, saved = (identity.token, identity.plays_as) if identity else (None, None)
    name = identity.chosen_name if identity else name
    offered = saved if identity and saved != identity.name else None
    async with connect(
        server, name=None if offered else name, token=token, patience=patience
    ) as client:
        if offered:
            # A name that the server will not take must not keep its player out.
            with suppress(Refusal):
                await client.request(SetName(offered, if_unnamed=True))
        yield client


def remember_name(client: Client) -> None:
    """Otherwise the --name that selects this player would name their seats again next time."""
    for identity in saved_identities():
        if identity.token == client.token:
            with suppress(OSError):
                adopt(replace(identity, plays_as=client.name))
