import weakref
from functools import partial

from hotcold_server.archive.sql.threads import Threads
from tests.support.nodes import eventually


class Log:
    pass


async def test_an_idle_thread_keeps_neither_its_last_job_nor_the_result():
    threads, written = Threads(1), Log()
    read = await threads.run(partial(lambda _: Log(), written))
    kept = weakref.WeakSet([written, read])
    del written, read
    await eventually(lambda: not kept, seconds=10)
    threads.close()
