import asyncio
import time

import pytest

from hotcold_server import limits
from hotcold_server.reports import cache
from hotcold_server.workers import Workers
from tests.support.nodes import eventually


class HeldWorkers:
    """Runs reports in this process, once `go` is set, and counts them."""

    def __init__(self):
        self.jobs, self.go = 0, asyncio.Event()

    async def run(self, job, *arguments):
        self.jobs += 1
        await self.go.wait()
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
