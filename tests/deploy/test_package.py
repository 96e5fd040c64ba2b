"""A wheel, and an install from git, each give a working `hotcold` away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from hotcold_protocol.client import connect
from hotcold_protocol.client.fetch import fetch
from tests.deploy.guide import finish
from tests.docs.pages import ROOT
from tests.support import processes
from tests.support.processes import ServerProcess, require

PACKAGES = ["clients/hotcold_clients", "protocol/hotcold_protocol", "server/hotcold_server"]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}


@pytest.fixture
def checkout(tmp_path):
    """The source as it is now, committed or not, and as it is after `npm ci`."""
    folder = tmp_path / "checkout"
    for name in ("clients", "protocol", "server"):
        litter = shutil.ignore_patterns("node_modules", "__pycache__")
        shutil.copytree(ROOT / name, folder / name, ignore=litter)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    (folder / "clients/node_modules/tool").mkdir(parents=True)
    (folder / "clients/node_modules/tool/index.js").touch()
    return folder


def wheel(checkout):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=checkout)
    (built,) = checkout.glob("dist/*.whl")
    return built


def repository(checkout):
    git = [require("git"), "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run(*git, "init", cwd=checkout)
    run(*git, "add", ".", cwd=checkout)
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message", "Everything", cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("source", [wheel, repository])
async def test_an_install_has_every_file_and_plays(source, checkout, tmp_path, monkeypatch):
    home = tmp_path / "environment"
    venv.create(home, symlinks=True)
    (site,) = home.glob("lib/*/site-packages")
    # This lends the dependencies, but not the editable hotcold: .pth files do not nest.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    pip = [home / "bin/python", "-m", "pip", "install", "--no-compile", "--no-cache-dir"]
    run(*pip, *offline, source(checkout), cwd=tmp_path)

    installed = {path.name for path in site.iterdir() if path.suffix not in (".pth", ".dist-info")}
    assert installed == {Path(package).name for package in PACKAGES}
    for package in PACKAGES:
        assert files(site / Path(package).name) == files(checkout / package)

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setattr(processes, "HOTCOLD", str(home / "bin/hotcold"))
    where = "import hotcold_server; print(hotcold_server.__file__)"
    assert run(home / "bin/python", "-c", where, cwd=tmp_path).startswith(str(site))
    with ServerProcess(tmp_path, "--memory") as node:
        async with connect(node.url) as ana:
            assert (await finish(await ana.create())).state.ended.winners == (ana.player,)
        assert b"/main.js" in await fetch(node.url, "/")
        script = (checkout / "clients/hotcold_clients/page/main.js").read_bytes()
        assert await fetch(node.url, "/static/main.js") == script


@pytest.mark.parametrize(
    ("machine", "kernel", "has_a_wheel"),
    [
        ("x86_64", "6.1.0-18-amd64", True),
        ("aarch64", "6.8.0-1021-aws", True),
        ("arm64", "24.1.0", True),
        ("armv7l", "6.6.31+rpt-rpi-v7", False),
        ("aarch64", "6.6.31+rpt-rpi-2712", False),
        ("aarch64", "6.1.21-v8+", False),
    ],
)
def test_psycopgs_binary_is_asked_for_only_where_it_has_a_wheel(machine, kernel, has_a_wheel):
    """The last two may be a 32-bit Raspberry Pi OS, which runs on a 64-bit kernel."""
    project = tomllib.loads(Path(__file__).parents[2].joinpath("pyproject.toml").read_text("utf-8"))
    plain, binary = (
        Requirement(line) for line in project["project"]["dependencies"] if "psycopg" in line
    )
    assert plain.marker is None and not plain.extras
    asked = binary.marker.evaluate({"platform_machine": machine, "platform_release": kernel})
    assert asked is has_a_wheel
