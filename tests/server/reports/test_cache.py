import asyncio
import time

import pytest

from hotcold_server import limits
from hotcold_server.reports import cache
from hotcold_server.runtime.workers import Workers
from hotcold_server.web import connection
from tests.support.nodes import eventually


class HeldWorkers:
    """Runs reports in this process, once `go` is set, and counts them."""

    def __init__(self):
        self.jobs, self.dropped, self.go = 0, 0, asyncio.Event()

    async def run(self, job, *arguments):
        self.jobs += 1
        try:
            await self.go.wait()
        except asyncio.CancelledError:
            self.dropped += 1
            raise
        return job(*arguments)


@pytest.fixture
def workers(rig, monkeypatch):
    held = HeldWorkers()
    monkeypatch.setattr(rig.node._report_workers, "run", held.run)
    return held


async def finished(rig):
    ana = await rig.player()
    code = await ana.create()
    await ana.guess(code, 50, 37)
    return ana, code


@pytest.mark.parametrize("report", ["review", "guesses.csv"])
async def test_a_class_that_downloads_a_report_has_it_made_once(rig, workers, report):
    ana, code = await finished(rig)
    path = f"/api/matches/{code}/{report}"
    together = asyncio.gather(*(rig.get(path) for _ in range(4)))
    await eventually(lambda: workers.jobs)
    workers.go.set()
    bodies = {body for _, _, body in await together}
    await ana.do("rematch", match=code)
    assert bodies == {(await rig.get(path))[2]} and workers.jobs == 1


async def test_a_report_of_an_open_match_has_its_latest_guess(rig, workers):
    workers.go.set()
    ana = await rig.player()
    code = await ana.create()
    for lines, value in enumerate((50, 25), start=2):
        await ana.guess(code, value)
        assert len((await rig.get(f"/api/matches/{code}/guesses.csv"))[2].splitlines()) == lines


async def test_a_report_that_takes_long_holds_up_no_bot_and_is_not_cut_off(rig, workers):
    ana, code = await finished(rig)
    download = asyncio.create_task(rig.get(f"/api/matches/{code}/review"))
    await eventually(lambda: workers.jobs)
    for _ in range(2 * limits.SILENCE_SECONDS):
        await rig.node.http.count_a_second()

    race = await ana.create(seats=2)
    await ana.do("add_bot", match=race, level="easy")
    rig.ahead_ms += 30_000
    await ana.wait_for(type="clue", match=race)
    workers.go.set()
    assert (await download)[0] == 200


async def test_a_review_larger_than_a_reader_may_lag_does_not_close_the_socket(
    rig, workers, monkeypatch
):
    large = b'"' + b"x" * (14 * limits.UNSENT_BYTES) + b'"'
    monkeypatch.setattr(cache, "make_report", lambda *_: cache.Report(large, True, None))
    workers.go.set()
    _, code = await finished(rig)
    reader = await rig.socket(max_size=None)
    await reader.ask("hello")
    assert len((await reader.do("get_review", match=code))["review"]) == len(large) - 2
    await reader.do("watch", match=code)


async def test_slow_commands_take_turns_and_no_guess_waits_for_them(rig, workers, monkeypatch):
    monkeypatch.setattr(limits, "SLOW_COMMANDS", 3)
    ana = await rig.player()
    code = await ana.create(rounds=2)
    await ana.send("guess", match=code, round=1, value=37)
    slow = [await ana.send("get_review", match=code)]
    slow += [await ana.send("get_qr", text="🙂" * 30) for _ in range(2)]
    assert (await ana.ask("get_qr", text="one more"))["code"] == "rate_limited"
    assert (await ana.ask("get_stats"))["code"] == "rate_limited"
    await ana.wait_for(type="round_started", round=2)
    await ana.guess(code, 50, round=2)
    await eventually(lambda: workers.jobs)
    assert workers.jobs == 1
    workers.go.set()
    assert [(await ana.wait_for(re=id))["type"] for id in slow] == ["ok"] * 3
    assert workers.jobs == 3


async def test_work_for_callers_who_have_gone_is_dropped(rig, workers, monkeypatch):
    monkeypatch.setattr(connection, "GRACE_SECONDS", 0.01)
    ana, code = await finished(rig)
    cup = (await ana.do("create_tournament", system="ladder"))["tournament"]
    await ana.send("get_review", match=code)
    await ana.send("get_qr", text="never begun")
    writers = []
    for path in (f"matches/{code}/guesses.csv", f"tournaments/{cup}/results.csv"):
        writers.append((await asyncio.open_connection("127.0.0.1", rig.node.port))[1])
        writers[-1].write(f"GET /api/{path} HTTP/1.1\r\n\r\n".encode())
    await eventually(lambda: workers.jobs == 3)
    ana.socket.transport.abort()
    for writer in writers:
        writer.close()
    await eventually(lambda: workers.dropped == 3)
    assert workers.jobs == 3


def work_for_ever(mark):
    mark.touch()
    time.sleep(3600)


async def test_stopping_does_not_wait_for_a_job(tmp_path):
    workers = Workers()
    job = asyncio.create_task(workers.run(work_for_ever, tmp_path / "begun"))
    await eventually((tmp_path / "begun").exists)
    workers.close()
    await asyncio.wait([job])
    assert job.cancelled() or job.exception().code == "unavailable"
