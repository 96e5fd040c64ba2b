"""A Redis that a node is given either works, or is refused at the start in one line."""

import asyncio
import socket
import subprocess

import pytest
import redis
from structlog.testing import capture_logs

from hotcold_server.redis import shards
from hotcold_server.redis.endpoint import read_url
from hotcold_server.redis.safety.checks import LEAST_ACL
from hotcold_server.storage import StoreConfig, open_store
from tests.docs.pages import page
from tests.support.nodes import Rig
from tests.support.processes import (
    HOTCOLD,
    RedisProcess,
    free_port,
    require,
    serve_fails,
    wait_for,
)


async def plays_a_race(url):
    """Across two nodes, with the records and the listing. Gives a player's id."""
    async with Rig(StoreConfig(redis=url)) as rig:
        nodes = [await rig.start(), await rig.start()]
        ana, bob = [await rig.player(node=node) for node in nodes]
        code = await ana.create(seats=2, public=True)
        assert len((await rig.json("/api/matches"))["matches"]) == 1
        await bob.do("join", match=code)
        await bob.guess(code, 37)
        await ana.guess(code, 37)
        await bob.wait_for(type="match_ended")
        await ana.do("quick", bot="easy")
        assert (await ana.do("get_stats"))["profile"]["matches"] == 1
        assert (await rig.get("/healthz"))[0] == 200
        return ana.id


def as_user(server, rules):
    server.client.execute_command("ACL", "SETUSER", "game", "on", ">hunter2", *rules.split())
    return f"redis://game:hunter2@127.0.0.1:{server.port}"


def test_a_replica_is_refused(redis_server, tmp_path):
    with RedisProcess(
        tmp_path / "replica", "--replicaof", "127.0.0.1", redis_server.port
    ) as replica:
        assert "it is a replica" in serve_fails("--redis", replica.url)


def test_a_sentinel_is_refused(tmp_path):
    port, settings = free_port(), tmp_path / "sentinel.conf"
    settings.write_text(f"bind 127.0.0.1\nport {port}\n")
    command = [require("redis-server", "valkey-server"), settings, "--sentinel"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as sentinel:
        try:
            wait_for(lambda: "Sentinel" in serve_fails("--redis", f"redis://127.0.0.1:{port}"))
        finally:
            sentinel.kill()


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("~hc:* +@all", "use the channels hc:*"),
        ("~other:* &* +@all", "the keys hc:*"),
        ("%R~hc:* &* +@all", "the keys hc:*"),
        ("~* &* +@all -xadd -time", "run XADD, TIME"),
        ("~* &* +@all -@scripting", "run scripts"),
        ("~* &* +@all -@pubsub", "SSUBSCRIBE"),
    ],
)
async def test_a_user_who_may_not_do_enough_is_told_what_is_missing(redis_server, rules, cause):
    said = await why_not(as_user(redis_server, rules))
    assert cause in said and LEAST_ACL in said and "hunter2" not in said


async def test_the_guides_acl_is_enough_for_everything(redis_server, tmp_path):
    assert LEAST_ACL in page("operating.md")
    url = as_user(redis_server, LEAST_ACL)
    with capture_logs() as said:
        player = await plays_a_race(url)
    assert said == []
    for words in (["dump", tmp_path / "all"], ["rebuild"]):
        subprocess.run([HOTCOLD, "admin", *words, "--redis", url], check=True)
    to_erase = "+bgrewriteaof +bgsave +config|get"
    assert to_erase in page("backup.md")
    url = as_user(redis_server, f"{LEAST_ACL} {to_erase}")
    subprocess.run([HOTCOLD, "admin", "forget", player, "--redis", url], check=True)


@pytest.mark.parametrize(
    "query", ["?max_connections=10", "?decode_responses=True", "?ssl=false", "/0?protocol=3", " "]
)
async def test_options_meant_for_other_programs_change_nothing(redis_server, query):
    await plays_a_race(redis_server.url + query)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        *((f"redis://:s3cret{mark}part@127.0.0.1", "%2F") for mark in ("/", "?", "#", "?a=")),
        ("redis://user:1234/s3cret@127.0.0.1", "%2F"),
        ("redis://:s3cret@s3cret/part@127.0.0.1", "%2F"),
        ("redis://:s3cret", "not a Redis URL"),
        ("redis://:[s3cret@127.0.0.1", "not a Redis URL"),
        ("s3cret@127.0.0.1", "not a Redis URL"),
        ("redis://:s3cret@127.0.0.1?db=one", "option db"),
        ("redis://:s3cret@127.0.0.1?colour=red", "option colour"),
        ("redis://:s3cret@127.0.0.1?ssl_ca_certs=a", "option ssl_ca_certs"),
        ("rediss://:s3cret@127.0.0.1?ssl_cert_reqs=maybe", "Certificate Requirements"),
    ],
)
def test_a_url_that_cannot_be_used_says_why_and_keeps_its_password(url, cause):
    with pytest.raises(OSError, match=cause) as refusal:
        read_url(url)
    assert "s3cret" not in str(refusal.value) and "1234" not in str(refusal.value)


def test_an_at_sign_is_allowed_where_it_cannot_end_a_password():
    assert read_url("unix:///run/redis@1/socket").description == "/run/redis@1/socket"
    assert read_url("redis://localhost?password=a@b").description == "localhost:6379"
    assert read_url("redis://:a@b%2F@[::1]:7").description == "[::1]:7"


async def test_a_server_that_says_nothing_is_said_to(monkeypatch):
    monkeypatch.setattr(shards, "TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        place = StoreConfig(redis=f"redis://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(OSError, match="no answer in time"):
            async with open_store(place):
                pass


@pytest.mark.parametrize(
    ("announced", "url"),
    [("localhost", "rediss://localhost:{}?"), ("", "redis://localhost:{}?ssl=true&")],
)
async def test_a_tls_cluster_with_a_certificate_for_its_name_works(tmp_path, announced, url):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    request += f" -addext subjectAltName=DNS:localhost -keyout {key} -out {certificate}"
    subprocess.run([require("openssl"), *request.split()], check=True, capture_output=True)
    settings = {
        "tls-port": port,
        "tls-cluster": "yes",
        "tls-auth-clients": "no",
        "tls-key-file": key,
        "tls-cert-file": certificate,
        "tls-ca-cert-file": certificate,
        "cluster-enabled": "yes",
        "cluster-port": free_port(),
        "cluster-announce-ip": "127.0.0.1",
        "cluster-announce-hostname": announced,
    }
    flags = [word for name, value in settings.items() for word in (f"--{name}", value)]
    with RedisProcess(tmp_path / "redis", *flags) as server:
        client = redis.Redis(port=server.port, protocol=2)
        client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        wait_for(lambda: b"cluster_state:ok" in client.execute_command("CLUSTER", "INFO"))
        trusting = f"{url.format(port)}ssl_ca_certs={certificate}"
        await plays_a_race(trusting)
        dump = [HOTCOLD, "admin", "dump", "-", "--redis", trusting]
        assert b'"matches":2' in await asyncio.to_thread(subprocess.check_output, dump)
        assert "certificate" in serve_fails("--redis", url.format(port))


async def test_a_user_who_may_not_ask_how_redis_is_set_up_is_refused(redis_server):
    said = await why_not(as_user(redis_server, f"{LEAST_ACL} -info"))
    assert "+info" in said and "--allow-data-loss" in said


async def test_every_script_names_a_key_as_some_managed_services_demand(redis_server):
    with redis_server.client.monitor() as monitor:
        await plays_a_race(redis_server.url)
        redis_server.client.echo("done")
        commands = iter(lambda: monitor.next_command()["command"], "ECHO done")
        counts = {command.split()[2] for command in commands if command.startswith("EVALSHA")}
    assert counts and "0" not in counts


async def why_not(url):
    with pytest.raises(OSError) as refused:
        async with open_store(StoreConfig(redis=url)):
            pass
    return str(refused.value)


async def test_a_url_that_is_nearly_right_is_told_what_it_lacks(redis_server, rig, monkeypatch):
    assert "database is not a number" in await why_not(f"{redis_server.url}/games")
    assert "is not Redis" in await why_not(f"redis://127.0.0.1:{rig.node.port}")
    redis_server.client.config_set("requirepass", "hunter2")
    assert "wants a password" in await why_not(redis_server.url)
    monkeypatch.setattr(shards, "TIMEOUT", 0.1)
    assert "If it has no TLS" in await why_not(redis_server.url.replace("redis:", "rediss:"))
