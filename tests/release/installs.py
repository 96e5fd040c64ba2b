"""The released hotcold, installed beside today's from the repository's history."""

import fcntl
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import NamedTuple

from tests.support.processes import cannot_test, require

RELEASED_COMMIT = "70baee182b58081c6431ffceaa613df4ec1801b3"
REPOSITORY = Path(__file__).parents[2]


class Install(NamedTuple):
    python: str
    program: str

    def run(self, *arguments, env=None):
        """What `hotcold` prints with these arguments. It has to succeed."""
        return output_of(self.program, *arguments, env=env)


def output_of(*command, env=None, cwd=None):
    done = subprocess.run(
        [str(word) for word in command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=90,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_release(folder):
    """Installs it in this folder, unless another process of the same test run has done so."""
    git = [require("git"), "-C", REPOSITORY]
    if subprocess.run([*git, "cat-file", "-e", RELEASED_COMMIT], capture_output=True).returncode:
        cannot_test(f"the released commit {RELEASED_COMMIT[:7]} is not in this copy's git history")
    home, installed = folder / "venv", folder / "installed"
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not installed.exists():
            output_of(*git, "archive", "--output", folder / "source.zip", RELEASED_COMMIT)
            shutil.unpack_archive(folder / "source.zip", folder / "source")
            _install(folder / "source", home)
            installed.touch()
    return Install(str(home / "bin/python"), str(home / "bin/hotcold"))


def _install(source, home):
    """Makes a venv that has this hotcold, and borrows all else from the current one."""
    output_of(sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=source)
    (wheel,) = source.glob("dist/*.whl")
    venv.create(home, clear=True, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--isolated", "--python", home / "bin/python"]
    output_of(*pip, "install", "--no-deps", "--no-index", "--disable-pip-version-check", wheel)
    # Python does not read the .pth files of a folder that is added this way, and it is one of
    # those that makes today's editable install importable.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
