"""A node as a process of its own, or inside another command."""

import asyncio
import errno
import gc
import shlex
import shutil
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from ipaddress import ip_address

from hotcold_server.logs import log, log_loop_error, log_nothing, log_to_stderr
from hotcold_server.node import Config, Node, running_node
from hotcold_server.store.places import Place, Store, default_folder, open_store


async def serve(place: Place, config: Config, replicas: int) -> None:
    """Runs a node until Ctrl-C or SIGTERM."""
    log_to_stderr()
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    loop.set_exception_handler(log_loop_error)
    _allow_many_sockets()
    async with open_store(place, replicas) as store, AsyncExitStack() as stack:
        node = await _start(stack, store, config)
        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, lambda *_: loop.call_soon_threadsafe(stop.set))
        print(*_greeting(config.host, node.port, store), sep="\n", flush=True)
        # What start-up made lives for good, and need not be walked by every collection.
        gc.freeze()
        # A batch keeps thousands of objects alive for a moment, and none of them is in a cycle.
        gc.set_threshold(20_000, 10, 10)
        await stop.wait()
        log.info("stopping", sockets=node.matches.metrics.sockets)


@asynccontextmanager
async def own_server(warn: Callable[[str], None] | None = None) -> AsyncIterator[str]:
    """A quiet node on the default port, with the default store. Gives its URL. With `warn`, a
    data folder that cannot be written is reported to that, and the node plays in memory."""
    log_nothing()
    async with AsyncExitStack() as stack:
        try:
            store = await stack.enter_async_context(open_store(Place(), share=True))
        except OSError as error:
            # The file system's errors have a number. The store's own say what to do instead.
            if warn is None or error.errno is None:
                raise
            warn(
                f"Cannot keep games in {default_folder()}: {error.strerror}. This visit's games "
                "will not be kept, and any that are already there are out of reach."
            )
            store = await stack.enter_async_context(open_store(Place(memory=True)))
        node = await _start(stack, store, Config())
        yield f"http://127.0.0.1:{node.port}"


async def _start(stack: AsyncExitStack, store: Store, config: Config) -> Node:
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


def _greeting(host: str, port: int, store: Store) -> list[str]:
    everywhere = host in ("0.0.0.0", "::", "")
    here = "127.0.0.1" if everywhere else f"[{host}]" if ":" in host else host
    lines = [f"hotcold is at http://{here}:{port}", f"  Games are kept in {store.description}."]
    if everywhere:
        lines += [f"  Friends on this network open http://{ip}:{port}" for ip in _own_addresses()]
    elif host in ("127.0.0.1", "::1", "localhost"):
        lines += [
            "  Only this machine can reach it. For friends on your network, start it with",
            "  `make run HOST=0.0.0.0` or `hotcold serve --host 0.0.0.0` instead.",
        ]
    return [*lines, f"  In a terminal: {_program()} play --server {here}:{port}"]


def _program() -> str:
    """What to type for this program: `make run` does not put it on the PATH."""
    return "hotcold" if shutil.which("hotcold") else shlex.quote(sys.argv[0])


def _own_addresses() -> list[str]:
    """This machine's addresses on its networks."""
    import ifaddr

    found = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips]
    return [ip for ip in found if isinstance(ip, str) and not ip_address(ip).is_loopback]
