import asyncio
import gzip

import pytest
from prometheus_client.parser import text_string_to_metric_families


async def test_the_page_is_at_the_root_and_at_every_link_and_takes_no_seat(rig):
    code = await (await rig.player()).create(seats=2)
    _, headers, root = await rig.get("/")
    status, _, linked = await rig.get(f"/m/{code}?view=overlay")
    assert status == 200 and "default-src 'none'" in headers["Content-Security-Policy"]
    assert b'<base href="./"' in root and b'<base href="../"' in linked
    assert len(await rig.export(code)) == 2


async def test_files_are_compressed_and_not_sent_twice(rig):
    _, headers, plain = await rig.get("/static/main.js")
    assert headers["Content-Type"].startswith("text/javascript")
    _, _, packed = await rig.get("/static/main.js", headers={"Accept-Encoding": "br, gzip"})
    assert gzip.decompress(packed) == plain
    status, _, body = await rig.get("/static/main.js", headers={"If-None-Match": headers["ETag"]})
    assert (status, body) == (304, b"")


async def test_head_has_the_length_and_no_body(rig):
    reader, writer = await asyncio.open_connection("127.0.0.1", rig.node.port)
    writer.write(b"HEAD /healthz HTTP/1.0\r\n\r\n")
    answer = await reader.read()
    writer.close()
    assert (
        b" 200 " in answer and b"content-length: 3\r\n" in answer and answer.endswith(b"\r\n\r\n")
    )


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/nothing", 404),
        ("/static/../__init__.py", 404),
        ("/api/matches/ZZZZZZ/events", 404),
        ("/api/matches/%00/events", 404),
        ("/api/matches/CODE/nothing", 404),
        ("/api/matches/CODE/review", 409),
        ("/api/matches/CODE/review?round=2", 404),
        ("/api/matches/CODE/review?round=one", 400),
        ("/api/leaderboard?mode=chess", 400),
        ("/api/leaderboard?mode=reverse", 400),
        ("/api/players/a:b", 400),
        ("/ws", 426),
    ],
)
async def test_what_cannot_be_given_has_its_status(rig, path, status):
    code = await (await rig.player()).create()
    assert (await rig.get(path.replace("CODE", code)))[0] == status


async def test_a_wrong_method_is_told_the_right_ones(rig):
    status, headers, _ = await rig.get("/api/matches", method="DELETE")
    assert (status, headers["Allow"]) == (405, "GET, HEAD, POST")
    assert (await rig.get("/api/daily", method="POST"))[1]["Allow"] == "GET, HEAD"


async def test_only_public_matches_that_have_not_ended_are_listed(rig):
    ana = await rig.player()
    await ana.create()
    finished, lobby = await ana.create(public=True), await ana.create(public=True, seats=3)
    await ana.guess(finished, 37)
    await (await rig.player()).do("join", match=lobby)
    (listed,) = (await rig.json("/api/matches"))["matches"]
    assert (listed["match"], listed["players"], listed["joinable"]) == (lobby, 2, True)


async def test_an_export_is_what_a_spectator_is_sent(rig):
    ana, bob, watcher = [await rig.player() for _ in range(3)]
    code = await ana.create(seats=2, rounds=2, format="sprint")
    await bob.do("join", match=code)
    await ana.guess(code, 50, 37)
    await bob.guess(code, 25, round=2)
    await watcher.do("watch", match=code)
    assert await rig.export(code.lower()) == watcher.events()
    assert [clue.get("value") for clue in watcher.events("clue")] == [50, 37, None]


async def test_metrics_count_what_happened(rig):
    ana = await rig.player()
    code = await ana.create()
    await ana.guess(code, 50, 50)
    await ana.ask("guess", match=code, round=1, value=0)
    await rig.node.matches.tidy()
    families = text_string_to_metric_families((await rig.get("/metrics"))[2].decode())
    values = {(s.name, *s.labels.values()): s.value for one in families for s in one.samples}
    outcomes = [values["hotcold_commands_total", one] for one in ("ok", "repeat", "out_of_range")]
    assert outcomes == [3, 1, 1]
    assert values["hotcold_sockets",] == values["hotcold_live_matches",] == 1
    assert values["hotcold_append_seconds_count",] >= 4
    assert values["hotcold_delivery_seconds_count",] == 1


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"GET /api/daily HTTP/1.1\r\n\r\n", b"200"),
        (b"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}", b"405"),
        (b"hello\r\n", b"400"),
    ],
)
async def test_whoever_has_finished_asking_gets_an_answer(rig, sent, status):
    reader, writer = await asyncio.open_connection("127.0.0.1", rig.node.port)
    writer.write(sent)
    writer.write_eof()
    assert (await reader.read()).split()[1] == status
    writer.close()


@pytest.mark.parametrize("path", ["/abc234", "/ABC234.", "/m/abc234/"])
async def test_a_link_that_is_nearly_right_leads_to_the_match(rig, path):
    assert b'<base href="../"' in (await rig.get(path))[2]
