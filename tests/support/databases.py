"""The databases that an archive can be in, and a look into them with none of the product's code."""

import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import zlib
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import psutil
import psycopg

from tests.support.processes import cannot_test, free_port, wait_for

TABLES = ("hotcold_archive", "logs", "matches", "results")


def postgres_folder():
    """Where PostgreSQL's server programs are. Debian keeps them off the PATH."""
    if program := shutil.which("postgres"):
        return Path(program).resolve().parent
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
    return found[-1].parent if found else cannot_test("PostgreSQL is not installed")


class Postgres:
    """A PostgreSQL of the test's own, on loopback. Started again, it has its data."""

    def __init__(self):
        self.programs, self.port, self.process = postgres_folder(), free_port(), None
        self.url, self._names = f"postgresql://hotcold@127.0.0.1:{self.port}/postgres", count()
        # It refuses to run as root, and nobody else may enter root's folders under pytest.
        self._as = {"user": "nobody", "cwd": "/"} if os.getuid() == 0 else {}
        self.folder = Path(tempfile.mkdtemp(prefix="hotcold-postgres-"))
        if self._as:
            shutil.chown(self.folder, "nobody")

    def __enter__(self):
        command = [self.programs / "initdb", self.folder / "data", "--username", "hotcold"]
        command += ["--auth", "trust", "--encoding", "UTF8", "--locale", "C", "--no-sync"]
        subprocess.run(command, check=True, capture_output=True, **self._as)
        return self.start()

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder)

    def start(self):
        command = [self.programs / "postgres", "-D", self.folder / "data", "-p", str(self.port)]
        command += ["-h", "127.0.0.1", "-k", self.folder, "-c", "shared_buffers=32MB"]
        # The archive must ask for itself that its commits reach the disk.
        command += ["-c", "synchronous_commit=off", "-c", "wal_writer_delay=10s"]

        def answers():
            # After a kill, it refuses to start until the last of its old processes has gone.
            if self.process is None or self.process.poll() is not None:
                with (self.folder / "log").open("ab") as log:
                    self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._as)
            with suppress(psycopg.OperationalError):
                return sql(self.url, "SELECT 1")

        wait_for(answers, 60)
        return self

    def kill(self):
        """Every process at once, as a power cut would."""
        for process in self._stopped():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    @contextmanager
    def frozen(self):
        processes = self._stopped()
        try:
            yield
        finally:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    def _stopped(self):
        server = psutil.Process(self.process.pid)
        server.suspend()
        children = server.children()
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.suspend()
        return [*children, server]

    def new_database(self):
        """A schema, which takes far less time to make."""
        name = f"archive{next(self._names)}"
        sql(self.url, "SET synchronous_commit = on", f"CREATE SCHEMA {name}")
        return f"{self.url}?options=-csearch_path%3D{name}"


def connected(url):
    if url.startswith("sqlite"):
        file = url.removeprefix("sqlite:///")
        return closing(sqlite3.connect(file, isolation_level=None, timeout=30))
    return closing(psycopg.connect(url, autocommit=True))


def sql(url, *statements):
    """The rows of the last statement."""
    with connected(url) as connection:
        for statement in statements:
            cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


def archived_logs(url):
    """Each match's stored events, as JSON text."""
    rows = sql(url, "SELECT code, events FROM logs")
    return {code: zlib.decompress(events).split(b"\n") for code, events in rows}


def everything(url):
    """All that the tables hold, as one text."""
    rows = [sql(url, f"SELECT * FROM {table}") for table in TABLES if table != "logs"]
    rows += [zlib.decompress(row[0]) for row in sql(url, "SELECT events FROM tournament_logs")]
    return str(rows) + b"".join(b"".join(log) for log in archived_logs(url).values()).decode()
