import sqlite3
from contextlib import closing, suppress

from hotcold_server import node
from tests.docs.pages import fenced, page
from tests.support.nodes import eventually

PAGE = page("projections.md")


async def test_the_manuals_projection_gets_old_matches_and_new(redis_rig, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    ana = await redis_rig.player()
    await ana.guess(await ana.create(), 50, 37)
    await ana.guess((await ana.do("daily"))["match"], 37)

    exec(fenced(PAGE, "python")[0], example := {})
    registered = node.all_projections
    monkeypatch.setattr(
        node, "all_projections", lambda *parts: [*registered(*parts), example["Openings"]()]
    )
    await redis_rig.start()
    await ana.guess(await ana.create(), 50, 37)
    await ana.guess(await ana.create(), 25, 37)

    def openings():
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(example["FILE"])) as saved:
            return saved.execute(fenced(PAGE, "sql")[0]).fetchall()

    await eventually(lambda: openings() == [(50, 2), (25, 1)])
