"""deploy/online/install.sh, on a made-up machine whose programs only note their arguments."""

import os
import re
import shutil
import subprocess

import pytest

from tests.deploy.guide import DEPLOY

STAND_INS = {
    "id": '[ "$1" = -u ] && echo "${UID_IS:-0}"',
    "apt-get": 'cd "$R/etc/caddy"; [ -e Caddyfile ] || echo "root * /usr/share/caddy" > Caddyfile',
    "python3": 'mkdir -p "$R/opt/hotcold/bin" && cp "$R/bin/pip" "$R/opt/hotcold/bin"',
    **dict.fromkeys(("pip", "useradd", "systemctl", "curl", "redis-server"), ""),
}


class Machine:
    def __init__(self, root):
        self.root, self.caddyfile = root, root / "etc/caddy/Caddyfile"
        for folder in ("bin", "etc/caddy", "etc/systemd/system", "var/lib/hotcold/games"):
            (root / folder).mkdir(parents=True)
        for name, does in STAND_INS.items():
            note = f'echo "{name} $*" >> "$R/calls"; case "{name} $*" in $FAILS) exit 1;; esac'
            (root / "bin" / name).write_text(f"#!/bin/sh\n{note}\n{does}\n")
            (root / "bin" / name).chmod(0o755)
        self.script = shutil.copytree(DEPLOY, root / "checkout/deploy") / "online/install.sh"
        moved = re.sub(
            r" /(etc|opt|var)/|^/(opt)/", self._moved, self.script.read_text(), flags=re.M
        )
        self.script.write_text(moved)

    def _moved(self, path):
        return path[0].replace("/", f"{self.root}/", 1)

    def install(self, domain="play.example.org", **env):
        (self.root / "calls").write_text("")
        env |= {"R": str(self.root), "PATH": f"{self.root / 'bin'}:{os.defpath}"}
        done = subprocess.run(["sh", self.script, domain], env=env, capture_output=True, text=True)
        self.said, self.calls = done.stdout + done.stderr, (self.root / "calls").read_text()
        return done.returncode


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_an_empty_machine_gets_a_link_from_a_domain_as_it_is_pasted(machine):
    assert machine.install(" https://Play.Example.org/") == 0, machine.said
    assert "https://play.example.org/" in machine.said
    assert "\nplay.example.org {\n" in machine.caddyfile.read_text()
    units = {unit.name for unit in (machine.root / "etc/systemd/system").iterdir()}
    assert units == {"hotcold@.service", "hotcold-backup.service", "hotcold-backup.timer"}
    assert "enable --now hotcold@8765 hotcold-backup.timer caddy" in machine.calls


def test_an_upgrade_backs_up_first_and_keeps_what_was_added_to_caddy(machine):
    machine.install()
    edited = machine.caddyfile.read_text() + "other.example.org {\n}\n"
    machine.caddyfile.write_text(edited)
    assert machine.install() == 0
    steps = "pip wheel.*start hotcold-backup.*stop hotcold@8765.*pip install.*enable --now"
    assert re.search(steps, machine.calls, re.DOTALL)
    assert machine.caddyfile.read_text() == edited


@pytest.mark.parametrize("fails", ["pip wheel*", "systemctl start hotcold-backup*"])
def test_an_upgrade_that_cannot_begin_leaves_the_node_running(machine, fails):
    machine.install()
    assert machine.install(FAILS=fails) == 1
    assert "stop" not in machine.calls and "pip install" not in machine.calls


def test_a_node_that_does_not_start_is_no_success(machine):
    assert machine.install(FAILS="curl*") == 1
    assert "https://" not in machine.said


def test_nothing_is_changed_without_a_domain_or_root_or_over_another_site(machine):
    for domain in ("", "two words", "example.org/games"):
        assert machine.install(domain) == 1 and "apt-get" not in machine.calls
    assert machine.install(UID_IS="1000") == 1 and "apt-get" not in machine.calls
    machine.caddyfile.write_text("blog.example.org {\n}\n")
    assert machine.install() == 1 and "apt-get" not in machine.calls
