import re
import shlex
from types import SimpleNamespace

import ifaddr
import pytest

from hotcold_server.launch import _greeting

ADDRESSES = ["127.0.0.1", ("::1", 0, 0), "192.0.2.7", ("2001:db8::7", 0, 0), ("fe80::7", 0, 2)]


def greeting(host, bound):
    return "\n".join(_greeting(host, bound, SimpleNamespace(description="memory")))


@pytest.mark.parametrize(
    ("host", "bound", "printed"),
    [
        ("0.0.0.0", [("0.0.0.0", 80)], "127.0.0.1:80 192.0.2.7:80"),
        ("::", [("::", 80)], "[::1]:80 [2001:db8::7]:80"),
        ("::0", [("::", 80)], "[::1]:80 [2001:db8::7]:80"),
        ("", [("::", 81), ("0.0.0.0", 80)], "127.0.0.1:80 192.0.2.7:80 [2001:db8::7]:81"),
        ("::1", [("::1", 80)], "[::1]:80"),
        ("den.test", [("192.0.2.7", 80)], "den.test:80"),
    ],
)
def test_the_addresses_printed_are_those_served(host, bound, printed, monkeypatch):
    adapter = ifaddr.Adapter("net", "net", [ifaddr.IP(ip, 8, "net") for ip in ADDRESSES])
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [adapter])
    said = greeting(host, bound)
    assert re.findall(r"http://(\S+)", said) == printed.split()
    assert shlex.split(said.splitlines()[-1])[-1] == printed.split()[0]


async def test_any_loopback_address_is_said_to_be_for_this_machine_only(rig):
    node = await rig.start(host="127.1")
    assert node.addresses == [("127.0.0.1", node.port)]
    assert "Only this machine" in greeting("127.1", node.addresses)
