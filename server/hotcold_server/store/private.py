"""A Redis of the node's own: a child process on a Unix socket that saves every append."""

import asyncio
import fcntl
import subprocess
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO

from redis.asyncio import Redis
from redis.exceptions import RedisError

from hotcold_server.logs import log

# Redis replaces the shell. The subshell waits for the node's end of a pipe to close, which
# happens even when the node is killed outright, and then stops Redis.
_TETHER = 'exec 3<&0; (read -r _ <&3; kill $$; rm -rf "$0") 2>/dev/null & exec "$@"'


class FolderInUse(OSError):
    """Another node has the folder, and its Redis is at `socket`."""

    def __init__(self, folder: Path, socket: str) -> None:
        super().__init__(
            f"Another hotcold is already using {folder}: a server, or a `hotcold play` that runs "
            "its own. Stop that one first, or give this one its own --data-dir."
        )
        self.socket = socket


def _locked(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@asynccontextmanager
async def private_redis(program: str, folder: Path) -> AsyncIterator[str]:
    """Runs Redis on the folder, again if it dies, and gives the path of its socket."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "node.lock").open("a+") as claim, (folder / "redis.lock").open("a") as in_use:
        if not _locked(claim):
            raise FolderInUse(folder, (folder / "node.lock").read_text())
        # Not in the data folder, because a socket's path must be short.
        socket = Path(tempfile.mkdtemp(prefix="hotcold-")) / "redis.sock"
        claim.truncate(0)
        claim.write(str(socket))
        claim.flush()
        # Redis inherits this second lock, so one that is still shutting down is waited for.
        while not _locked(in_use):
            await asyncio.sleep(0.05)
        child = _Child(program, folder.resolve(), socket, in_use.fileno())
        try:
            await child.start()
            watching = asyncio.create_task(child.keep_alive())
            try:
                yield str(socket)
            finally:
                watching.cancel()
        finally:
            child.stop()


class _Child:
    _process: subprocess.Popen[bytes]

    def __init__(self, program: str, folder: Path, socket: Path, lock: int) -> None:
        self._program, self._folder, self._socket, self._lock = program, folder, socket, lock

    async def start(self) -> None:
        self._socket.parent.mkdir(mode=0o700, exist_ok=True)
        flags = ["--port", "0", "--unixsocket", str(self._socket), "--save", ""]
        flags += ["--appendonly", "yes", "--appendfsync", "always", "--loglevel", "warning"]
        output = self._folder / "redis.log"
        with output.open("wb") as written:
            self._process = subprocess.Popen(
                ["sh", "-c", _TETHER, str(self._socket.parent), self._program, *flags],
                cwd=self._folder,
                stdin=subprocess.PIPE,
                stdout=written,
                stderr=written,
                pass_fds=[self._lock],
                umask=0o077,
                # Ctrl-C must reach the node alone, which has appends to finish.
                start_new_session=True,
            )
        async with Redis.from_url(f"unix://{self._socket}") as client:
            while self._process.poll() is None:
                with suppress(RedisError):
                    await client.ping()
                    return
                await asyncio.sleep(0.01)
        raise OSError(f"{self._program} stopped as it started. Its reason is in {output}.")

    async def keep_alive(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            if self._process.poll() is not None:
                log.warning("private_redis_stopped", status=self._process.returncode)
                self.stop()
                # The tether is removing the socket's folder.
                await asyncio.sleep(0.2)
                with suppress(OSError):
                    await self.start()

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        self._process.wait()
