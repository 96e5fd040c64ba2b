"""All that works on a match in Redis works on one in the archive."""

import json
from contextlib import suppress

from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.identity.codes import match_code
from hotcold_protocol.rules.room import openings
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.commands import Create
from hotcold_server.errors import Diverged
from hotcold_server.eventsourcing.stream import EMPTY
from hotcold_server.store.match_logs import MATCHES
from tests.server.archive.site import HOUR_MS
from tests.support.databases import archived_logs
from tests.support.games import Table, person
from tests.support.seasons import all_records, played, season

REPORTS = ("", "/events", "/review", "/guesses.csv", "/rounds.csv")


async def test_a_match_moves_an_hour_after_its_end_and_not_before(site):
    ana = await site.player()
    finished, unfinished = await site.won(ana), await ana.create()
    stored = await site.store.read(finished)
    await site.node.projections.caught_up("records", 30)
    await site.archiver.follow()
    site.ahead_ms += HOUR_MS - 60_000
    await site.node.upkeep.move()
    assert site.in_redis() == {finished, unfinished}
    assert site.sql("SELECT code FROM matches") == [(finished,)], "SQL has it from its end on"

    await site.an_hour_later()
    assert site.in_redis() == {unfinished}
    assert await site.store.read(finished) == stored


async def test_every_link_gives_the_same_bytes_on_a_node_that_never_saw_it(site):
    ana = await site.player("Zoë 🎲")
    code = await site.won(ana)
    before = [(await site.get(f"/api/matches/{code}{part}"))[::2] for part in REPORTS]
    await site.an_hour_later()
    site.nodes.insert(0, await site.start())
    assert [(await site.get(f"/api/matches/{code}{part}"))[::2] for part in REPORTS] == before
    assert {status for status, _ in before} == {200}
    assert verify(read_log(before[1][1].decode()).events).ok

    again = await site.player(token=ana.token)
    await again.do("join", match=code)
    assert again.events() == ana.events()
    assert (await again.do("guess", match=code, round=1, value=37))["repeat"]
    assert site.in_redis() == set(), "reading brings nothing back"


async def test_a_late_rematch_is_kept_and_reaches_a_viewer_on_another_node(site):
    ana, viewer = await site.player(), await site.player(node=await site.start())
    code = await site.won(ana)
    await viewer.do("watch", match=code)
    await site.an_hour_later()
    following = (await ana.do("rematch", match=code))["match"]
    await viewer.wait_for(type="rematch_offered", next=following)
    assert "reset" not in [message["type"] for message in viewer.heard]

    await site.an_hour_later()
    assert code not in site.in_redis()
    assert json.loads(archived_logs(site.archive)[code][-1])["next"] == following
    assert (await ana.do("rematch", match=code))["match"] == following


async def test_a_ghost_is_made_from_an_archived_match_and_raced_from_an_archived_offer(site):
    ana, bob = await site.player("Ana"), await site.player()
    code = await site.won(ana)
    await site.an_hour_later()
    offer = (await ana.do("offer_ghost", match=code))["match"]
    await site.an_hour_later()
    assert site.in_redis() == set()
    race = (await bob.do("race_ghost", match=offer))["match"]
    await bob.do("join", match=race)
    await bob.wait_for(type="player_joined", name="Ana", ghost=True)
    assert site.sql("SELECT code FROM matches") == [(code,)], "nobody played the offer"


async def test_a_resent_create_and_the_daily_number_find_their_archived_match(site):
    ana = await site.player()
    code, daily = await site.won(ana, key="once"), (await ana.do("daily"))["match"]
    await ana.guess(daily, 37)
    await site.an_hour_later()
    assert await ana.create(key="once") == code
    assert (await ana.do("daily"))["match"] == daily
    assert site.in_redis() == set()


async def test_an_archived_code_is_never_given_out_again(site):
    ana = await site.player()
    wanted = match_code(openings.created(person("x"), ana.token, Create(), "key").hidden.origin, 0)
    squatter = Table(openings.created(person("eve"), "other", Create(), "key"), code=wanted)
    squatter.wait(10_000)
    squatter.guess("eve", 37)
    await site.add(squatter)
    await site.an_hour_later()
    assert await ana.create(key="key") != wanted
    assert (await site.store.read(wanted)).state == squatter.state


async def test_the_store_answers_alike_for_every_version_before_and_after_a_move(site):
    await site.add(game := played(1, {"ana": [7]}))
    events, stream = site.store.events, MATCHES.stream(game.code)
    await site.admin.forget("ana")
    ids = [f"{event.seq}-{event.at}" for event in game.events]
    versions = [EMPTY, "0-1", "3-5/1", "99-1/1", *ids, *(f"{id}/1" for id in ids), f"{ids[2]}/2"]

    async def answer(version):
        with suppress(Diverged):
            return await events.read(stream, version, most=4)

    async def answers():
        return [await answer(version) for version in versions]

    before = await answers()
    await site.an_hour_later()
    assert await answers() == before
    assert {page and page.last for page in before} == {None, False, True}


async def test_a_rebuild_a_dump_and_an_import_cover_both_stores(site):
    await site.add(*season(12))
    dump, records = await site.dump(), await all_records(site.node.records)
    await site.an_hour_later()
    assert await site.dump() == dump
    assert await site.restore(dump) == {"already there": 12}
    assert await site.admin.rebuild() == 12
    assert await all_records(site.node.records) == records
    assert site.in_redis() == set()


async def test_an_import_takes_old_matches_straight_on_to_the_archive(site):
    games = season(6)
    lines = [b'{"type":"hotcold_dump","version":1}']
    lines += [encode(event) for game in games for event in game.events]
    lines += [b'{"type":"end_of_dump","matches":6}']
    assert await site.restore(b"\n".join(lines).decode()) == {"imported": 6}
    assert site.in_redis() == set()
    assert {log.state.code: log.events for log in await site.store.read_all()} == {
        game.code: game.events for game in games
    }
    assert (await site.json("/api/players/ana"))["matches"]


async def test_a_player_at_the_limit_of_open_matches_is_not_held_to_archived_ones(
    site, monkeypatch
):
    monkeypatch.setattr("hotcold_server.limits.OPEN_MATCHES", 1)
    ana = await site.player()
    code = await site.won(ana)
    await site.node.projections.caught_up("records", 30)
    assert await site.archiver.move([code]) == {code}
    await ana.create()
