"""A node as a process of its own, or inside another command."""

import asyncio
import errno
import shlex
import shutil
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import TYPE_CHECKING

from hotcold_server.config import Config
from hotcold_server.logs import log, log_loop_error, log_nothing, log_to_stderr
from hotcold_server.runtime.garbage import collect_garbage
from hotcold_server.storage import Store, StoreConfig, default_folder, open_store

if TYPE_CHECKING:
    from hotcold_server.node import Node

_THE_NODE = ("hotcold_server.node",)
"""Most of the program, which is imported only once a data folder's Redis has begun to load."""


async def serve(store_config: StoreConfig, config: Config) -> None:
    """Runs a node until Ctrl-C or SIGTERM."""
    log_to_stderr()
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    loop.set_exception_handler(log_loop_error)
    _allow_many_sockets()
    opening = open_store(store_config, meanwhile=_THE_NODE)
    async with opening as store, AsyncExitStack() as stack:
        node = await _start(stack, store, config)
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, lambda *_: loop.call_soon_threadsafe(stop.set))
        print(*_greeting(config.host, node.addresses, store), sep="\n", flush=True)
        node.tasks.start(collect_garbage(lambda: node.metrics.sockets))
        await stop.wait()
        log.info("stopping", sockets=node.metrics.sockets)


@asynccontextmanager
async def own_server(warn: Callable[[str], None] | None = None) -> AsyncIterator[str]:
    """A quiet node on the default port, with the default store. Gives its URL. With `warn`, a
    data folder that cannot be written is reported to that, and the node plays in memory."""
    log_nothing()
    async with AsyncExitStack() as stack:
        try:
            opening = open_store(StoreConfig(), share=True, meanwhile=_THE_NODE)
            store = await stack.enter_async_context(opening)
        except OSError as error:
            # The file system's errors have a number. The store's own say what to do instead.
            if warn is None or error.errno is None:
                raise
            warn(
                f"Cannot keep games in {default_folder()}: {error.strerror}. This visit's games "
                "will not be kept, and any that are already there are out of reach."
            )
            store = await stack.enter_async_context(open_store(StoreConfig(memory=True)))
        node = await _start(stack, store, Config())
        yield f"http://127.0.0.1:{node.port}"


async def _start(stack: AsyncExitStack, store: Store, config: Config) -> "Node":
    from hotcold_server.node import running_node

    for warning in store.warnings:
        print(f"hotcold: {warning}", file=sys.stderr)
    try:
        return await stack.enter_async_context(running_node(store, config))
    except OSError as error:
        taken = error.errno == errno.EADDRINUSE
        why = "it is in use. Choose another with --port" if taken else error.strerror or error
        raise OSError(f"Cannot listen on {config.host} port {config.port}: {why}.") from None


def _allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def _greeting(host: str, bound: list[tuple[str, int]], store: Store) -> list[str]:
    """Goes by the sockets that listen: one on :: takes IPv6 alone, and one on 0.0.0.0 IPv4."""
    listening = [(ip_address(ip), port) for ip, port in bound]
    everywhere = {ip.version: port for ip, port in listening if ip.is_unspecified}
    here = _host_and_port(host, bound[0][1])
    if everywhere:
        here = f"127.0.0.1:{everywhere[4]}" if 4 in everywhere else f"[::1]:{everywhere[6]}"
    lines = [f"hotcold is at http://{here}", f"  Games are kept in {store.description}."]
    if everywhere:
        lines += [
            f"  Friends on this network open http://{_host_and_port(str(ip), port)}"
            for ip in _own_addresses()
            if (port := everywhere.get(ip.version))
        ]
        if 4 not in everywhere:
            lines.append("  It listens on IPv6 only. For IPv4, start it with --host 0.0.0.0.")
    elif all(ip.is_loopback for ip, _ in listening):
        lines += [
            "  Only this machine can reach it. For friends on your network, start it with",
            "  `make run HOST=0.0.0.0` or `hotcold serve --host 0.0.0.0` instead.",
        ]
    return [*lines, f"  In a terminal: {_program()} play --server {shlex.quote(here)}"]


def _host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _program() -> str:
    """What to type for this program: `make run` does not put it on the PATH."""
    return "hotcold" if shutil.which("hotcold") else shlex.quote(sys.argv[0])


def _own_addresses() -> list[IPv4Address | IPv6Address]:
    """This machine's addresses on its networks."""
    import ifaddr

    found = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips]
    own = [ip_address(ip if isinstance(ip, str) else ip[0]) for ip in found]
    # A link-local IPv6 address works only with the name of the friend's own interface.
    return [ip for ip in own if not (ip.is_loopback or (ip.version == 6 and ip.is_link_local))]
