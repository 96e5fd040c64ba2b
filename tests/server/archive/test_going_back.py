"""Redis goes back in time, and with no operator's act the archive's logs stand."""

import shutil

import pytest
from structlog.testing import capture_logs

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.archive.copies import Copy, Packed, supersedes
from hotcold_server.archive.stamps import RedisStamps
from hotcold_server.errors import Unavailable
from hotcold_server.eventsourcing.stream import RawLog
from hotcold_server.redis import keys
from hotcold_server.storage import StoreConfig
from tests.server.archive.site import Site
from tests.server.archive.test_ownership import as_hotcold_0_2_left_it
from tests.support.databases import archived_logs, everything
from tests.support.nodes import eventually
from tests.support.seasons import all_records, played


class Backup:
    """Redis's files as they are now."""

    def __init__(self, server):
        self._server, self._copy = server, server.folder.with_name("older")
        shutil.copytree(server.folder, self._copy)

    def restore(self):
        self._server.kill()
        shutil.rmtree(self._server.folder)
        shutil.copytree(self._copy, self._server.folder)
        self._server.start()


def is_on_disk(text, folder):
    try:
        return any(text in file.read_bytes() for file in folder.rglob("*") if file.is_file())
    except FileNotFoundError:
        return True


async def duel(site, ana, bob):
    code = await ana.create(seats=2)
    await bob.do("join", match=code)
    await ana.guess(code, 50)
    return code


async def finish(site, code, *players):
    for player in players:
        await player.guess(code, 37)
    await archived(site)


async def archived(site):
    await site.node.projections.caught_up("records", 30)
    await site.archiver.follow()


async def settled(site):
    """Does what a node's chores would do next."""
    await site.store.project()
    await site.node.upkeep.recount()
    await site.archiver.follow()
    await site.an_hour_later()


async def answer(player, command, **fields):
    """As a client does, it sends the command again while the store is unavailable."""

    async def answered():
        reply = await player.ask(command, **fields)
        return reply.get("code") != "unavailable" and reply

    return await eventually(answered)


async def test_under_running_nodes_stale_and_unknown_matches_are_whole_from_the_first_moment(site):
    other = await site.start()
    ana, bob = await site.player("Ana"), await site.player("Bob")
    stale = await duel(site, ana, bob)
    backup = Backup(site.redis_server)
    await finish(site, stale, ana, bob)
    unknown = await site.won(ana, key="once")
    daily = (await ana.do("daily"))["match"]
    await finish(site, daily, ana)
    logs, records = archived_logs(site.archive), await site.json(f"/api/players/{ana.id}")
    exports = [await site.export(code) for code in (stale, unknown)]
    bob_elsewhere = await site.player("Bob", other, token=bob.token)

    # The stale duel is overdue as soon as it is back, and another number would be drawn.
    site.ahead_ms, site.secret_index = site.ahead_ms + 600_000, 7
    with capture_logs() as said:
        backup.restore()
        late = await answer(bob_elsewhere, "guess", match=stale, round=1, value=9)
        assert late["type"] == "error"
        assert (await answer(ana, "daily"))["match"] == daily
    assert {"event": "match_restored", "match": stale}.items() <= next(
        line for line in said if line["event"] == "match_restored"
    ).items()
    assert [await site.export(code) for code in (stale, unknown)] == exports
    assert await ana.create(key="once") == unknown
    assert (await ana.ask("guess", match=daily, round=1, value=9))["type"] == "error"
    assert site.in_redis() == set()

    await settled(site)
    assert archived_logs(site.archive) == logs
    assert await site.json(f"/api/players/{ana.id}") == records
    bobs = (await bob.do("daily"))["match"]
    assert (await site.store.read(bobs)).state.created.hidden.secret == 37
    await ana.do("rematch", match=stale)


async def test_a_recovery_that_has_to_wait_is_said_once(site, monkeypatch):
    backup, tries, begin = Backup(site.redis_server), [], RedisStamps.begin_recovery
    await site.won(ana := await site.player("Ana"))
    await archived(site)

    async def begin_at_the_third_try(stamps, tags):
        tries.append(tags)
        if len(tries) < 3:
            raise Unavailable("not yet")
        await begin(stamps, tags)

    monkeypatch.setattr(RedisStamps, "begin_recovery", begin_at_the_third_try)
    with capture_logs() as said:
        backup.restore()
        await answer(ana, "create")
    news = [line["event"] for line in said if line["event"].startswith("redis_")]
    assert len(tries) >= 3 and news == ["redis_went_back", "redis_recovered"]
    assert b"hotcold_rollbacks_total 1" in (await site.get("/metrics"))[2]


async def test_what_was_erased_deleted_or_expired_stays_so(site):
    zelda, bob = await site.player("Zelda"), await site.player("Bob")
    await site.add(erased := played(1, {"zelda": [2], "bob": [3]}), gone := played(2, {"bob": [1]}))
    await site.an_hour_later()
    await site.add(gone_too := played(3, {"bob": [1]}))
    still_open, open_and_gone = await zelda.create(seats=2), await bob.create(seats=2)
    cups = [(await zelda.do("create_tournament", system="ladder"))["tournament"] for _ in "ab"]
    await zelda.do("enter", tournament=cups[0])
    backup = Backup(site.redis_server)

    await site.add(expired := played(4, {"bob": [5]}, now=site.clock() - 3 * DAY_MS))
    await (await site.start(retention_days=2)).upkeep.expire()
    await site.admin.forget("zelda")
    await site.admin.forget(zelda.id)
    never_known = await site.won(bob, key="once")
    deleted = [gone.code, gone_too.code, open_and_gone, never_known]
    await site.admin.delete([*deleted, cups[1]])
    records = await all_records(site.node.records)

    backup.restore()
    bob = await site.player("Bob", token=bob.token)
    await answer(bob, "watch", match=still_open)
    assert (await site.json("/api/players/zelda"))["name"] == "Forgotten player"
    assert "Zelda" not in await site.dump()
    await eventually(lambda: not is_on_disk(b"Zelda", site.redis_server.folder))
    for code in (*deleted, expired.code):
        assert (await site.get(f"/api/matches/{code}"))[0] == 404
    assert (await site.get(f"/api/tournaments/{cups[1]}"))[0] == 404
    assert await bob.create(key="once") != never_known

    await settled(site)
    assert await all_records(site.node.records) == records
    assert set(archived_logs(site.archive)) == {erased.code, expired.code}
    assert "Zelda" not in everything(site.archive)


async def test_with_the_archive_away_games_go_on_and_a_fork_gives_way_when_it_is_back(site):
    ana, bob = await site.player("Ana"), await site.player("Bob")
    forked = await duel(site, ana, bob)
    backup = Backup(site.redis_server)
    await finish(site, forked, ana, bob)
    export, profile = await site.export(forked), await site.json(f"/api/players/{bob.id}")
    with site.archive_away():
        backup.restore()
        assert (await answer(bob, "guess", match=forked, round=1, value=37))["type"] == "ok"
        await ana.guess(forked, 1, 2, 3, 37)
        await site.node.projections.caught_up("records", 30)
        new = await site.won(ana)

    await eventually(lambda: forked not in site.in_redis())
    await eventually(lambda: not site.node.store.archive.stamps.unchecked)
    await settled(site)
    assert await site.export(forked) == export
    assert await site.json(f"/api/players/{bob.id}") == profile
    assert set(archived_logs(site.archive)) == {forked, new}


async def test_a_redis_that_is_emptied_with_no_restart_is_noticed(site):
    code = await site.won(ana := await site.player())
    await archived(site)
    export = await site.export(code)
    site.redis_server.client.flushall()

    async def is_back():
        return (await site.get(f"/api/matches/{code}/events"))[0] == 200

    await eventually(is_back)
    await settled(site)
    assert await site.export(code) == export
    assert (await site.json(f"/api/players/{ana.id}"))["matches"] == 1


async def test_the_archiver_itself_never_replaces_a_log_with_another(site):
    await site.add(first := played(1, {"ana": [3]}))
    await site.archiver.follow()
    site.redis_server.client.delete(keys.stream(first.code))
    await site.add(played(1, {"ana": [5]}))
    await settled(site)
    assert (await site.store.read(first.code)).events == first.events
    assert (await site.json("/api/players/ana"))["matches"] == 1


@pytest.mark.parametrize("of_hotcold_0_2", [False, True])
async def test_a_data_folders_redis_from_before_it_had_an_archive(tmp_path, of_hotcold_0_2):
    folder, older = tmp_path / "games", tmp_path / "older"

    def site():
        made = Site(None, None)
        made.store_config = StoreConfig(data_dir=folder)
        return made

    async with site() as first:
        await first.start()
        ana, bob = await first.player("Ana"), await first.player("Bob")
        code = await duel(first, ana, bob)
        shutil.copytree(folder / "appendonlydir", older / "appendonlydir")
        await finish(first, code, ana, bob)
        export = await first.export(code)
    shutil.copy(folder / "archive.sqlite", folder := older)
    if of_hotcold_0_2:
        as_hotcold_0_2_left_it(f"sqlite:///{folder}/archive.sqlite")
    async with site() as restored:
        restored.ahead_ms += 600_000
        await restored.start()
        await settled(restored)
        assert await restored.export(code) == export
        assert (await restored.json(f"/api/players/{ana.id}"))["matches"] == 1


def event(seq, name="Ana", type="player_joined", at=None):
    return b'{"type":"%s","seq":%d,"at":%d,"name":"%s"}' % (
        *(type.encode(), seq, at or seq, name.encode()),
    )


END, LATER = event(2, type="match_ended"), event(3)
WHOLE, ERASED = [event(1), END], [event(1, "Forgotten player"), END]
DELETED = b'{"type":"log_deleted","match":"ABC234","seq":1,"at":%d%s}'


@pytest.mark.parametrize(
    ("archive", "redis", "replaces"),
    [
        ((WHOLE, 0), ([*WHOLE, LATER], 0), True),
        ((WHOLE, 0), (ERASED, 1), True),
        ((WHOLE, 0), ([*ERASED, LATER], 1), True),
        ((ERASED, 1), ([DELETED % (9, b"")], 1), True),
        ((WHOLE, 0), (WHOLE[:1], 0), False),
        (([*WHOLE, LATER], 0), (ERASED, 1), False),
        ((WHOLE, 0), ([event(1), event(2, type="match_ended", at=5), LATER], 0), False),
        ((WHOLE, 0), ([ERASED[0], event(2, type="match_ended", at=5)], 1), False),
        ((ERASED, 1), ([*WHOLE, LATER], 0), False),
        ((ERASED, 1), (WHOLE, 2), False),
        (([DELETED % (2, b"")], 1), (WHOLE, 0), False),
        (([DELETED % (2, b"")], 1), (WHOLE, 2), True),
        (([DELETED % (7, b"")], 1), (WHOLE, 2), False),
    ],
)
def test_which_log_replaces_the_archives(archive, redis, replaces):
    (old, old_edition), (new, new_edition) = archive, redis
    packed = Packed.of(Copy(f"{len(old)}-1/{old_edition}", old, None))
    assert supersedes(RawLog("ABC234", new, f"{len(new)}-1/{new_edition}"), packed) is replaces
