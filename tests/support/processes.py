"""Servers as real processes on loopback. Each is ended by its id, by whoever started it."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import redis

HOTCOLD = str(Path(sys.executable).with_name("hotcold"))


def require(*programs):
    """The path of the first of these programs. Without one a test skips, but in CI it fails."""
    for program in programs:
        if path := shutil.which(program):
            return path
    return cannot_test(f"{programs[0]} is not installed")


def cannot_test(reason):
    """Skips the test, but in CI fails it, so that nothing goes untested there unnoticed."""
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    """A port that stays free until its server starts, and while that restarts.

    It lies below those that the system hands out. This process holds the UDP port of the same
    number until it exits, so no other test that runs beside it is given that number.
    """
    while True:
        address = ("127.0.0.1", 12_000 + secrets.randbelow(20_000))
        probe, claim = socket.socket(), socket.socket(type=socket.SOCK_DGRAM)
        with suppress(OSError), probe, claim:
            claim.bind(address)
            probe.bind(address)
            claim.detach()
            return address[1]


def wait_for(condition, seconds=30):
    """Polls until the condition gives something true, and returns that."""
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, f"still false after {seconds} s: {condition}"
        time.sleep(0.02)
    return result


def serve_fails(*flags, status=1, **env):
    """What `hotcold serve` says as it refuses to start."""
    command = [HOTCOLD, "serve", "--port", "0", *map(str, flags)]
    env = {**os.environ, **env}
    done = subprocess.run(command, capture_output=True, text=True, env=env, timeout=60)
    assert done.returncode == status
    assert status == 2 or len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


class _Process:
    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Asks it to stop, and gives its exit status."""
        self.process.terminate()
        return self.process.wait(30)


class ServerProcess(_Process):
    """`hotcold serve` with these flags. Started again, it takes the same port."""

    def __init__(self, folder, *flags, port=0, env=None, program=HOTCOLD):
        self.flags, self.port, self.env, self.program = flags, port, env, program
        self.output = Path(folder) / f"node-{time.monotonic_ns()}.log"

    def start(self):
        with self.output.open("ab") as output:
            before = output.tell()
            command = [self.program, "serve", "--port", str(self.port), *map(str, self.flags)]
            self.process = subprocess.Popen(command, stdout=output, stderr=output, env=self.env)

        def announced():
            said = self.output.read_bytes()[before:].decode(errors="replace")
            assert self.process.poll() is None, said
            return re.search(r"http://[\w.]+:(\d+)\s", said)

        self.port = int(wait_for(announced, 90)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        return self


class RedisProcess(_Process):
    """A Redis that saves each write in `folder`. Started again, it has its data."""

    def __init__(self, folder, *flags):
        self.folder, self.flags, self.port = Path(folder), flags, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url, socket_timeout=5)

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [require("redis-server", "valkey-server"), "--bind", "127.0.0.1"]
        command += ["--port", self.port, "--dir", self.folder, "--logfile", "redis.log"]
        command += ["--save", "", "--appendonly", "yes", "--appendfsync", "always"]
        command += self.flags
        self.process = subprocess.Popen([str(word) for word in command])

        def answers():
            assert self.process.poll() is None, (self.folder / "redis.log").read_text()
            with suppress(redis.RedisError):
                return self.client.ping()

        wait_for(answers)
        return self
