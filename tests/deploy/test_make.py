"""The Makefile and deploy/setup, on a made-up machine whose programs only note their arguments."""

import os
import shutil
import subprocess

import pytest

from tests.docs.pages import ROOT
from tests.support.processes import HOTCOLD, require

PYTHON = """case "$*" in
    *print*) echo {version} ;;
    *"< (3, 11)"*) exit {too_old} ;;
    *ensurepip*) exit {no_venv} ;;
    "-m venv"*) rm -rf .venv; mkdir -p .venv/bin
        for name in python hotcold ruff mypy lint-imports pytest; do
            cp ../noting .venv/bin/$name
        done ;;
esac"""


class Machine:
    """A checkout, and a PATH on which nothing can reach a real package manager."""

    def __init__(self, folder):
        self.folder, self.checkout, self.bin = folder, folder / "checkout", folder / "bin"
        self.bin.mkdir()
        shutil.copytree(ROOT / "deploy/setup", self.checkout / "deploy/setup")
        for name in ("Makefile", "pyproject.toml"):
            shutil.copy(ROOT / name, self.checkout)
        for name in ("sh", "env", "make", "cmp", "cp", "mkdir", "rm", "touch", "true"):
            (self.bin / name).symlink_to(require(name))
        # This machine's own PostgreSQL is not the made-up one's.
        script = self.checkout / "deploy/setup/programs.sh"
        script.write_text(script.read_text().replace("/usr/lib/", f"{folder}/lib/"))
        self.program("../noting")
        self.program("id", "echo 0")
        # The Makefile also looks in /sbin, where Alpine has a real apk.
        self.program("apk", "exit 1")
        self.python()

    def program(self, name, script=""):
        file = self.bin / name
        file.write_text(f'#!/bin/sh\necho "${{0##*/}}" "$@" >> "{self.folder}/calls"\n{script}\n')
        file.chmod(0o755)

    def python(self, name="python3", version="3.11", too_old=0, no_venv=0):
        self.program(name, PYTHON.format(version=version, too_old=too_old, no_venv=no_venv))

    def manager(self, name, package, program):
        """A package manager that has this one package."""
        (self.bin / "apk").unlink()
        gives = f'cp "{self.folder}/noting" "{self.bin}/{program}"'
        self.program(name, f'case "$*" in *" {package}") {gives} ;; *) exit 1 ;; esac')

    def run(self, *command, **env):
        """Gives the exit status, and keeps what was `said` and the `calls` that were made."""
        (self.folder / "calls").write_text("")
        done = subprocess.run(
            command,
            cwd=self.checkout,
            env={"PATH": str(self.bin), **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.said, self.calls = done.stdout, (self.folder / "calls").read_text().splitlines()
        return done.returncode

    def install(self, *programs):
        return self.run("sh", "deploy/setup/programs.sh", *programs)

    def called(self, words):
        return [call for call in self.calls if words in call]

    def ready_for_tests(self):
        for name in ("redis-server", "chromium", "nginx", "node", "git", "systemd-analyze"):
            self.program(name)
        self.program("npm", "mkdir -p node_modules/.bin; cp ../../noting node_modules/.bin/biome")
        (self.checkout / "bench/peers").mkdir(parents=True)
        (self.checkout / "clients").mkdir()
        (self.checkout / "clients/package-lock.json").write_text("{}")


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_run_installs_once_and_again_when_the_project_changes(machine):
    assert machine.run("make", "run") == 0
    assert machine.called("pip install")[0].endswith("--editable .")
    assert machine.calls[-1] == "hotcold serve"
    machine.run("make", "run")
    assert not machine.called("pip install")
    os.utime(machine.checkout / ".venv/installed", (1, 1))
    machine.run("make", "run")
    assert machine.called("pip install")
    assert not machine.called("-m venv")


def test_an_environment_whose_python_is_gone_is_made_again(machine):
    machine.run("make", "run")
    (machine.checkout / ".venv/bin/python").unlink()
    assert machine.run("make", "run") == 0
    assert machine.called("pip install")


def test_a_failed_install_is_tried_again(machine):
    machine.program("../noting", "exit 1")
    for _ in range(2):
        assert machine.run("make", "run") != 0
        assert machine.called("pip install")


def test_only_the_command_line_sets_the_host_and_port(machine):
    machine.run("make", "run", "HOST=0.0.0.0", "PORT=9000")
    assert machine.calls[-1] == "hotcold serve --host 0.0.0.0 --port 9000"
    machine.run("make", "run", HOST="laptop", PORT="3000")
    assert machine.calls[-1] == "hotcold serve"


@pytest.mark.parametrize(
    ("python", "message"),
    [
        ({"version": "3.9", "too_old": 1}, "needs Python 3.11 or later, and python3 is 3.9"),
        ({"version": "3.12", "no_venv": 1}, "apt-get install python3.12-venv"),
    ],
)
def test_a_python_that_will_not_do_is_explained(machine, python, message):
    machine.python(**python)
    assert machine.run("make", "run") != 0
    assert message in machine.said
    assert not (machine.checkout / ".venv").exists()


def test_a_newer_python_beside_an_old_one_is_found(machine):
    machine.python(version="3.9", too_old=1)
    machine.python("python3.12", version="3.12")
    assert machine.run("make", "run") == 0
    assert machine.called("python3.12 -m venv")


def test_run_plays_in_memory_where_redis_cannot_be_installed(machine, tmp_path):
    machine.run("make", "run")
    (machine.checkout / ".venv/bin/hotcold").write_text(f'#!/bin/sh\nexec "{HOTCOLD}" "$@"')
    env = {"PATH": str(machine.bin), "XDG_DATA_HOME": str(tmp_path), "HOME": str(tmp_path)}
    command = ["make", "--directory", machine.checkout, "run", "PORT=0"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as make:
        try:
            assert "memory" in next(line for line in make.stdout if "Games are kept" in line)
        finally:
            make.terminate()


def test_run_installs_no_redis_for_another_store(machine):
    machine.run("make", "run", "HOTCOLD_MEMORY=1")
    assert "redis" not in machine.said
    assert machine.calls[-1] == "hotcold serve"


@pytest.mark.parametrize(
    ("manager", "package", "program"),
    [
        ("apt-get", "redis-server", "redis-server"),
        ("dnf", "valkey", "valkey-server"),
        ("dnf", "redis", "redis-server"),
        ("pacman", "valkey", "valkey-server"),
        ("apk", "redis", "redis-server"),
        ("brew", "redis", "redis-server"),
    ],
)
def test_redis_is_installed_once_by_the_command_that_was_shown(machine, manager, package, program):
    machine.manager(manager, package, program)
    assert machine.install("redis-server") == 0
    assert machine.called(f"{manager} ")[-1] in machine.said
    assert machine.install("redis-server") == 0
    assert (machine.said, machine.calls) == ("", [])


@pytest.mark.parametrize(
    ("program", "package", "installed"),
    [
        ("firefox", "firefox-esr", "firefox-esr"),
        ("WebKitWebDriver", "webkit2gtk-driver", "WebKitWebDriver"),
        ("Xvfb", "xvfb", "Xvfb"),
    ],
)
def test_make_installs_the_other_browsers_by_debians_names(machine, program, package, installed):
    machine.manager("apt-get", package, installed)
    machine.run("make", "programs")
    assert (machine.bin / installed).exists()
    assert f"Could not install {program}" not in machine.said


def test_make_installs_postgresql_once_and_finds_it_where_debian_puts_it(machine):
    (machine.folder / "lib/postgresql/17/bin").mkdir(parents=True)
    machine.manager("apt-get", "postgresql", "../lib/postgresql/17/bin/postgres")
    machine.run("make", "programs")
    assert "starts a postgresql service" in machine.said
    assert "Could not install postgres" not in machine.said
    assert machine.install("postgres") == 0 and machine.calls == []


@pytest.mark.parametrize("server", ["redis-server", "nginx"])
def test_a_service_that_debian_starts_is_announced_and_turned_off(machine, server):
    machine.manager("apt-get", server, server)
    machine.program("systemctl")
    machine.install(server)
    assert f"starts a {server} service" in machine.said
    assert machine.calls[-2:] == [f"systemctl disable --quiet {server}", f"systemctl stop {server}"]


def test_a_user_installs_through_sudo_and_is_told_if_there_is_none(machine):
    machine.manager("dnf", "nginx", "nginx")
    machine.program("id", "echo 1000")
    assert machine.install("nginx") == 1
    assert "Could not install nginx: that takes root" in machine.said
    machine.program("sudo", 'shift; exec "$@"')
    assert machine.install("nginx") == 0
    assert machine.called("sudo -n dnf install")


def test_one_missing_package_does_not_hold_up_the_next(machine):
    machine.manager("apt-get", "nodejs", "node")
    assert machine.install("chromium", "node") == 1
    assert "Could not install chromium" in machine.said
    assert (machine.bin / "node").exists()


def test_make_test_runs_every_check_and_fails_if_any_does(machine):
    machine.ready_for_tests()
    assert machine.run("make", "test") == 0, machine.said
    assert machine.called("--editable .[dev]")
    checks = ["ruff check", "ruff format --check", "mypy", "lint-imports"]
    checks += ["npm ci", "npm run check", "biome ci", "pytest -n 4"]
    assert [check for check in checks if not machine.called(check)] == []
    machine.program("npm", "exit 1")
    assert machine.run("make", "test") != 0


def test_no_npm_is_a_skip_at_home_and_a_failure_in_ci(machine):
    assert machine.run("sh", "deploy/setup/javascript.sh") == 0
    assert "JavaScript was not checked" in machine.said
    assert machine.run("sh", "deploy/setup/javascript.sh", CI="true") == 1
