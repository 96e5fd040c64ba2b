"""A Redis of the node's own: a child process on a Unix socket that saves every append."""

import asyncio
import fcntl
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import IO

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from hotcold_server.logs import log
from hotcold_server.redis.embedded.folder import GameFiles
from hotcold_server.redis.embedded.programs import ENVIRONMENT, Program

LEAST_FREE_BYTES = 2**16
LONGEST_WAIT_SECONDS = 5
LONGEST_LOG_BYTES = 2**20
ADMIN_SECONDS = 10
REWRITE_PERCENT, REWRITE_FROM_BYTES = 20, 2**24
"""How much Redis's file may grow before it is written again. Redis's own rule lets it double, and
a start reads every match that has passed through since the last rewrite, archived or not."""

_NODE_SOCKET, _ADMIN_SOCKET = "redis.sock", "admin.sock"

_FLAGS = (
    *("--port", "0", "--save", "", "--loglevel", "warning"),
    *("--appendonly", "yes", "--appendfsync", "always"),
    # Plain commands, which every build reads. An RDB preamble ties a folder to its own.
    *("--aof-use-rdb-preamble", "no"),
    *("--auto-aof-rewrite-percentage", str(REWRITE_PERCENT)),
    *("--auto-aof-rewrite-min-size", str(REWRITE_FROM_BYTES)),
)
_ROUTINE = (
    r"$|WARNING|oO0OoO0OoO0Oo|(Redis|Valkey) version=|Configuration loaded|Server initialized"
)

# Redis replaces the shell. The subshell waits for the node's end of a pipe to close, which
# happens even when the node is killed outright, and then stops Redis.
_TETHER = 'exec 3<&0; (read -r _ <&3; kill $$; rm -rf "$0") >/dev/null 2>&1 & exec "$@"'


class FolderInUse(OSError):
    """Another node has the folder, and its Redis is at `socket`."""

    def __init__(self, folder: Path, socket: str) -> None:
        super().__init__(
            f"Another hotcold is already using {folder}: a server, an admin command, or a "
            "`hotcold play` that runs its own. Stop that one first, or give this one its own "
            "--data-dir."
        )
        self.socket = socket


def _locked(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def has_node(folder: Path) -> bool:
    """Whether a node is serving the folder. It takes no lock, which would keep a node out."""
    with suppress(OSError):
        socket = Path((folder / "node.lock").read_text())
        return socket.name == _NODE_SOCKET and socket.exists()
    return False


async def _claim(folder: Path, claim: IO[str], for_node: bool) -> None:
    """Takes the folder. A node gives an admin command that has it some time to finish."""
    give_up = time.monotonic() + ADMIN_SECONDS
    while not _locked(claim):
        socket = (folder / "node.lock").read_text()
        if not (for_node and socket.endswith(_ADMIN_SOCKET)) or time.monotonic() > give_up:
            raise FolderInUse(folder, socket)
        await asyncio.sleep(0.05)


@asynccontextmanager
async def private_redis(
    program: Program, folder: Path, for_node: bool = True, meanwhile: Sequence[str] = ()
) -> AsyncIterator["PrivateRedis"]:
    """Runs Redis on the folder, and again if it dies. The modules that are named in `meanwhile`
    are imported while it loads the games, since either can take a second."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "node.lock").open("a+") as claim, (folder / "redis.lock").open("a") as in_use:
        await _claim(folder, claim, for_node)
        # Not in the data folder, because a socket's path must be short.
        socket = Path(tempfile.mkdtemp(prefix="hotcold-"))
        socket /= _NODE_SOCKET if for_node else _ADMIN_SOCKET
        try:
            # Written over, not emptied first: a full disk may not give the block back.
            with (folder / "node.lock").open("r+") as note:
                note.write(str(socket))
                note.truncate()
        except OSError as error:
            socket.parent.rmdir()
            raise OSError(error.errno, error.strerror, str(folder)) from None
        # Redis inherits this second lock, so one that is still shutting down is waited for.
        while not _locked(in_use):
            await asyncio.sleep(0.05)
        child = PrivateRedis(program, folder.resolve(), socket, in_use.fileno())
        try:
            await child.start(meanwhile)
            watching = asyncio.create_task(child.keep_alive())
            try:
                yield child
            finally:
                watching.cancel()
        finally:
            child.stop()
            shutil.rmtree(socket.parent, ignore_errors=True)


class PrivateRedis:
    def __init__(self, program: Program, folder: Path, socket: Path, lock: int) -> None:
        self.socket = socket
        self._program, self._folder, self._lock = program, folder, lock
        self._files = GameFiles(folder)
        self._process: subprocess.Popen[bytes] | None = None
        self._output = _Output(folder / "redis.log")

    @property
    def warnings(self) -> tuple[str, ...]:
        if not self._output.said("short read"):
            return ()
        return (
            f"The games in {self._folder} ended in the middle of a write, and are kept up to "
            "there. After a crash or a power cut that loses nothing that was confirmed. If the "
            "files were cut short in some other way, later games are missing: restore a backup.",
        )

    async def start(self, meanwhile: Sequence[str] = ()) -> None:
        self._files.require_whole()
        self.socket.parent.mkdir(mode=0o700, exist_ok=True)
        command = [self._program.path, "--unixsocket", str(self.socket), *_FLAGS]
        self._process = process = subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, str(self.socket.parent), *command],
            cwd=self._folder,
            env={**os.environ, **ENVIRONMENT},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[self._lock],
            umask=0o077,
            # Ctrl-C must reach the node alone, which has appends to finish.
            start_new_session=True,
        )
        assert process.stdout
        self._output.follow(process.stdout)
        for module in meanwhile:
            import_module(module)
        async with Redis(unix_socket_path=str(self.socket), retry=Retry(NoBackoff(), 0)) as client:
            while process.poll() is None:
                with suppress(RedisError):
                    await client.ping()
                    self._files.note(self._files.sizes())
                    if not self._files.portable:
                        await _make_portable(client)
                    return
                await asyncio.sleep(0.01)
        self.stop()
        raise OSError(f"{self._program.path} stopped as it started: {self._why_stopped()}")

    async def keep_alive(self) -> None:
        while True:
            await self._note_sizes_while_running()
            self.stop()
            cause, wait = self._why_stopped(), 0.2
            log.warning("private_redis_stopped", cause=cause)
            while True:
                # The tether is removing the socket's folder.
                await asyncio.sleep(wait)
                # It would start on a full disk, and stop again at the next guess.
                if self._disk_is_full():
                    continue
                try:
                    await self.start()
                    break
                except OSError as error:
                    wait = min(2 * wait, LONGEST_WAIT_SECONDS)
                    if cause != (cause := str(error)):
                        log.warning("private_redis_stopped", cause=cause)

    def stop(self) -> None:
        if process := self._process:
            assert process.stdin
            process.stdin.close()
            ended_well = process.wait() == 0
            self._output.finish()
            self._process = None
            if ended_well:
                self._files.note(self._files.sizes())

    async def _note_sizes_while_running(self) -> None:
        sizes = self._files.sizes()
        for tick in count(1):
            await asyncio.sleep(0.5)
            if self._process is None or self._process.poll() is not None:
                return
            if tick % 10 == 0:
                # The sizes of a while ago: a copy made just now must not seem to be cut short.
                self._files.note(sizes)
                sizes = self._files.sizes()

    def _disk_is_full(self) -> bool:
        with suppress(OSError):
            return shutil.disk_usage(self._folder).free < LEAST_FREE_BYTES
        return False

    def _why_stopped(self) -> str:
        if self._output.said("No space left") or self._disk_is_full():
            return f"the disk of {self._folder} is full. Games go on when it has room."
        if self._output.said("RDB format version|Wrong signature|Bad file format.*base.rdb"):
            return (
                f"the games in {self._folder} were saved by another build of Redis or Valkey, in "
                f"an RDB format that this one ({self._program.version}) cannot read. Run hotcold "
                "once with that build first on PATH: it converts the folder, for any build to open."
            )
        return f"{self._output.last_words() or 'it gave no reason'} (see {self._output.file})"


async def _make_portable(client: Redis) -> None:
    """Has Redis write its base file again, as commands."""
    await client.bgrewriteaof()
    while (await client.info("persistence"))["aof_rewrite_in_progress"]:
        await asyncio.sleep(0.02)


class _Output:
    """What Redis prints. It passes through the node, because a full disk cannot take the reason."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._lines: deque[str] = deque(maxlen=50)
        self._reader = threading.Thread()

    def follow(self, pipe: IO[bytes]) -> None:
        self._lines.clear()
        with suppress(OSError):
            if self.file.stat().st_size > LONGEST_LOG_BYTES:
                self.file.replace(self.file.with_suffix(".log.old"))
        self._reader = threading.Thread(target=self._copy, args=[pipe], daemon=True)
        self._reader.start()

    def finish(self) -> None:
        self._reader.join(timeout=1)

    def said(self, pattern: str) -> bool:
        return any(re.search(pattern, line) for line in list(self._lines))

    def last_words(self) -> str:
        """The last lines, less their dates and the advice that Redis gives at every start."""
        lines = [line.partition(" # ")[2] or line for line in list(self._lines)]
        return " ".join([line for line in lines if not re.match(_ROUTINE, line)][-2:])

    def _copy(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                self._lines.append(line.decode(errors="replace").strip())
                with suppress(OSError), self.file.open("ab") as file:
                    file.write(line)
